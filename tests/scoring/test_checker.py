import itertools
import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import ROOT, read_jsonl, run_samesay
from toy_models import WordNli, toy_checker

import samesay

ROWS = read_jsonl(ROOT / "examples/answers.jsonl")


@pytest.mark.parametrize(
    ("row", "code", "words"),
    [
        ({"response": "a"}, "no-samples", "samples are needed"),
        ({"response": "a", "samples": [None]}, "no-samples", "every sample is null"),
        ({"samples": ["a"]}, "no-samples", "serves as the response"),
        ({"response": None, "samples": ["a", "b"]}, "no-response", "`response` is null"),
        ({"response": "a", "samples": "b"}, "bad-row", "`samples` must be a list"),
        ({"response": "a", "samples": ["b", {}]}, "bad-row", "`samples[1]` must be text"),
        ({"response": "a", "samples": ["b"], "claims": [3]}, "bad-row", "`claims[0]`"),
        ({"response": "a", "samples": ["b"], "prompt": ["hi"]}, "bad-row", "`prompt[0]`"),
        ({"response": "a", "samples": ["b"], "sample_info": []}, "bad-row", "0 entries for 1"),
        ({"response": "a", "samples": ["b"], "logprobs": {"response": [2]}}, "bad-row", "log of"),
        (["a"], "bad-row", "must be an object"),
        ({"response": "a", "samples": ["b"] * 201}, "limit", "--limit samples="),
        ({"response": "a" * 100_001, "samples": ["b"]}, "limit", "--limit characters="),
        ({"response": "a", "samples": ["b"], "claims": ["c"] * 501}, "limit", "--limit claims="),
        ({"response": "a", "samples": ["b"] * 41, "claims": ["c"] * 500}, "limit", "pairs="),
    ],
)
def test_an_unusable_row_names_its_field_before_any_model_work(row, code, words):
    nli = WordNli()
    failed, fine = toy_checker(nli=nli).score_many([row, {"response": "a", "samples": ["a"]}])
    assert (failed.risk, failed.error.code, fine.error, nli.calls) == (None, code, None, 0)
    assert words in failed.error.message


def test_score_raises_where_score_many_yields(fast_checker):
    with pytest.raises(samesay.SamesayError, match="samples are needed"):
        fast_checker.score("a", [])


def test_a_limit_can_be_raised_and_max_samples_takes_the_first():
    samples = ["Lima"] * 3 + ["Quito"] * 300
    assert samesay.Checker(preset="fast", limit={"samples": 303}).score("Lima", samples).risk > 0.9
    first = samesay.Checker(preset="fast", max_samples=3).score("Lima", samples)
    assert (first.samples_used, len(first.groups)) == (3, 1)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"preset": "fats"}, "did you mean 'fast'"),
        ({"presets": "fast"}, "unknown option"),
        ({"alpha": 2}, "from 0 to 1"),
        ({"max_samples": 1.5}, "whole number"),
        ({"weights": "nowhere.json"}, "default-1"),
        ({"limit": {"rows": 5}}, "unknown limit"),
        ({"limit": 5}, "limit must be a dict"),
        ({"cache": "no"}, "cache must be True or False"),
        ({"detail": 1}, "detail must be True or False"),
        ({"weights": 7}, "weights must be a name or a path"),
        ({"policy": {}}, "must be a Policy or the path"),
        ({"preset": ["fast"]}, "unknown preset"),
        ({"recipe": 3}, "whole number from 1 to 2"),
        ({"recipe": 2, "weights": "default-1"}, "fitted for recipe 1"),
        ({"nli": 3}, "`classify`"),
        ({"preset": "fast", "gate": "graded"}, "needs an NLI model"),
    ],
)
def test_a_bad_option_is_refused_at_the_start(options, words):
    with pytest.raises(samesay.SamesayError, match=words):
        samesay.Checker(**options)


def test_the_first_sample_serves_only_when_there_is_no_response(fast_checker):
    result = fast_checker.score_row({"samples": ["It is red. It is old.", "", "It is red."]})
    assert (result.response, result.response_index) == ("It is red. It is old.", 0)
    assert [evidence.sample for evidence in result.claims[0].evidence] == [2]


def test_a_failed_first_draw_does_not_serve_as_the_response(fast_checker):
    result = fast_checker.score_row({"samples": [None, "Oslo", "Bergen"]})
    assert (result.response, result.response_index, result.samples_used) == ("Oslo", 1, 1)


def test_a_dict_may_use_the_usual_other_names(fast_checker):
    [result] = fast_checker.score_many([{"Answer": "Oslo", "samples": ["Bergen", "Bergen"]}])
    assert result == fast_checker.score("Oslo", ["Bergen", "Bergen"])


def test_a_column_that_is_switched_off_stays_off():
    row = json.dumps({"answer": "gold", "samples": ["Oslo", "Oslo"]})
    run = run_samesay("score", "-", "--preset", "fast", "--column", "response=", stdin=row)
    assert json.loads(run.stdout)["samesay"]["response_index"] == 0


