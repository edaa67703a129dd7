"""Methods that put questions to a language model."""

from collections.abc import Callable, Sequence
from statistics import fmean
from typing import TYPE_CHECKING

from samesay._methods.facts import Facts

if TYPE_CHECKING:
    from samesay._llm.prompts import Task
    from samesay._llm.replies import Reply


def gen_binary(facts: Facts) -> list[float | None]:
    """For each claim, 1 − the share of samples that the judge says support it."""
    from samesay._llm import judge_passages

    assert facts.judge is not None
    claims, samples = [claim.text for claim in facts.claims], facts.answers[1:]
    facts.limits.check("pairs", len(claims) * len(samples), "the row has {} claim-sample pairs")
    passages = [sample.text for sample in samples if not sample.refuses]
    refusals = [[0.0] * len(claims)] * (len(samples) - len(passages))
    verdicts = [*judge_passages(facts.judge, claims, passages), *refusals]
    _warn_of_gaps(facts, "gen-binary", [verdict for sample in verdicts for verdict in sample])
    known = ([v for v in of_claim if v is not None] for of_claim in zip(*verdicts, strict=True))
    return [1 - fmean(given) if given else None for given in known]


def dis_single(facts: Facts) -> list[float | None]:
    """For each claim, 1 if the model says that it is false."""
    from samesay._llm import prompts, verdicts

    return _doubts(facts, "dis-single", prompts.TRUE_OR_FALSE, verdicts.read_yes_no)


def dis_rating(facts: Facts) -> list[float | None]:
    """For each claim, 1 − a tenth of the model's confidence from 0 to 10."""
    from samesay._llm import prompts, verdicts

    return _doubts(facts, "dis-rating", prompts.RATE, lambda reply: verdicts.read_share(reply, 10))


def p_true(facts: Facts) -> float | None:
    """1 − the model's probability that its answer is true, having seen its other answers."""
    from samesay._llm.loop import run
    from samesay._llm.questions import probability_of_true
    from samesay._rows import last_user_text

    response, *samples = facts.answers
    data = {
        # The whole prompt, since an answer about a story cannot be judged without it.
        "question": last_user_text(facts.prompt) or facts.question,
        "brainstormed answers": [sample.text for sample in samples if not sample.refuses],
        "proposed answer": response.text,
    }
    chance = run(probability_of_true(facts.llm, data))
    _warn_of_gaps(facts, "p-true", [chance])
    return None if chance is None else 1 - chance


def _doubts(
    facts: Facts, method: str, task: "Task", read: Callable[["Reply"], float | None]
) -> list[float | None]:
    from samesay._llm.loop import run, together
    from samesay._llm.questions import ask_for

    # One claim a call, as in the paper: the model must not judge a claim by its neighbours.
    cases = ({"question": facts.question, "claim": claim.text} for claim in facts.claims)
    beliefs = run(together(ask_for(facts.llm, task, case, read) for case in cases))
    _warn_of_gaps(facts, method, beliefs)
    return [None if belief is None else 1 - belief for belief in beliefs]


def _warn_of_gaps(facts: Facts, method: str, verdicts: Sequence[float | None]) -> None:
    if gaps := sum(verdict is None for verdict in verdicts):
        facts.warn(
            "unreadable-verdict",
            f"{method}: {gaps} of {len(verdicts)} verdicts could not be read, and are left out",
        )
