"""A rerun takes each row's whole result from the cache, and only if nothing has changed."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import zlib
from contextlib import closing, suppress
from pathlib import Path

import pytest

import samesay
from samesay._scoring import pipeline
from samesay._store.cache import ResultCache
from samesay._weights import FOLDER

LONG = {
    "prompt": "Tell me about the Zwarthout tower.",
    "response": "The Zwarthout tower is red. It was built in 1901.",
    "samples": ["The Zwarthout tower is red. It was built in 1921.", None, "It dates from 1921."],
}
SHORT = {"prompt": "Who built it?", "response": "Ada Quill", "samples": ["Ada Quill", "Bo \ud800"]}
GROUNDED = {"response": "Refunds take 60 days.", "context": ["Refunds take 30 days."]}


@pytest.fixture
def store(tmp_path, monkeypatch):
    """Rows go to a new cache, while the models keep their graphs and results."""
    store = ResultCache(tmp_path, 10**7)
    monkeypatch.setattr("samesay._scoring.row_cache.result_cache", lambda: store)
    return store


@pytest.fixture
def scored(store, monkeypatch):
    """The rows that were really scored, with no model at work."""
    rows = []
    monkeypatch.setattr(samesay.Checker, "load", lambda _: None)
    monkeypatch.setattr(pipeline, "score", lambda row, *_: rows.append(row) or samesay.Result())
    return rows


def test_a_rerun_gives_equal_results_with_no_reading_and_no_model(store, monkeypatch):
    rows = [LONG, SHORT, GROUNDED, {**SHORT, "response": "I don't know."}]
    cold = list(samesay.Checker(detail=True, best=True).score_many(rows))
    assert cold[0].detail and cold[0].best and cold[1].groups and cold[2].claims[0].sources
    monkeypatch.delattr(pipeline, "read")
    monkeypatch.delattr(samesay.Checker, "load")
    warm = list(samesay.Checker(detail=True, best=True).score_many(rows))
    assert warm == cold
    assert json.dumps([r.to_dict() for r in warm]) == json.dumps([r.to_dict() for r in cold])

    with closing(sqlite3.connect(store.path)) as database:
        values = [value for (value,) in database.execute("SELECT value FROM results")]
    assert len(values) == len(rows)
    for value in values:
        assert b"Zwarthout" not in value
        for start in range(40):
            with suppress(zlib.error):
                assert not zlib.decompress(value[start:])


@pytest.mark.parametrize(
    "change",
    [
        {"response": LONG["response"] + " "},
        {"samples": LONG["samples"][::-1]},
        {"prompt": [{"role": "user", "content": LONG["prompt"]}]},
        {"question": "When was it built?"},
        {"claims": ["It is red."]},
        {"context": "It is blue."},
        {"logprobs": {"response": [-0.5]}},
        {"sample_info": [{"finish_reason": "length"}, None, None]},
    ],
)
def test_any_change_to_a_row_scores_it_again(scored, change):
    checker = samesay.Checker()
    for row in (LONG, {**LONG, **change}, {**LONG, "label": 1}, {**LONG, **change}):
        checker.score_row(row)
    assert len(scored) == 2


@pytest.mark.parametrize(
    "change",
    [
        {"recipe": 1},
        {"preset": "thorough"},
        {"method": "none"},
        {"precision": "fp32"},
        {"alpha": 0.2},
        {"detail": True},
        {"extract": "boxed"},
        {"limit": {"claims": 1}},
        {"weights": "fast-2"},
    ],
)
def test_any_change_to_the_set_up_scores_a_row_again(scored, change):
    for options in ({}, change, {"threads": 1}, change):
        samesay.Checker(**options).score_row(LONG)
    assert len(scored) == 2


def test_weights_count_by_their_content(scored, tmp_path):
    weights = json.loads((FOLDER / "default-2.json").read_text())
    for bias in (1, 2, 1):
        weights["claim"]["bias"] = bias
        (tmp_path / "own.json").write_text(json.dumps(weights))
        samesay.Checker(weights=tmp_path / "own.json").score_row(LONG)
    assert len(scored) == 2


class _Embedder:
    def embed(self, texts):
        return [[1.0] for _ in texts]


@pytest.mark.parametrize(
    "options",
    [
        {"cache": False},
        {"preset": "fast"},
        {"method": samesay.Method("own", lambda facts: 0.5)},
        {"extract": str.strip},
        {"embedder": _Embedder()},
        {"judge": lambda prompt: "yes"},
        {"splitter": lambda prompt: "- A claim."},
        {"llm": lambda prompt: "True"},
    ],
)
def test_nothing_is_kept_when_off_or_with_a_part_that_may_change(scored, store, options):
    checker = samesay.Checker(**options)
    checker.score_row(LONG)
    checker.score_row(LONG)
    assert len(scored) == 2
    assert not store.path.exists()


def test_a_row_that_is_not_json_is_scored_each_time(scored):
    row = {**SHORT, "sample_info": [{"reply": object()}, None]}
    assert [result.error for result in samesay.Checker().score_many([row, row])] == [None, None]
    assert len(scored) == 2


def test_a_damaged_result_is_scored_again(scored, store):
    checker = samesay.Checker()
    checker.score_row(LONG)
    with closing(sqlite3.connect(store.path)) as database, database:
        (value,) = database.execute("SELECT value FROM results").fetchone()
        database.execute("UPDATE results SET value = ?", [value[:-1] + bytes([value[-1] ^ 1])])
    assert [result.error for result in map(checker.score_row, [LONG, LONG])] == [None, None]
    assert len(scored) == 2


def test_a_result_too_large_for_the_cache_leaves_the_others(tmp_path):
    store = ResultCache(tmp_path, 10**5)
    store.put_sealed(b"small", b"kept")
    store.put_sealed(b"large", os.urandom(10**5))
    assert (store.get_sealed(b"small"), store.get_sealed(b"large")) == (b"kept", None)


def test_an_edit_to_the_source_voids_what_was_kept(tmp_path):
    package = shutil.copytree(Path(samesay.__file__).parent, tmp_path / "samesay")

    def code() -> bytes:
        script = "from samesay._scoring.row_cache import _CODE; print(_CODE)"
        return subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path)

    before = code()
    assert code() == before
    weights = package / "_weights" / "default-2.json"
    weights.write_text(weights.read_text().replace("1", "2", 1))
    assert code() != before
