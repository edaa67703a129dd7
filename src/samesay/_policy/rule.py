"""A policy's rule for one form of answer, and the risks that it reads. Calibration shares both."""

from bisect import bisect_right
from dataclasses import dataclass
from typing import Literal

from samesay._results import Basis, Form, Result
from samesay._weights.additions import MISSING_FEATURE

RiskField = Literal["risk", "risk_any", "best.risk"]


@dataclass(frozen=True, kw_only=True)
class Rule:
    """The field names are those of the policy file.

    Attributes:
        threshold: The highest risk that is shown. None if no threshold met the bound.
        min_samples: With fewer usable samples than this, the policy abstains.
        max_samples: The most samples that a labelled row had.
        languages: Those of the labelled rows. The policy abstains on others.
        probabilities: Points (risk, probability of error) of the isotonic regression.
        usual_risks: Evenly spaced quantiles of the calibration risks, for the drift test.
        rows: How many risks those quantiles were taken from.
        bases: What the labelled rows were held against. The policy abstains on other rows.
    """

    threshold: float | None
    min_samples: int
    max_samples: int
    languages: tuple[str, ...]
    probabilities: tuple[tuple[float, float], ...]
    usual_risks: tuple[float, ...]
    rows: int
    bases: tuple[Basis, ...] = ("samples",)

    def __post_init__(self) -> None:
        numbers = [self.threshold or 0, *self.usual_risks, *sum(self.probabilities, ())]
        if not all(0 <= number <= 1 for number in numbers):
            raise ValueError("risks and probabilities must be from 0 to 1")
        for series in (self.usual_risks, [risk for risk, _ in self.probabilities]):
            if not series or list(series) != sorted(series):
                raise ValueError("lists of risks must be in rising order, and not empty")
        if self.rows < 1 or not 0 <= self.min_samples <= self.max_samples:
            raise ValueError("`rows` must be positive, and `min_samples` from 0 to `max_samples`")

    def shows(self, risk: float) -> bool:
        return self.threshold is not None and risk <= self.threshold

    def probability(self, risk: float) -> float:
        points = self.probabilities
        after = bisect_right(points, risk, key=lambda point: point[0])
        if after in (0, len(points)):
            return points[max(after - 1, 0)][1]
        (left, low), (right, high) = points[after - 1 : after + 1]
        return low + (high - low) * (risk - left) / (right - left)


def has_enough(basis: Basis, samples_used: int, min_samples: int) -> bool:
    return basis == "context" or samples_used >= min_samples


def lacks_feature(result: Result) -> bool:
    """Whether its risks come without a method or the logprobs that the weights use."""
    return any(notice.code == MISSING_FEATURE for notice in result.warnings)


def language_of(result: Result) -> str:
    return result.language or "en"


def by_claim(level: str, form: Form | None) -> bool:
    """Whether the claims are held to the threshold. A short answer is its own single claim."""
    return level == "claim" and form == "long"


def risk_field(level: str, result: Result) -> RiskField:
    """Which risk of an answer a policy reads.

    At the answer level one false claim makes an answer wrong, and `risk_any` is the chance of that.
    Recipe 1 has none, and a short answer's is its `risk`.
    """
    if result.best:
        return "best.risk"
    is_whole = level == "answer" and result.form == "long"
    return "risk_any" if is_whole and result.risk_any is not None else "risk"


def policy_risk(level: str, result: Result) -> float | None:
    if result.best and result.risk is not None:
        return result.best.risk
    return result.risk_any if risk_field(level, result) == "risk_any" else result.risk


def claim_risks(result: Result) -> list[float]:
    """The threshold from which each claim is kept. JSON and code are never cut."""
    risks = [claim.risk for claim in result.claims]
    return risks if result.kind in (None, "prose") else [max(risks, default=0)] * len(risks)
