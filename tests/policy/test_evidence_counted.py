"""Which rows and labels count as evidence, and for which results."""

import pytest
from support import write_jsonl
from synthetic_scores import SIGNATURE, clean_rows, long, row, short

from samesay import Best, Checker, Policy, SamesayError, calibrate
from samesay._files import read_rows

RECIPE_2 = f"recipe:2|{SIGNATURE}"
BEST = f"best:True|{RECIPE_2}"


def numbered(count, signature=RECIPE_2, **fields):
    result = short(0.1, signature=signature)
    return [row(result, id=i, prompt=f"Q{i}", correct=1, **fields) for i in range(count)]


def test_unfinished_answers_count_as_wrong_and_the_summary_says_so():
    rows = [row(long([0.2, 0.2]), claim_labels=[1, 1])] * 95
    rows += [row(long([0.2, 0.2]), claim_labels=[1, None])] * 5
    rows += [row(long([0.2, 0.2]), claim_labels=[None, None])] * 50
    printed = str(calibrate(rows, 0.2))
    assert "100 labelled" in printed and "error among them: 5.0%" in printed
    assert "5 answers count as wrong because null labels leave them unfinished" in printed
    with pytest.raises(SamesayError, match="5 answers count as wrong"):
        calibrate(rows, 0.05)
    settled = [{**each, "correct": 1} for each in rows]
    assert "error among them: 0.0%" in str(calibrate(settled, 0.2))


@pytest.mark.parametrize(
    "repeated", [numbered(40) * 3, numbered(40, SIGNATURE) + numbered(40, SIGNATURE)]
)
def test_a_row_with_the_same_id_and_content_counts_once(repeated, caplog):
    with pytest.raises(SamesayError, match=r"at least 45 labelled .* there are 40"):
        calibrate(repeated, 0.05)
    assert f"{len(repeated) - 40} rows repeat the id and content" in caplog.text
    assert "prompts repeat" not in caplog.text


def test_ids_that_start_again_in_another_file_are_other_rows(caplog):
    others = [{**each, "prompt": f"Other {each['id']}"} for each in numbered(40)]
    assert "80 labelled" in str(calibrate(numbered(40) + others, 0.05))
    assert not caplog.text


def test_an_unlabelled_copy_does_not_hide_the_labelled_one():
    bare = [{**each, "correct": None} for each in numbered(50)]
    assert "50 labelled" in str(calibrate(bare + numbered(50), 0.05))


def test_prompts_that_repeat_heavily_draw_a_warning(caplog):
    calibrate([{**each, "prompt": f"Q{each['id'] % 40}"} for each in numbered(120)], 0.05)
    assert "120 labelled rows have 40 distinct ones" in caplog.text


def against_context(risks, **changes):
    return long(risks, **{"basis": "context", "samples": (), "samples_used": 0, **changes})


def test_a_policy_abstains_on_rows_of_another_basis():
    policy = calibrate(clean_rows(), 0.1)
    for basis in ("context", "both"):
        decided = policy.apply(short(0.1, basis=basis))
        assert decided.decision.action == "abstain"
        assert [warning.code for warning in decided.warnings] == ["policy-basis"]


@pytest.mark.parametrize("level", ["answer", "claim"])
def test_context_rows_are_calibrated_by_their_false_spans(level, tmp_path):
    # The claims stand at 0 to 13 and 14 to 27.
    rows = [row(against_context([0.1, 0.1]), false_spans=[])] * 40
    rows += [row(against_context([0.1, 0.9]), false_spans=[[13, 15]])] * 40
    calibrate(rows, 0.1, level=level).save(tmp_path / "policy.json")
    policy = Policy.load(tmp_path / "policy.json")
    assert "unanimous" not in str(policy)
    assert policy.decide(against_context([0.1, 0.1])).action == "answer"
    assert policy.decide(against_context([0.1, 0.9])).action == {"claim": "trim"}.get(
        level, "abstain"
    )
    assert policy.decide(long([0.1, 0.1])).action == "abstain"
    assert policy.rounds(0) == [0]
    assert "max_samples" not in policy.checker_options


def test_rows_without_samples_count_beside_rows_with_them():
    rows = [row(against_context([0.1]), correct=1)] * 5 + [
        row(long([0.1], basis="both"), correct=1)
    ] * 60
    policy = calibrate(rows, 0.1)
    assert "answered: 100.0%" in str(policy)
    assert policy.decide(against_context([0.1])).action == "answer"
    assert policy.decide(long([0.1], basis="both", samples_used=2)).action == "abstain"


@pytest.mark.parametrize(
    ("spans", "message"),
    [
        ([[3]], r"`false_spans\[0\]` must be"),
        ([[5, 2]], "must be"),
        ([[90, 95]], "27 characters"),
        (4, "a list"),
    ],
)
def test_bad_spans_are_named(spans, message):
    with pytest.raises(SamesayError, match=f"row 1: .*{message}"):
        calibrate([row(against_context([0.1, 0.1]), false_spans=spans)], 0.1, level="claim")


def with_best(sample, risk):
    return short(0.9, best=Best(sample, risk), signature=BEST, samples=tuple("bcdefghijk"))


BEST_ROWS = [row(with_best(1, 0.2), correct=0, sample_correct=[0, 1] + [0] * 8)] * 50
BEST_ROWS += [row(with_best(0, 0.6), correct=1, sample_correct=[0] + [1] * 9)] * 50


def test_with_best_the_bound_is_on_the_answer_that_is_shown():
    policy = calibrate(BEST_ROWS, 0.1)
    assert "answer at best.risk 0.2 or less" in str(policy)
    assert policy.decide(with_best(2, 0.2)).text == "d"
    assert policy.decide(with_best(2, 0.3)).action == "abstain"
    assert policy.checker_options["best"]


def test_a_policy_covers_best_only_if_it_was_calibrated_so(fast_checker):
    result = fast_checker.score("Oslo", ["Oslo"] * 3)
    policy = calibrate([{"correct": 1, "samesay": result}] * 30, 0.1)
    with pytest.raises(SamesayError, match="best is True, and was not set"):
        Checker(policy=policy, best=True)


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ([row(with_best(1, 0.2), correct=1)], {}, r"row 1: .*`samples\[1\]`, which has no label"),
        (BEST_ROWS, {"level": "claim"}, "need --level answer"),
        (BEST_ROWS, {"adaptive": True}, "no --adaptive"),
    ],
)
def test_what_best_cannot_be_calibrated_with_is_refused(rows, options, message):
    with pytest.raises(SamesayError, match=message):
        calibrate(rows, 0.1, **options)


def test_an_lm_eval_log_gives_one_row_for_each_document_whatever_its_filters(tmp_path):
    def line(task, number, name):
        arguments = {"gen_args_0": {"arg_0": f"{task} {number}"}}
        return {"doc_id": number, "arguments": arguments, "resps": [["4"] * 3], "filter": name}

    lines = [line(task, i, name) for task in "ab" for name in "xyz" for i in range(20)]
    rows = list(read_rows(write_jsonl(tmp_path / "samples.jsonl", lines)))
    assert [row.fields["prompt"] for row in rows] == [f"{t} {i}" for t in "ab" for i in range(20)]
