"""A result's risks under other weights, from the features that it stores. No model runs."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean

import numpy as np

from samesay._arrays import Floats
from samesay._results import Notice, Result
from samesay._risk.claims import any_features
from samesay._weights import Linear, Weights
from samesay._weights.additions import LOGPROBS, METHOD, MISSING_FEATURE, Additions

# Stored among the features, but they are limits on the risks.
LOWEST, HIGHEST, LOWEST_ANY = LIMITS = "lowest_risk", "highest_risk", "lowest_risk_any"
# For each part that weighs claims, the part that turns their risks into `risk_any`.
ANY_PARTS = {"claim": "any_claim", "context_claim": "context_any"}
_DIGITS = 6

Features = dict[str, Floats]


def part_for(result: Result) -> str:
    """The part of the weights behind the risks of this result's claims, or of its short answer."""
    if result.basis != "samples":
        return "context_claim"
    return "answer" if result.form == "short" else "claim"


def weighs_any(part: str, claims: int) -> bool:
    """Whether `risk_any` comes from a part of its own. Otherwise it is the one risk there is."""
    return part == "claim" or (part == "context_claim" and claims > 1)


@dataclass(frozen=True)
class Stored:
    """A result's features, with a line for each claim or one for a short answer.

    `extra` and `whole` hold those from methods and logprobs: for each line, and for the answer.
    """

    part: str
    features: Features
    extra: Features = field(default_factory=dict)
    whole: dict[str, float] = field(default_factory=dict)

    @classmethod
    def of(cls, result: Result, logprobs: Sequence[float] | None) -> "Stored":
        part = part_for(result)
        claims = () if part == "answer" else result.claims
        lines = [claim.features for claim in claims] or [result.features]
        names = [name for name in lines[0] if not name.startswith((METHOD, LOGPROBS))]
        features = {n: np.array([line.get(n, np.nan) for line in lines]) for n in names}
        # Scores have any scale, and asinh keeps a huge one from outweighing the rest.
        whole = {METHOD + name: math.asinh(score) for name, score in result.scores.items()}
        if logprobs:
            whole[f"{LOGPROBS}mean"] = math.log1p(-fmean(logprobs))
            whole[f"{LOGPROBS}lowest"] = math.log1p(-min(logprobs))
        extra = {name: np.full(len(lines), value) for name, value in whole.items()}
        for i, claim in enumerate(claims):
            for name in claim.scores.keys() & result.scores.keys():
                extra[METHOD + name][i] = math.asinh(claim.scores[name])
        return cls(part, features, extra, whole)


def risks_under(model: Linear, features: Mapping[str, Floats]) -> Floats:
    return model.probability(features).clip(features.get(LOWEST, 0), features.get(HIGHEST, 1))


def any_line(risks: Floats, features: Features) -> dict[str, float]:
    """The features of `risk_any`, which is never under the risk of the worst claim."""
    return {**any_features(risks), LOWEST: float(max(risks.max(), *features.get(LOWEST_ANY, [0])))}


def reweighed(
    result: Result, logprobs: Sequence[float] | None, weights: Weights, additions: Additions
) -> Result:
    """Statuses and doubts stay as they are. A row that lacks a method gets the plain parts."""
    if result.risk is None:
        return result
    stored = Stored.of(result, logprobs)
    names = [stored.part]
    if weighs_any(stored.part, len(result.claims)):
        names.append(ANY_PARTS[stored.part])
    models = [additions.part(name) or getattr(weights, name) for name in names]
    used = {
        name for model in models for name in model.weights if name.startswith((METHOD, LOGPROBS))
    }
    warnings = [notice for notice in result.warnings if notice.code != MISSING_FEATURE]
    if lacking := used - stored.whole.keys():
        models = [getattr(weights, name) for name in names]
        warnings.append(_missing(lacking))

    extra = {name: of for name, of in stored.extra.items() if name in models[0].weights}
    features = stored.features | extra
    risks = risks_under(models[0], features).round(_DIGITS)
    risk = risk_any = float(risks.mean())
    if len(models) > 1:
        line = {
            name: np.array(value)
            for name, value in (any_line(risks, features) | stored.whole).items()
        }
        risk_any = float(risks_under(models[1], line))
    lines = [
        {n: round(float(of[i]), _DIGITS) for n, of in features.items()} for i in range(len(risks))
    ]
    if stored.part == "answer":
        result = replace(result, features=lines[0])
    else:
        changed = zip(result.claims, risks.tolist(), lines, strict=True)
        result = replace(
            result, claims=tuple(replace(c, risk=r, features=f) for c, r, f in changed)
        )
    return replace(
        result,
        risk=round(risk_any if result.form == "short" else risk, _DIGITS),
        risk_any=round(risk_any, _DIGITS),
        warnings=tuple(warnings),
    )


def source_of(feature: str) -> str:
    """The method that a feature comes from, or `logprobs`."""
    return "logprobs" if feature.startswith(LOGPROBS) else feature.removeprefix(METHOD)


def _missing(features: set[str]) -> Notice:
    sources = ", ".join(sorted({source_of(name) for name in features}))
    return Notice(
        MISSING_FEATURE,
        f"the weights use {sources}, which this row lacks: its risks come from the other features",
    )
