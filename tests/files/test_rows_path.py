"""`--rows`, and the documents whose rows are found without it."""

import json

import pytest

from samesay._errors import SetupError
from samesay._files import read_rows
from samesay._limits import Limits
from samesay._options import Options
from samesay._runs.source import Source

A, B = {"answer": "a"}, {"answer": "b"}


@pytest.fixture(params=["document", "line"])
def saved(request, tmp_path):
    def saved(value):
        path = tmp_path / ("run.json" if request.param == "document" else "run.jsonl")
        path.write_text(json.dumps(value, indent=1 if request.param == "document" else None))
        return path

    return saved


@pytest.mark.parametrize(
    ("value", "path"),
    [
        ({"data": [B], "run": {"old": [B], "new": [A, B], "n": 2}}, "run.new"),
        ({"run": {"new": [A, B]}}, ".run.new[]"),
        ({"runs": [{"cases": [A]}, {"cases": []}, {"cases": [B]}]}, "runs.cases"),
        ({"runs": [{"cases": [A]}, {"cases": [B]}]}, "$.runs[*].cases"),
        ({"runs": [{"cases": [B]}, {"cases": [A, B]}]}, "runs.1.cases"),
        ({"runs": {"x": {"cases": [A]}, "y": {"cases": [B]}}}, "runs.*.cases"),
        ({"v1.2": {"cases": [A, B]}}, "v1.2.cases"),
        ({"frame": {"answer": ["a", "b"], "samples": [["x"], ["y"]]}}, "frame"),
        ({"evalId": 1, "results": {"prompts": [B], "results": [A, B]}, "config": {}}, None),
        ({"testRunData": {"testCases": [A], "conversationalTestCases": [B], "prompts": []}}, None),
        ({"adapter_spec": {}, "request_states": [A, B]}, None),
    ],
)
def test_the_rows_are_those_at_the_path(saved, value, path):
    rows = read_rows([saved(value)], rows_path=path)
    assert [row.fields["response"] for row in rows] == ["a", "b"]


def test_a_row_with_an_object_called_results_stays_whole(saved):
    row = {"results": {"score": 1, "parts": [{"n": 1}]}, **A}
    assert [found.original for found in read_rows([saved(row)])] == [row]


def test_a_wrong_path_is_refused_with_the_keys_that_are_there(saved):
    with pytest.raises(SetupError, match=r"leads to no `nwe`. The keys there are old, new"):
        list(read_rows([saved({"run": {"old": [], "new": [A]}})], rows_path="run.nwe"))


def test_a_later_item_without_the_list_is_kept_as_an_error(saved):
    _, bad = read_rows([saved({"runs": [{"cases": [A]}, {"n": 1}]})], rows_path="runs.cases")
    assert (bad.original, bad.error.code) == ({"raw": {"n": 1}}, "no-rows")


def test_the_size_limit_holds_for_a_row_and_not_for_its_list(tmp_path):
    path = tmp_path / "run.json"
    path.write_text(json.dumps({"run": {"old": [B] * 20_000, "new": [A] * 20_000}}))
    rows = read_rows([path], rows_path="run.new", limits=Limits(bytes=100))
    assert sum(row.original == A for row in rows) == 20_000


def test_a_table_has_no_path(tmp_path):
    (tmp_path / "a.csv").write_text("prompt,answer\nq,a\n")
    with pytest.raises(SetupError, match="--rows names a list inside JSON"):
        list(read_rows([tmp_path / "a.csv"], rows_path="x"))


def test_score_suggests_the_path(saved):
    source = Source([str(saved({"run": {"tags": [{}], "cases": [A, B]}}))], {}, None, Limits())
    with pytest.raises(SetupError, match=r"pass --rows run\.cases$"):
        source.rows_to_score(Options())
