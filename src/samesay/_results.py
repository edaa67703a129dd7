"""What scoring gives back, and its JSON form: the `samesay` key of a row."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, Literal

from samesay._errors import RowError, SetupError

RESULT_FORMAT = 1

Form = Literal["short", "long"]
Kind = Literal["prose", "json", "code", "extracted"]
Verdict = Literal["supports", "contradicts", "silent"]
Action = Literal["answer", "abstain", "trim"]


@dataclass(frozen=True)
class Notice:
    """A warning or an error."""

    code: str
    message: str


@dataclass(frozen=True)
class Evidence:
    """What one sample says of a claim. The span indexes that sample; a silent one has none."""

    sample: int
    start: int | None
    end: int | None
    verdict: Verdict


@dataclass(frozen=True)
class Claim:
    """One claim of the response. The span indexes the response, where the claim is found in it."""

    text: str
    start: int | None
    end: int | None
    risk: float
    scores: dict[str, float] = field(default_factory=dict)
    evidence: tuple[Evidence, ...] = ()
    keep: bool | None = None


@dataclass(frozen=True)
class Group:
    """Short answers that mean the same. The count includes the response."""

    text: str
    count: int
    has_response: bool


@dataclass(frozen=True)
class Decision:
    """What a policy says to show. `probability` is the risk, calibrated on the policy's labels."""

    action: Action
    text: str
    probability: float | None = None


@dataclass(frozen=True, kw_only=True)
class Result:
    """The scores of one answer. Higher always means less trustworthy."""

    response: str | None = None
    samples: tuple[str | None, ...] = ()
    form: Form | None = None
    kind: Kind | None = None
    language: str | None = None
    risk: float | None = None
    scores: dict[str, float] = field(default_factory=dict)
    claims: tuple[Claim, ...] = ()
    groups: tuple[Group, ...] = ()
    samples_used: int = 0
    response_index: int | None = None
    decision: Decision | None = None
    warnings: tuple[Notice, ...] = ()
    error: Notice | None = None
    signature: str = ""
    detail: dict[str, Any] | None = None

    def to_dict(self) -> dict[str, Any]:
        """The `samesay` key of an output row."""
        stored = {
            "format": RESULT_FORMAT,
            "form": self.form,
            "kind": self.kind,
            "language": self.language,
            "risk": self.risk,
            "scores": dict(self.scores),
            "claims": [_claim_to_dict(claim) for claim in self.claims],
            "groups": [dict(vars(group)) for group in self.groups],
            "samples_used": self.samples_used,
            "response_index": self.response_index,
            "decision": dict(vars(self.decision)) if self.decision else None,
            "warnings": [dict(vars(warning)) for warning in self.warnings],
            "error": dict(vars(self.error)) if self.error else None,
            "signature": self.signature,
        }
        if self.detail is not None:
            stored["detail"] = self.detail
        return stored

    @classmethod
    def from_row(cls, row: Mapping[str, Any]) -> "Result":
        """The result stored in a row that `samesay score` wrote."""
        stored = row.get("samesay")
        if not isinstance(stored, Mapping):
            raise RowError("the row has no `samesay` key: run `samesay score` first", "unscored")
        if stored.get("format") != RESULT_FORMAT:
            raise SetupError(
                f"the scores have format {stored.get('format')!r}, and this release reads format "
                f"{RESULT_FORMAT}: upgrade samesay",
                "newer-format",
            )
        # Pydantic is imported here because scoring itself never needs it.
        from samesay._stored import validate

        given = row.get("samples")
        samples = [_text(sample) for sample in given] if isinstance(given, list | tuple) else []
        index = stored.get("response_index")
        served = isinstance(index, int) and 0 <= index < len(samples)
        response = samples[stored["response_index"]] if served else _text(row.get("response"))
        return validate(cls, {**stored, "response": response, "samples": samples})

    def _repr_html_(self) -> str:
        # Found by name, since the page's code stands above this module.
        render: Callable[[Result], str] = import_module("samesay._report").notebook_html
        return render(self)


def _text(value: object) -> str | None:
    from samesay._rows import answer_text

    try:
        return answer_text(value, "answer")
    except RowError:
        return None


def _claim_to_dict(claim: Claim) -> dict[str, Any]:
    stored = {
        **vars(claim),
        "scores": dict(claim.scores),
        "evidence": [dict(vars(evidence)) for evidence in claim.evidence],
    }
    if claim.keep is None:
        del stored["keep"]
    return stored
