"""The bound that a user asks for."""

from dataclasses import dataclass
from numbers import Real
from typing import get_args

from samesay._errors import SetupError, unknown
from samesay._policy.policy import Bound, Level

_PROMISES = {
    ("answer", "confident"): (
        "With {sure} confidence, at most {error} of the answers shown are wrong"
    ),
    ("claim", "confident"): (
        "With {sure} confidence, the mean share of false claims, over answers that keep any, is at "
        "most {error}"
    ),
    ("answer", "expected"): (
        "In expectation, at most {error} of all rows get a wrong answer, where an abstention "
        "counts as no error"
    ),
    ("claim", "expected"): (
        "In expectation, at most {error} of an answer's kept claims are false, where an emptied "
        "answer counts as no error"
    ),
}


@dataclass(frozen=True)
class Goal:
    max_error: float
    confidence: float | None  # None for the expected bound.
    level: Level
    bound: Bound

    def __post_init__(self) -> None:
        for name, kind in (("level", Level), ("bound", Bound)):
            if getattr(self, name) not in get_args(kind):
                raise unknown(name, getattr(self, name), get_args(kind))
        shares = {"max-error": self.max_error, "confidence": self.confidence}
        for name, share in shares.items():
            if name == "confidence" and self.bound == "expected":
                continue
            if not isinstance(share, Real) or not 1e-9 <= share <= 1 - 1e-9:
                raise SetupError(
                    f"{name} must be a share between 0 and 1, such as 0.2 for 20%, not {share!r}",
                    "bad-option",
                )

    def failure(self, forms: int) -> float | None:
        """Each form's part of the chance that the bound is broken."""
        return None if self.confidence is None else (1 - self.confidence) / forms

    @property
    def promise(self) -> str:
        words = _PROMISES[self.level, self.bound].format(
            error=f"{100 * self.max_error:.10g}%", sure=f"{100 * (self.confidence or 0):.10g}%"
        )
        return f"{words}, as long as new rows resemble the labelled ones."
