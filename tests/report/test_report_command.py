import json
import re

import pytest
from scored_rows import long_result, row_of, short_result
from support import run_samesay, write_jsonl

GOOD = row_of(short_result(), id="good")


def report(tmp_path, rows, *flags):
    source = write_jsonl(tmp_path / "scored.jsonl", rows)
    return run_samesay("report", source, "-o", tmp_path / "page.html", *flags)


def test_pipes():
    run = run_samesay("report", "-", stdin=json.dumps(GOOD))
    assert (run.returncode, run.stderr) == (0, "wrote a page: 1 row\n")
    assert run.stdout.startswith("<!doctype html>")


def test_only_its_own_earlier_page_is_replaced_unasked(tmp_path):
    page = tmp_path / "page.html"
    page.write_text("my notes")
    assert "--overwrite" in report(tmp_path, [GOOD]).stderr
    assert page.read_text() == "my notes"
    assert report(tmp_path, [GOOD], "--overwrite").returncode == 0
    assert report(tmp_path, [{**GOOD, "id": "rerun"}]).returncode == 0
    assert "rerun" in page.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([{"response": "a", "samples": ["b"]}], "run `samesay score` first"),
        ([], "no rows"),
        ([{**GOOD, "samesay": {"format": 2}}], "format 2"),
        ([row_of(long_result(detail={"format": 2}))], "`samesay.detail` has format 2"),
    ],
)
def test_an_unusable_file_gives_one_line_and_no_page(tmp_path, rows, cause):
    run = report(tmp_path, rows)
    assert (run.returncode, run.stderr.count("\n")) == (2, 1)
    assert cause in run.stderr
    assert not (tmp_path / "page.html").exists()


def test_damaged_rows_are_named_and_the_rest_are_shown(tmp_path):
    rows = [
        GOOD,
        {**GOOD, "correct": "perhaps"},
        row_of(short_result(risk=7.0)),
        row_of(long_result(detail={"format": 1, "edges": []})),
        "not a row",
    ]
    run = report(tmp_path, rows)
    causes = ["`correct` must be", "from 0 to 1", "`samesay.detail.samples` is damaged", "object"]
    *warnings, summary = run.stderr.splitlines()
    for number, (warning, cause) in enumerate(zip(warnings, causes, strict=True), 2):
        assert f"line {number}: " in warning
        assert cause in warning
    assert run.returncode == 1
    assert summary.endswith("5 rows")


def test_claim_labels_without_their_claims_get_a_warning(tmp_path):
    run = report(tmp_path, [GOOD, {**GOOD, "claims": None, "claim_labels": [1, 0]}])
    assert run.returncode == 0
    assert "`claim_labels` without the row's `claims` is ignored (rows: 1)" in run.stderr


def test_the_size_limit_counts_the_layouts_of_markdown(tmp_path):
    # Its layout is several times as large as this text.
    row = row_of(short_result(response="*a* " * 5000))
    empty = len(run_samesay("report", "-", stdin=json.dumps(GOOD)).stdout.encode())
    run = report(tmp_path, [row] * 20, "--max-megabytes", 1, "--label-rows", 1)
    size = (tmp_path / "page.html").stat().st_size - empty
    listed = int(re.search(r"the worst (\d+) of them", run.stderr)[1])
    # The row to label may be one more.
    assert 0.8e6 < size < 1e6 * (listed + 1) / listed
