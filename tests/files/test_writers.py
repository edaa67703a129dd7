import csv
import json
from functools import partial

import pytest
from run_rows import names_in
from support import read_jsonl, write_jsonl

from samesay._errors import SetupError
from samesay._files import check_output, open_writer, read_scored, writers
from samesay._results import Claim, Doubt, Notice, Result

FORMATS = ["jsonl", "jsonl.gz", "json", "csv", "tsv", "csv.gz", "parquet"]


def write(path, rows, **options):
    with open_writer(path, **options) as writer:
        for row in rows:
            writer.write(row)
    return path


@pytest.mark.parametrize("suffix", FORMATS)
def test_results_and_labels_come_back_from_every_format(tmp_path, fast_checker, suffix):
    if suffix == "parquet":
        pytest.importorskip("pyarrow")
    rows = [
        {"id": 1, "response": "=Oslo", "samples": ["Oslo", None, "Bergen"], "correct": 1},
        {"id": "b", "samples": ["- It is red.\r\n- It is old.", "It is red."], "factuality": 0.5},
    ]
    results = [fast_checker.score_row(row) for row in rows]
    rows.append({"raw": "{\udce9"})
    results.append(Result(error=Notice("bad-json", "broken")))
    scored = [{**row, "samesay": r.to_dict()} for row, r in zip(rows, results, strict=True)]
    found = list(read_scored([write(tmp_path / f"out.{suffix}", scored)]))
    assert [row.fields["samesay"] for row in found] == [row["samesay"] for row in scored]
    assert [Result.from_row(row.fields) for row in found[:2]] == results[:2]
    assert (found[0].fields["correct"], found[1].fields["factuality"]) == (1, 0.5)
    assert found[1].fields.get("correct") is None
    assert names_in(tmp_path) == [f"out.{suffix}"]


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_risk_any_has_a_column_and_doubts_come_back(tmp_path, suffix):
    pandas = pytest.importorskip("pandas")
    if suffix == "parquet":
        pytest.importorskip("pyarrow")
    claim = Claim("In 1958.", 0, 8, 0.9, status="contradicted", doubts=(Doubt(3, 7, "1961"),))
    scored = Result(response="In 1958.", risk=0.25, risk_any=0.75, claims=(claim,))
    results = [Result(response="No idea."), scored]
    rows = [{"response": result.response, "samesay": result.to_dict()} for result in results]
    path = write(tmp_path / f"out.{suffix}", rows)
    column = getattr(pandas, f"read_{suffix}")(path)["samesay.risk_any"]
    assert column.fillna(-1).tolist() == [-1, 0.75]
    assert [Result.from_row(row.fields) for row in read_scored([path])] == results


def test_a_table_has_a_column_a_score_and_runs_no_formula(tmp_path):
    texts = ["=1+1", "+x", "-x", "@x", "\tx", " =x", "'=x", "-5", "it's"]
    scored = Result(risk=0.25, form="short", scores={"eigv": -1.5}).to_dict()
    write(tmp_path / "out.csv", [{"=name": text, "samesay": scored} for text in texts])
    with (tmp_path / "out.csv").open(newline="") as file:
        header, *body = csv.reader(file)
    columns = ["risk", "form", "action", "error", "scores.eigv", "json"]
    assert header == ["'=name", *(f"samesay.{name}" for name in columns)]
    assert [row[0] for row in body] == ["'" + text for text in texts[:-2]] + texts[-2:]
    assert body[0][1:-1] == ["0.25", "short", "", "", "-1.5"]
    assert [row.original["=name"] for row in read_scored([tmp_path / "out.csv"])] == texts


def as_workbook(path):
    workbook = pytest.importorskip("openpyxl").Workbook()
    with path.open(encoding="utf-8-sig", newline="") as file:
        for cells in csv.reader(file):
            workbook.active.append(cells)
    workbook.save(path)


def resaved(path, **dialect):
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file))
    rows[0] = [name.upper() for name in rows[0]]
    for row in rows[1:]:
        row[3] = row[3].replace(".", ",")
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, **dialect).writerows(rows)


def through_pandas(path, **options):
    pytest.importorskip("pandas").read_csv(path).to_csv(path, **options)


