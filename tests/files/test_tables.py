import csv
import datetime
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samesay._errors import SetupError
from samesay._files import read_rows
from samesay._limits import Limits

HEADER = ["id", "question", "response", "sample_1", "sample_2"]
BODY = [
    ["a", "Where, roughly?\nBe brief.", "Zürich", 'The "Altstadt"; maybe', "Bern"],
    ["b", "Number?", "007", "None", "NA"],
]
ANSWERS = [(row[2], row[3:]) for row in BODY]


def as_csv(rows=(HEADER, *BODY), **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def answers(rows):
    return [(row.fields["response"], row.fields["samples"]) for row in rows]


@pytest.fixture
def read(tmp_path):
    def read(content, name="rows.csv", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_rows([path], **options))

    return read


@pytest.mark.parametrize("name", ["rows.csv", "rows.txt"])
@pytest.mark.parametrize(
    "content",
    [
        as_csv(),
        as_csv(lineterminator="\r", quoting=csv.QUOTE_ALL),
        as_csv(delimiter="|"),
        as_csv().encode("utf-8-sig"),
        as_csv(delimiter="\t").encode("utf-16"),
        as_csv(delimiter=";").encode("cp1252"),
        f"```csv\n{as_csv()}```\n",
        "sep=;\n" + as_csv(delimiter=";"),
        as_csv([["Answers"], ["Exported", "1 May"], [], HEADER, BODY[0], [""] * 5, BODY[1], []]),
        as_csv([["Answers", "", "", "", ""], HEADER, *BODY]),
        as_csv([["ID", " Question ", "RESPONSE", "Sample 1", "sample-2"], *BODY]),
        as_csv([["id", "question", "response", "sample", "sample"], *BODY]),
        as_csv([["", *row, ""] for row in (HEADER, *BODY)]),
        as_csv([HEADER, BODY[0]]) + "\ufeff" + as_csv([HEADER, BODY[1]]),
        as_csv(quoting=csv.QUOTE_ALL).replace('","', '", "'),
    ],
    ids=lambda content: ascii(content[:12]),
)
def test_csv_is_read_however_it_was_saved(read, content, name):
    assert answers(read(content, name)) == ANSWERS


def test_a_title_is_skipped_even_if_no_column_has_a_usual_name(read):
    content = as_csv([["Log"], ["n", "q", "bot", "x1", "x2"], *BODY], delimiter=";")
    assert answers(read(content, columns={"response": "BOT", "samples": "x1,x2"})) == ANSWERS


@pytest.mark.parametrize("name", ["rows.csv", "rows.txt"])
@pytest.mark.parametrize(
    ("content", "prompts"),
    [
        (",prompt,type\n0,Who?,trivia\n1,A haiku.,instruction\n", ["Who?", "A haiku."]),
        (",prompt\na,input\nb,output\n", ["input", "output"]),
        ("prompt,kind\ninput,output\ntarget,answer\n", ["input", "target"]),
        ("prompt,,\nhaiku,instruction,x\nWho?,,\n", ["haiku", "Who?"]),
        ("prompt,,kind\nhaiku,output,instruction\n", ["haiku"]),
        ("prompt\nIs it input, or output?\nWho?\n", ["Is it input, or output?", "Who?"]),
        ('Questions\n"Say ""a"", b."\nWho?\n', ['Say "a", b.', "Who?"]),
        ("prompts,,\nhaiku,art,easy\n", ["haiku"]),
        ("prompt\ninput|output\nWho?\n", ["input|output", "Who?"]),
        ("Our set\n2024,prompt\n7,Who?\n", ["Who?"]),
        ("Our set\n,input\n0,Who?\n", ["Who?"]),
        ("Prompts\nprompt,topic\nWho?,art\n", ["Who?"]),
        ("Our set, May 2024\nid;prompt;Is it hard?\n1;Who, me?;no\n", ["Who, me?"]),
        ("Prompt,Be brief\nid,prompt,topic\n1,Who?,art\n", ["Who?"]),
        ("Exported,1 May\nid,prompt\n1,Who?\n", ["Who?"]),
        ('id,prompt\n1,"Fix:\n{""a"": 1}\nplease"\n', ['Fix:\n{"a": 1}\nplease']),
    ],
)
def test_the_first_line_is_the_header_unless_it_is_a_title(read, content, prompts, name):
    assert [row.fields["prompt"] for row in read(content, name)] == prompts


def test_a_header_with_no_usual_name_is_still_the_header(read):
    content = "term,opposite,try1\nhot,cold,x\ninput,output,Response 1\n"
    assert [row.original["term"] for row in read(content)] == ["hot", "input"]
    rows = read(f"Opposites\n{content}", "rows.txt", template="What is not {term}?")
    assert [row.fields["prompt"] for row in rows] == ["What is not hot?", "What is not input?"]
    rows = read(content, "rows.txt", columns={"samples": "try*"})
    assert [row.fields["samples"] for row in rows] == [["x"], ["Response 1"]]


def test_lines_that_are_left_out_are_reported(read, caplog):
    caplog.set_level("INFO", "samesay")
    read(as_csv())
    assert "header" not in caplog.text
    read("Answers\n\n" + as_csv())
    assert "rows.csv line 3 is the header" in caplog.text


PROMPTS = [
    "In Unix, what are standard error, input, and output?",
    "Which is oldest: Walmart, Target, or Costco?",
    "Compare input, output, and target",
    "Define these: prompt, input, output, target",
    "Question, and be brief: who wrote Emma?",
    "What does cat input | sort | output do?",
    "Name three things; answer; then stop.",
    "Who wrote Emma?",
]


@pytest.mark.parametrize("name", ["rows.txt", "rows.csv"])
@settings(max_examples=25)
@given(st.lists(st.sampled_from(PROMPTS), min_size=1, max_size=5))
def test_a_list_of_prompts_is_never_a_table(tmp_path_factory, name, prompts):
    prompts = [*prompts, "Why?", "How?"]
    path = tmp_path_factory.getbasetemp() / name
    path.write_text("\n".join(prompts))
    assert [row.original for row in read_rows([path])] == [{"prompt": each} for each in prompts]


def test_a_heading_over_a_plain_list_is_not_asked(read):
    rows = read('```\nQuestions:\n"To be" is from which play?\n```', "rows.txt")
    assert [row.original for row in rows] == [{"prompt": '"To be" is from which play?'}]
    assert read("prompt\n1,000 + 1", "rows.txt")[0].original == {"prompt": "1,000 + 1"}


def test_bad_rows_name_their_line_and_keep_their_text(read):
    rows = read(as_csv() + 'c,Why?,one, two,x,y\nd,"Open,z\n')
    assert answers(rows[:2]) == ANSWERS
    assert [row.where for row in rows] == [f"rows.csv line {n}" for n in (2, 4, 5, 6)]
    assert "6 cells for 5 columns" in rows[2].error.message
    assert rows[2].original == {"raw": ["c", "Why?", "one", " two", "x", "y"]}
    assert "a quote is left open" in rows[3].error.message
    assert rows[3].original == {"raw": 'd,"Open,z'}


def test_a_long_cell_is_read_up_to_the_limit(read):
    content = as_csv([HEADER, ["c", "?", "x, " * 100_000, "y", "z"], *BODY])
    assert len(read(content)[0].fields["response"]) == 300_000
    bad, *good = read(content, limits=Limits(bytes=1000))
    assert (bad.error.code, answers(good)) == ("limit", ANSWERS)


def test_cells_become_lists_and_labels(read):
    header = ["response", "samples", "correct", "factuality", "claims", "references", "prompt"]
    messages = [{"role": "user", "content": "Hi"}]
    (row,) = read(as_csv([header, ["[1]", "['a']", "TRUE", "0,5", "", "gold", str(messages)]]))
    assert [row.fields[name] for name in header] == [
        "[1]",
        ["a"],
        True,
        0.5,
        None,
        ["gold"],
        messages,
    ]
    assert row.original["samples"] == "['a']"


@pytest.mark.parametrize(
    ("cell", "samples"),
    [
        ('["a", null, 7]', ["a", None, 7]),
        ("""['a', "it's", 'x\\ny', None, nan]""", ["a", "it's", "x\ny", None, None]),
        ("['a' 'b'\n 'c']", ["a", "b", "c"]),
        ("[np.str_('a'), np.str_('b')]", ["a", "b"]),
        ("('a', 007)", ["a", "007"]),
    ],
)
def test_a_list_may_be_json_python_or_numpy(read, cell, samples):
    assert read(as_csv([["response", "samples"], ["a", cell]]))[0].fields["samples"] == samples


@pytest.mark.parametrize("cell", ["a|b", "['a', 'b", "['a' ... 'z']", "[__import__('os')]"])
def test_other_text_is_not_taken_for_samples(read, cell):
    (row,) = read(as_csv([["response", "samples"], ["a", cell]]))
    assert "`samples` must be a list" in row.error.message


@pytest.fixture
def workbook():
    return pytest.importorskip("openpyxl").Workbook()


def saved(workbook):
    content = io.BytesIO()
    workbook.save(content)
    return content.getvalue()


def test_excel_rows_are_found_under_a_title_on_any_visible_sheet(read, workbook):
    workbook.active.append(["Notes", "Made by hand"])
    for title, row in zip(("May", "June", "Old"), (*BODY, BODY[0]), strict=True):
        sheet = workbook.create_sheet(title)
        for cells in (["Answers"], [], [None, *HEADER], [None, *row]):
            sheet.append(cells)
    sheet.sheet_state = "hidden"
    rows = read(saved(workbook), "rows.xlsx")
    assert answers(rows) == ANSWERS
    assert rows[1].where == "rows.xlsx sheet 'June' row 4"


def test_excel_cells_are_read_as_the_sheet_shows_them(read, workbook):
    sheet = workbook.active
    sheet.append(["response", *(f"sample_{n}" for n in range(5))])
    sheet.append([7, 0.125, 1840.0, datetime.date(2024, 3, 1), None, "a_x000D_b"])
    sheet.append(["=1+1", "2"])
    sheet["A2"].number_format, sheet["B2"].number_format = "000", "0.0%"
    shown, formula = read(saved(workbook), "rows.xlsx")
    assert answers([shown]) == [("007", ["12.5%", 1840, "2024-03-01", None, "a\rb"])]
    assert "A3 is a formula with no saved value" in formula.error.message


def test_excel_cells_far_to_the_right_are_read_only_if_filled(read, workbook):
    sheet = workbook.active
    for cells in (["response", "sample_1"], ["a", "b", None, "a note"], ["c", "d"]):
        sheet.append(cells)
    sheet["XFD3"].number_format = sheet["XFD4"].number_format = "0.0"
    assert [row.original for row in read(saved(workbook), "rows.xlsx")] == [
        {"response": "a", "sample_1": "b", "column 4": "a note"},
        {"response": "c", "sample_1": "d"},
    ]


def test_an_excel_row_past_the_limit_fails_alone(read, workbook):
    for cells in (HEADER, ["big", "?", *["x" * 4000] * 3], *BODY):
        workbook.active.append(cells)
    bad, *good = read(saved(workbook), "rows.xlsx", limits=Limits(bytes=10_000))
    assert (bad.error.code, answers(good)) == ("limit", ANSWERS)
    assert bad.original == {"raw": ["big", "?", *["x" * 200] * 3]}


def test_parquet_values_come_in_json_types(read):
    pa = pytest.importorskip("pyarrow")
    from pyarrow import parquet

    content = io.BytesIO()
    row = {"response": "a", "samples": ["b", None], "at": datetime.datetime(2024, 3, 1, 9)}
    parquet.write_table(pa.Table.from_pylist([row]), content)
    assert read(content.getvalue(), "rows.pq")[0].original == {**row, "at": "2024-03-01T09:00:00"}
    with pytest.raises(SetupError, match="not a whole Parquet file"):
        read(content.getvalue()[:-20], "rows.parquet")
