"""How a recipe is chosen, named and carried to another process."""

import copy
import functools
import json
import multiprocessing
import operator
import pickle
import re
import shutil
import sqlite3
import typing
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from dataclasses import fields, replace

import pytest
from support import ROOT, read_jsonl, run_samesay, write_jsonl

import samesay
from samesay._options import Options
from samesay._recipe import stored_recipe
from samesay._scoring.checker_options import CheckerOptions

RECORDED = ROOT / "tests/release/recipes/1"
POLICY = RECORDED / "fast.policy.json"
LABELLED = ROOT / "examples/labelled.jsonl"
ROWS = read_jsonl(RECORDED / "rows.jsonl")
RECORDED_FAST = read_jsonl(RECORDED / "fast.jsonl")


def recipe_of(signed):
    return stored_recipe(signed.signature).number


def test_the_default_is_recipe_2_and_stored_things_select_their_own(tmp_path):
    weights = shutil.copy(ROOT / "src/samesay/_weights/fast-1.json", tmp_path / "mine.json")
    chosen = [{}, {"recipe": 1}, {"policy": POLICY}, {"weights": "fast-1"}, {"weights": weights}]
    checkers = [samesay.Checker(preset="fast", **options) for options in chosen]
    assert list(map(recipe_of, checkers)) == [2, 1, 1, 1, 1]


def test_a_policy_refuses_another_recipe():
    with pytest.raises(samesay.SamesayError, match="calibrated under recipe 1"):
        samesay.Checker(policy=POLICY, recipe=2)
    result = samesay.Checker(preset="fast", recipe=2).score_row(ROWS[0])
    with pytest.raises(samesay.SamesayError, match=r"recipe is 2, not 1.*--recipe 1"):
        samesay.Policy.load(POLICY).decide(result)


def test_an_old_policy_decides_as_it_did_beside_a_checker_that_chose_no_recipe():
    policy, checker = samesay.Policy.load(POLICY), samesay.Checker(preset="fast")
    decisions = [vars(policy.decide(checker.score_row(row))) for row in ROWS]
    assert decisions == [stored["decision"] for stored in RECORDED_FAST]


def test_an_old_policy_watches_the_risks_of_its_own_recipe():
    rows, old = read_jsonl(LABELLED)[:60], samesay.Checker(preset="fast", recipe=1)
    policy = samesay.calibrate([{**row, "samesay": old.score_row(row)} for row in rows], 0.45)
    watcher = policy.watch_drift()
    for result in samesay.Checker(preset="fast").score_many(rows):
        # Whatever the newer recipe makes of the rows, they are those that the policy was fitted on.
        object.__setattr__(result, "risk", 1.0)
        watcher.add(result)
    assert watcher.notice() is None


def test_an_old_policy_works_with_ask():
    policy, checker = samesay.Policy.load(POLICY), samesay.Checker(preset="fast")
    asked = {"llm": lambda messages: "Oslo", "n": policy.setup.samples}
    within = checker.ask("Capital of Norway?", policy=POLICY, **asked)
    assert (recipe_of(within), within.decision.action) == (1, "answer")
    assert policy.decide(checker.ask("Capital of Norway?", **asked)) == within.decision


@pytest.mark.parametrize("checker", [None, samesay.Checker(preset="fast")])
def test_adaptive_calibration_replays_old_scores_under_their_recipe(checker):
    old, rows = samesay.Checker(preset="fast", recipe=1), read_jsonl(LABELLED)[:60]
    scored = [{**row, "samesay": old.score_row(row)} for row in rows]
    policy = samesay.calibrate(scored, 0.45, adaptive=True, checker=checker)
    assert (policy.setup.recipe.number, policy.early_rounds) == (1, [2, 4, 7])


def test_decide_names_what_it_takes():
    with pytest.raises(samesay.SamesayError, match="from_row"):
        samesay.Policy.load(POLICY).decide(RECORDED_FAST[0])