@pytest.mark.parametrize(
    ("suffix", "save_again"),
    [
        ("tsv", str),
        ("csv", partial(resaved, delimiter=";")),
        ("csv", partial(resaved, delimiter="\t", quoting=csv.QUOTE_ALL)),
        ("csv", through_pandas),
        ("csv", as_workbook),
        ("csv", partial(through_pandas, sep=";", decimal=",", index=False)),
    ],
)
def test_a_table_of_long_answers_is_read_again(tmp_path, fast_checker, suffix, save_again):
    samples = ["Zoë is a poet."] * 4 + ["Zoë sings; she paints, too."]
    row = {"response": "- Zoë is a poet.\n- She won six medals.", "samples": samples, "correct": 0}
    result = fast_checker.score_row(row)
    save_again(path := write(tmp_path / f"out.{suffix}", [{**row, "samesay": result.to_dict()}]))
    [found] = read_scored([path])
    assert {name: found.fields[name] for name in row} == row
    again = Result.from_row(found.fields)
    assert (again.risk, again.claims) == (pytest.approx(result.risk), result.claims)


@pytest.mark.parametrize(("cell", "is_read"), [("NA", True), ("nan", True), ("inf", False)])
def test_a_risk_is_a_finite_number_or_missing(tmp_path, cell, is_read):
    path = write(tmp_path / "out.csv", [{"id": 1, "samesay": Result(risk=0.125).to_dict()}])
    path.write_text(path.read_text().replace("0.125", cell))
    [row] = read_scored(path)
    assert row.fields["samesay"]["risk"] is None if is_read else row.error.code == "damaged"


def test_csv_with_accents_has_the_mark_that_excel_needs(tmp_path):
    assert (
        write(tmp_path / "a.csv", [{"id": "é"}]).read_bytes() == b"\xef\xbb\xbfid\r\n\xc3\xa9\r\n"
    )
    assert write(tmp_path / "b.csv", [{"id": "e"}]).read_bytes() == b"id\r\ne\r\n"


def test_parquet_columns_have_real_types_where_they_can(tmp_path):
    parquet = pytest.importorskip("pyarrow.parquet")
    rows = [
        {"n": 1, "x": 1, "samples": [], "mixed": 2**60 + 1, "samesay": Result().to_dict()},
        {"n": 2, "x": 0.5, "samples": ["a"], "mixed": 0.5, "samesay": Result().to_dict()},
    ]
    schema = parquet.read_schema(write(tmp_path / "out.parquet", rows))
    types = [str(schema.field(n).type) for n in ("n", "x", "samples", "mixed", "samesay.risk")]
    assert types == ["int64", "double", "list<element: string>", "string", "double"]
    assert [row.original for row in read_scored([tmp_path / "out.parquet"])] == rows


def test_a_folder_gets_parts_that_read_back_in_order(tmp_path, monkeypatch):
    monkeypatch.setattr(writers, "ROWS_A_PART", 2)
    rows = [{"id": n} for n in range(5)]
    folder = write(f"{tmp_path}/out/", rows)
    assert read_jsonl(tmp_path / "out" / "part-00002.jsonl") == rows[4:]
    assert [row.original for row in read_scored([folder])] == rows
    (tmp_path / "out" / "notes.txt").touch()
    write(folder, rows[:1], overwrite=True)
    assert names_in(folder) == ["notes.txt", "part-00000.jsonl"]


def test_an_input_is_never_overwritten_under_any_name(tmp_path):
    source = write_jsonl(tmp_path / "in.jsonl", [{"id": 1}])
    (tmp_path / "soft.jsonl").symlink_to(source)
    (tmp_path / "hard.jsonl").hardlink_to(source)
    for name in ("in.jsonl", "soft.jsonl", "hard.jsonl"):
        with pytest.raises(SetupError, match="is an input"):
            check_output(tmp_path / name, [source], overwrite=True)


def test_another_file_needs_overwrite_and_outlives_a_failed_run(tmp_path):
    path = write_jsonl(tmp_path / "out.jsonl", [{"id": "old"}])
    with pytest.raises(SetupError, match="pass --overwrite"):
        write(path, [{"id": "new"}])
    with pytest.raises(json.JSONDecodeError):
        write(path, map(json.loads, ["{}", "{"]), overwrite=True)
    assert (read_jsonl(path), names_in(tmp_path)) == ([{"id": "old"}], ["out.jsonl"])
    assert read_jsonl(write(path, [{"id": "new"}], overwrite=True)) == [{"id": "new"}]


@pytest.mark.parametrize(
    ("name", "message"), [("out.xlsx", "cannot write .xlsx files"), ("no/out.csv", "no folder")]
)
def test_an_impossible_output_is_refused_at_once(tmp_path, name, message):
    with pytest.raises(SetupError, match=message), open_writer(tmp_path / name):
        pytest.fail("the run began")
