"""Whether `risk_any` tells two wordings of one answer from two answers."""

import json
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any, Literal

import samesay
from training.short import read_questions

FRESH = Path(__file__).with_name("pairs.jsonl")
_SAMPLES, _NEAR = 5, 0.15

Outcome = Literal["right", "wrong", "merged"]
Pair = dict[str, Any]


def outcome(checker: samesay.Checker, pair: Pair) -> Outcome:
    """A merge is the worst result: another answer leaves the risk where copies would."""
    try:
        risk, alone = (_risk(checker, pair, side) for side in ("other", "response"))
    except samesay.SamesayError:
        return "wrong"
    if risk is None or alone is None:
        return "wrong"
    is_near = abs(risk - alone) <= _NEAR
    if pair["same"]:
        return "right" if risk < 0.5 and is_near else "wrong"
    return "right" if risk >= 0.6 else "merged" if is_near else "wrong"


def fresh_pairs() -> list[Pair]:
    return [json.loads(line) for line in FRESH.read_text(encoding="utf-8").splitlines()]


def held_out_pairs() -> Iterator[Pair]:
    """Each question that the judge never saw: its first answer against all the other wordings."""
    for question in read_questions():
        if question.is_held_out:
            (first, *alike), *others = question.answers
            for other, same in [*product(alike, [True]), *((w[0], False) for w in others)]:
                yield {
                    "kind": question.kind,
                    "prompt": question.text,
                    "response": first,
                    "other": other,
                    "same": same,
                }


def _risk(checker: samesay.Checker, pair: Pair, side: str) -> float | None:
    result = checker.score(pair["response"], [pair[side]] * _SAMPLES, prompt=pair["prompt"])
    # Recipe 1 has no `risk_any`. Its riskiest claim is the nearest thing.
    worst = max((claim.risk for claim in result.claims), default=result.risk)
    return worst if result.risk_any is None else result.risk_any