@pytest.mark.parametrize("flags", [(), ("--overwrite",)])
def test_an_unfinished_run_selects_its_recipe_and_a_finished_one_is_replaced(tmp_path, flags):
    folder = shutil.copytree(ROOT / "tests/release/fixtures/0.1.0", tmp_path / "run")
    # The stored run had a policy, which would select the recipe by itself.
    journal = folder / "resumed.jsonl.partial/state/journal.sqlite"
    with closing(sqlite3.connect(journal)) as database, database:
        settings = json.loads(database.execute("SELECT settings FROM job").fetchone()[0])
        del settings["max-samples"]
        database.execute("UPDATE job SET settings = ?", [json.dumps(settings | {"policy": "none"})])
    write_jsonl(folder / "rows.jsonl", read_jsonl(folder / "rows.jsonl")[:8])

    def recipes(*flags):
        line = ["score", "rows.jsonl", "--preset", "fast", "-o", "resumed.jsonl", *flags]
        run = run_samesay(*line, cwd=folder)
        assert run.returncode < 2, run.stderr
        rows = read_jsonl(folder / "resumed.jsonl")
        return {recipe_of(samesay.Result.from_row(row)) for row in rows}, "resuming" in run.stderr

    assert recipes(*flags) == ({1}, True)
    assert recipes("--overwrite", "--recipe", "1") == ({1}, False)
    assert recipes() == ({2}, False)


@pytest.mark.parametrize("options", [{}, {"recipe": 1}, {"gate": "binary", "extract": "a|b%7C"}])
def test_a_signature_holds_the_whole_recipe(options):
    signature = samesay.Checker(alpha=0.2, **options).signature
    assert stored_recipe(signature).signature(samesay.__version__) == signature


def after(mark):
    return lambda text: text.rpartition(mark)[2]


class After:
    def __init__(self, mark):
        self.mark = mark

    def __call__(self, text):
        return text.rpartition(self.mark)[2]

    def first(self, text):
        return text.partition(self.mark)[2]


def by_global(pattern):
    scope = {"PATTERN": re.compile(pattern), "__name__": "user"}
    source = "def find(text): return PATTERN.search(text)[0]\ndef extract(text): return find(text)"
    exec(source, scope)
    return scope["extract"]


def extractors():
    yield from (lambda text: text[:1], lambda text: text[1:], str.upper, str.lower)
    for mark in ":=":
        yield from (after(mark), After(mark), After(mark).first, by_global(mark))
        yield from (functools.partial(re.sub, mark, ""), functools.cache(after(mark * 2)))
        yield from (operator.methodcaller("strip", mark), re.compile(mark).findall)


def signatures():
    return [samesay.Checker(preset="fast", extract=rule).signature for rule in extractors()]


def test_different_extract_functions_never_share_a_signature():
    first = signatures()
    assert len(set(first)) == len(first)
    assert signatures() == first


def test_a_signature_does_not_depend_on_the_first_row():
    def signature(answer):
        seen = {}
        checker = samesay.Checker(preset="fast", extract=lambda text: seen.setdefault(text, text))
        return checker.score(answer, [answer]).signature

    assert signature("Oslo") == signature("Rome")


def test_an_extract_function_may_use_a_variable_that_is_bound_later():
    checker = samesay.Checker(preset="fast", extract=lambda text: text.rpartition(mark)[2])
    mark = ":"
    assert len(checker.score("A: 4", ["B: 4"]).groups) == 1
    unbound = samesay.Checker(preset="fast", extract=lambda text: later(text))
    assert "|extract:" in unbound.signature
    later = str.upper


def test_an_old_policy_still_takes_its_extract_function():
    policy = samesay.Policy.load(POLICY)
    scoring = {**policy.setup.scoring, "extract": "after.<locals>.<lambda>"}
    policy = replace(policy, setup=replace(policy.setup, scoring=scoring))
    assert samesay.Checker(policy=policy, extract=after(":")).score("A: 4", ["B: 4"]).risk < 0.5
    with pytest.raises(samesay.SamesayError, match="extract is"):
        samesay.Checker(policy=policy, extract=str.upper)


def test_a_checker_is_rebuilt_in_another_process(checker):
    checker.load()
    extracting = samesay.Checker(preset="fast", extract=functools.partial(re.sub, "a", ""))
    checkers = [checker, samesay.Checker(policy=POLICY), extracting]
    assert len(pickle.dumps(checker)) < 1000
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        there = list(pool.map(samesay.Checker.score_row, checkers, [ROWS[11]] * 3))
    assert there == [one.score_row(ROWS[11]) for one in checkers]


def test_a_copy_keeps_the_attributes_that_its_user_set():
    checker = samesay.Checker(preset="fast")
    checker.team = "support"
    assert copy.copy(checker).team == pickle.loads(pickle.dumps(checker)).team == "support"


def test_editors_see_every_option_with_its_choices():
    late = {"LLM": samesay.LLM, "Facts": samesay.Facts}
    hints = typing.get_type_hints(CheckerOptions, localns=late)
    assert set(hints) == {option.name for option in fields(Options)}
    for option in fields(Options):
        if choices := option.metadata["choices"]:
            assert typing.get_args(typing.get_args(hints[option.name])[0]) == tuple(choices)
