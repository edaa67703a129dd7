import gzip
import json

import pytest

from samesay._errors import SetupError
from samesay._files import read_rows
from samesay._files.strict_json import dumps
from samesay._limits import Limits

ROWS = [
    {"id": "a", "response": "Zürich", "samples": ["Zürich", "“Bern”"]},
    {"id": "b", "response": "007", "samples": ["None", "NA"]},
]
LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)
BY_COLUMN = {name: [row[name] for row in ROWS] for name in ROWS[0]}


@pytest.fixture
def read(tmp_path):
    def read(content, name="rows.jsonl", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_rows([path], **options))

    return read


@pytest.mark.parametrize("name", ["rows.jsonl", "rows.json", "ROWS.LOG"])
@pytest.mark.parametrize(
    "content",
    [
        LINES,
        LINES.rstrip(),
        LINES.replace("\n", "\r\n"),
        LINES.replace("\n", "\r"),
        "\n \n" + LINES.replace("\n", "\n\n"),
        LINES.encode("utf-8-sig"),
        LINES.encode("utf-16"),
        ("\ufeff" + LINES).encode("utf-16-be"),
        LINES.encode("cp1252"),
        gzip.compress(LINES.encode(), mtime=0),
        json.dumps(ROWS),
        json.dumps(ROWS, indent=2),
        "\n".join(json.dumps(row, indent=2) for row in ROWS),
        json.dumps({"version": 2, "data": ROWS}),
        json.dumps({"version": 2, "data": ROWS, "next": None}, indent=1),
        json.dumps({"my_answers": ROWS}, indent=1),
        json.dumps({row["id"]: row for row in ROWS}, indent=1),
        json.dumps(BY_COLUMN),
        json.dumps({name: dict(enumerate(cells)) for name, cells in BY_COLUMN.items()}),
        json.dumps({"columns": [*BY_COLUMN], "data": [list(row.values()) for row in ROWS]}),
    ],
    ids=lambda content: ascii(content[:12]),
)
def test_json_is_read_however_it_was_saved(read, content, name):
    assert [row.original for row in read(content, name)] == ROWS


def test_a_single_object_is_one_row(read):
    row = {**ROWS[0], "results": [{"score": 1}]}
    assert [found.original for found in read(json.dumps(row, indent=1), "row.json")] == [row]


@pytest.mark.parametrize("name", ["rows.jsonl", "rows"])
@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"id": "c", "response": "cut sh', "Unterminated string starting at character 25"),
        ("# a comment", "Expecting value at character 1"),
        ('{"id": 1, "id": 2}', "the key 'id' stands twice"),
        ('{"a":' + "[" * 64 + "]" * 64 + "}", "depth limit of 64"),
        ('{"a":' + "[" * 100_000, "depth limit of 64"),
        ('{"a":' + "9" * 5000 + "}", "integer string conversion"),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_line_is_kept_and_named_and_the_rest_is_read(read, line, cause, name):
    first, *good, last = read(f"{line}\n{LINES}\n{line}", name)
    assert [row.original for row in good] == ROWS
    assert (first.where, last.where) == (f"{name} line 1", f"{name} line 5")
    assert first.original == last.original == {"raw": line}
    assert cause in first.error.message


def test_a_line_that_is_no_object_is_kept(read):
    rows = read('[]\n"text"\n' + LINES)
    assert [row.original for row in rows] == [{"raw": []}, {"raw": "text"}, *ROWS]
    assert "must be a JSON object" in rows[0].error.message


def test_depth_at_the_limit_is_read_and_the_limit_can_be_raised(read):
    assert read('{"a":' + "[" * 63 + "]" * 63 + "}")[0].error is None
    assert read('{"a":' + "[" * 80 + "]" * 80 + "}", limits=Limits(depth=81))[0].error is None


@pytest.mark.parametrize("text", ["x" * 3_000_000, "é" * 60], ids=["ascii", "two bytes each"])
def test_a_row_past_the_bytes_limit_is_refused_by_name(read, text):
    content = json.dumps({"response": text}, ensure_ascii=False) + "\n" + LINES
    bad, *good = read(content, limits=Limits(bytes=100))
    assert bad.error.code == "limit"
    assert "--limit bytes=N" in bad.error.message
    assert [(row.original, row.where[-1]) for row in good] == [(ROWS[0], "2"), (ROWS[1], "3")]


def test_a_document_is_read_a_row_at_a_time(tmp_path):
    path = tmp_path / "rows.json"
    path.write_text(json.dumps(ROWS * 3000, indent=0)[:-1] + ", oops]")
    rows = read_rows([path])
    assert [next(rows).original for _ in range(6000)] == ROWS * 3000
    with pytest.raises(SetupError, match=r"rows.json line 48002: not valid JSON"):
        next(rows)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (json.dumps(ROWS)[:-1], "the end of the file stands where ',' should"),
        ("[" + '{"a":' * 100_000, "depth limit"),
        (gzip.compress(LINES.encode(), mtime=0)[:-12], "damaged or cut short"),
        (b"\xd0\xcf\x11\xe0" + bytes(100), "save it as .xlsx or CSV"),
        (LINES.encode("utf-16-le"), "save it as UTF-8"),
        (b"PK\x03\x04" + bytes(100), "damaged or cut short"),
        (json.dumps({**BY_COLUMN, "id": ["a"]}), "the columns differ in length"),
    ],
    ids=lambda value: ascii(value[:12]),
)
def test_a_broken_file_is_refused_in_one_line(read, content, cause):
    with pytest.raises(SetupError, match=cause):
        read(content, "rows.json")


def test_a_missing_file_is_refused_before_any_is_read(tmp_path):
    (tmp_path / "a.jsonl").write_text(LINES)
    with pytest.raises(SetupError, match=r"b\.jsonl: there is no such file"):
        read_rows([tmp_path / "a.jsonl", tmp_path / "b.jsonl"])


def test_output_is_strict_json_on_one_line():
    import datetime

    row = [float("nan"), float("inf"), "\ud83d\u2028é", datetime.date(2024, 3, 1), b"\0\xff"]
    assert dumps(row) == '[null, null, "\\ud83d\\u2028é", "2024-03-01", "AP8="]'