def test_too_many_pairs_are_refused_before_the_samples_are_read():
    too_deep = "[" * 100 + "]" * 100
    row = {"response": "a", "claims": ["b", "c"], "samples": [too_deep] * 2}
    error = samesay.Checker(preset="fast", limit={"pairs": 3}).score_row(row).error
    assert "--limit pairs=" in error.message


def test_numbers_are_answers(fast_checker):
    assert len(fast_checker.score_row({"response": 4, "samples": [4.0, "four"]}).groups) == 1


def test_models_see_the_end_of_the_last_user_message_and_the_whole_answer():
    seen = []

    class Recorder(WordNli):
        def classify(self, pairs):
            seen.extend(pairs)
            return super().classify(pairs)

    prompt = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": [{"type": "text", "text": "Background. " * 900 + "Who won?"}]},
    ]
    toy_checker(nli=Recorder(), gate="graded").score("The red team", ["Blues"], prompt=prompt)
    [(premise, hypothesis)] = seen
    assert premise.endswith("Who won? Answer: The red team")
    assert hypothesis == "Answer: Blues"
    assert len(premise) < 500


def test_score_many_is_lazy_and_in_order(checker):
    endless = ({"response": str(n), "samples": [str(n)]} for n in itertools.count())
    results = itertools.islice(checker.score_many(endless), 12)
    assert [result.response for result in results] == [str(n) for n in range(12)]


def test_rows_before_a_failing_source_are_not_lost(checker):
    def rows():
        yield from ROWS[:2]
        raise KeyError

    results = []
    with pytest.raises(KeyError):
        results.extend(checker.score_many(rows()))
    assert len(results) == 2


def test_a_fault_in_a_users_part_costs_one_row():
    def extract(text):
        return str(1 / int(text))

    rows = [{"response": text, "samples": ["2"]} for text in ("0", "2")]
    failed, fine = samesay.Checker(preset="fast", extract=extract).score_many(rows)
    assert failed.error.message.count("division by zero") == 1
    assert fine.risk is not None


def test_results_do_not_depend_on_neighbours_threads_or_the_cache(checker):
    alone = samesay.Checker(threads=1, cache=False)
    expected = [alone.score_row(row).risk for row in ROWS]
    with ThreadPoolExecutor(4) as pool:
        shared = [result.risk for result in pool.map(checker.score_row, ROWS)]
    backwards = [result.risk for result in checker.score_many(ROWS[::-1])]
    assert shared == backwards[::-1] == pytest.approx(expected, abs=1e-5)


def test_the_signature_names_what_moves_a_score(checker):
    parts = dict(part.split(":", 1) for part in checker.signature.split("|"))
    assert parts["nli"].startswith("samesay-judge-1@")
    assert (parts["gate"], parts["weights"]) == ("cascade", "default-2")
    assert list(parts)[-1] == "version"
    assert "|alpha:0.2|" in samesay.Checker(alpha=0.2, threads=1).signature


def test_other_models_than_the_fitted_ones_warn(checker):
    assert not checker.score("Lima", ["Lima"]).warnings
    result = toy_checker(preset="gauss-paper").score("It is red. It is old.", ["It is red."])
    assert [warning.code for warning in result.warnings] == ["uncalibrated", "no-judge"]
    assert "|judge:nli|" in result.signature


def test_weights_can_come_from_a_file(tmp_path):
    stored = json.loads((ROOT / "src/samesay/_weights/fast-1.json").read_text())
    path = tmp_path / "mine.json"
    path.write_text(json.dumps({**stored, "answer": {"bias": 0.0, "words_differ": 0.0}}))
    result = samesay.Checker(preset="fast", weights=str(path)).score("Lima", ["Quito"])
    assert result.risk == 0.5
    assert "|weights:mine@" in result.signature
    path.write_text(json.dumps({**stored, "format": 3}))
    with pytest.raises(samesay.SamesayError, match="format 3"):
        samesay.Checker(preset="fast", weights=str(path))


def test_the_fast_preset_loads_no_model_code():
    program = (
        "import sys, samesay; samesay.Checker(preset='fast').score('A is b. C is d.', ['A is b.']);"
        "print({'onnxruntime', 'huggingface_hub', 'tokenizers', 'torch'} & set(sys.modules))"
    )
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert run.stdout == "set()\n"


def test_threads_that_share_a_checker_reach_the_model_together():
    both_inside = threading.Barrier(2, timeout=30)

    class Meeting(WordNli):
        def classify(self, pairs):
            both_inside.wait()
            return super().classify(pairs)

    shared = toy_checker(nli=Meeting(), gate="graded")
    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(lambda word: shared.score(word, ["green"]), ["red", "blue"]))
    assert [len(result.groups) for result in results] == [2, 2]


def test_a_users_embedder_may_return_an_array_that_it_keeps():
    table = np.full((128, 2), [3.0, 4.0])

    class Keeping:
        def embed(self, texts):
            return table[: len(texts)]

    result = toy_checker(embedder=Keeping(), method="css-deg").score("Oslo", ["Bergen", "Rome"])
    assert "css-deg" in result.scores
    assert (table == [3.0, 4.0]).all()
