"""What scoring gives back, and its JSON form: the `samesay` key of a row."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, Literal

from samesay._completions import is_cut_off
from samesay._completions.fields import objects
from samesay._errors import RowError, SetupError
from samesay._recipe import stored_recipe

RESULT_FORMAT = 1
DETAIL_FORMAT = 1

Form = Literal["short", "long"]
Kind = Literal["prose", "json", "code", "extracted"]
Verdict = Literal["supports", "contradicts", "silent"]
Status = Literal["supported", "contradicted", "unverified"]
Basis = Literal["samples", "context", "both"]
Action = Literal["answer", "abstain", "trim"]


@dataclass(frozen=True)
class Notice:
    """A warning or an error.

    Attributes:
        code: A stable name, for programs.
        message: The cause and, if any, the fix, for people.
    """

    code: str
    message: str


@dataclass(frozen=True)
class Evidence:
    """What one sample says of a claim.

    Attributes:
        sample: Its index in the row's `samples`.
        start: Where the sample says so, by code point. None if it is silent.
        end: The end of those words.
        verdict: "supports", "contradicts" or "silent".
    """

    sample: int
    start: int | None
    end: int | None
    verdict: Verdict


@dataclass(frozen=True)
class Source:
    """A passage of the context that bears on a claim.

    Attributes:
        document: Its document's index in the row's `context`.
        start: Where it stands in that document's text, by code point.
        end: The end of the passage.
        verdict: "supports" or "contradicts".
    """

    document: int
    start: int
    end: int
    verdict: Verdict


@dataclass(frozen=True)
class Doubt:
    """The words at fault in a claim.

    Attributes:
        start: Where they stand in the response, by code point.
        end: The end of those words.
        instead: What the samples or documents say in their place. None if they say nothing.
    """

    start: int
    end: int
    instead: str | None


@dataclass(frozen=True)
class Claim:
    """One claim of the response.

    Attributes:
        text: The claim, worded to stand alone.
        start: Where the response makes it, by code point. None if it is not found there.
        end: The end of those words.
        risk: The chance that it is false.
        scores: The score of each method that rates claims.
        evidence: One entry for each usable sample.
        keep: Whether the policy shows it. None without a policy.
        status: "supported", "contradicted" or "unverified". None under recipe 1.
        doubts: The words at fault, if the claim is in doubt.
        features: What `risk` was computed from, by name. Empty under recipe 1.
        sources: The passages of the context that support or contradict it.
    """

    text: str
    start: int | None
    end: int | None
    risk: float
    scores: dict[str, float] = field(default_factory=dict)
    evidence: tuple[Evidence, ...] = ()
    keep: bool | None = None
    status: Status | None = None
    doubts: tuple[Doubt, ...] = ()
    features: dict[str, float] = field(default_factory=dict)
    sources: tuple[Source, ...] = ()


@dataclass(frozen=True)
class Group:
    """Short answers that mean the same.

    Attributes:
        text: Their commonest wording.
        count: How many there are, the response included.
        has_response: Whether the response is one of them.
    """

    text: str
    count: int
    has_response: bool


@dataclass(frozen=True)
class Best:
    """The least risky of the response and its samples.

    Attributes:
        sample: Its index in the row's `samples`. None if it is the response.
        risk: Its risk, when held against the other answers and the context.
    """

    sample: int | None
    risk: float


@dataclass(frozen=True)
class Decision:
    """What a policy says to show.

    Attributes:
        action: "answer", "trim" or "abstain".
        text: The response, what is left of it, or the policy's text for abstaining.
        probability: The risk, calibrated on the policy's labels.
    """

    action: Action
    text: str
    probability: float | None = None


@dataclass
class Usage:
    """What requests to language models have cost. Tokens are as the server counted them.

    Attributes:
        requests: All that were sent, retries included.
        failed_requests: Those that were refused or got no reply.
        prompt_tokens: The tokens sent, cached ones included.
        completion_tokens: The tokens written, reasoning included.
        stored_replies: The replies that came from the store, and cost nothing.
    """

    requests: int = 0
    failed_requests: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    stored_replies: int = 0

    def __str__(self) -> str:
        failed = f" ({self.failed_requests:,} failed)" if self.failed_requests else ""
        stored = f"; replies from the store: {self.stored_replies:,}" if self.stored_replies else ""
        return (
            f"{self.requests:,} request{'' if self.requests == 1 else 's'}{failed}, "
            f"{self.prompt_tokens:,} prompt tokens, "
            f"{self.completion_tokens:,} completion tokens{stored}"
        )


@dataclass(frozen=True, kw_only=True)
class Result:
    """The scores of one answer. Higher always means less trustworthy.

    Attributes:
        response: The answer that was judged.
        samples: The row's samples, as given.
        form: "short" if it was judged whole, "long" if claim by claim.
        kind: "prose", "json", "code" or "extracted".
        language: The response's language, as an ISO 639-1 code.
        risk: The chance that a short answer is wrong, or the share of a long one's claims that
            are false. None for a refusal, a blank response or an error.
        scores: Each method's score, by name.
        claims: The claims of a long answer, or of any answer that has a context.
        groups: The distinct meanings among short answers, largest first.
        samples_used: How many samples were neither null nor blank.
        response_index: The sample that served as the response, in a row without one.
        decision: What the policy says to show. None without a policy.
        warnings: Reasons to trust the scores less.
        error: Why the row could not be scored, if it could not.
        signature: The recipe behind the numbers, as text.
        detail: The claim graphs and transport plans, under `detail=True`.
        risk_any: The chance that the answer holds anything false. None under recipe 1.
        final_answer: The text that was compared, where the answer is working that leads to one.
        features: What a short answer's `risk` was computed from, by name. Empty under recipe 1.
        basis: What the answer was held against: "samples", "context" or "both".
        context: The text of each of the row's documents, which the claims' `sources` index.
        best: The least risky answer, under `best=True`.
        usage: What `ask` or the proxy spent on it. None for a row that was only scored.
    """

    # No field, so that it is never compared, printed or stored. See `rescorable`.
    __slots__ = ("__dict__", "__weakref__", "_rescore")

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
    risk_any: float | None = None
    final_answer: str | None = None
    features: dict[str, float] = field(default_factory=dict)
    basis: Basis = "samples"
    context: tuple[str, ...] = field(default=(), repr=False)
    best: Best | None = None
    usage: Usage | None = field(default=None, compare=False)

    @property
    def best_answer(self) -> str | None:
        """The text of `best`, or else the response."""
        if self.best is None or self.best.sample is None:
            return self.response
        return dict(enumerate(self.samples)).get(self.best.sample)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self)

    def to_dict(self) -> dict[str, Any]:
        """The `samesay` key of an output row."""
        stored = {
            "format": RESULT_FORMAT,
            "form": self.form,
            "kind": self.kind,
            "language": self.language,
            "risk": self.risk,
            "risk_any": self.risk_any,
            "final_answer": self.final_answer,
            "basis": self.basis,
            "best": dict(vars(self.best)) if self.best else None,
            "features": dict(self.features),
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
        if self.usage is not None:
            stored["usage"] = dict(vars(self.usage))
        return stored

    @classmethod
    def from_row(cls, row: Mapping[str, Any]) -> "Result":
        """The result stored in a row that `samesay score` wrote."""
        if not hasattr(row, "get"):
            raise RowError(f"a row must be an object, not {type(row).__name__}")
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
        if _judged_a_failed_draw(row, stored):
            response, samples = "", [response, *samples[1:]]
        texts = {"response": response, "samples": samples, "context": _context(row, stored)}
        return validate(cls, {**stored, **texts})

    def _repr_html_(self) -> str:
        # Found by name, since the page's code stands above this module.
        render: Callable[[Result], str] = import_module("samesay._report").notebook_html
        return render(self)


def rescorable(result: Result, rescore: Callable[[int], Result]) -> Result:
    """Lets `rescored` score the row under another recipe, for a policy that was made under it."""
    object.__setattr__(result, "_rescore", rescore)
    return result


def is_rescorable(result: Result) -> bool:
    return hasattr(result, "_rescore")


def rescored(result: Result, recipe: int) -> Result:
    """The result under `recipe`, unless it came from a file or a checker that chose its own."""
    rescore: Callable[[int], Result] | None = getattr(result, "_rescore", None)
    is_other = stored_recipe(result.signature).number != recipe
    return rescore(recipe) if rescore and is_other else result


def _judged_a_failed_draw(row: Mapping[str, Any], stored: Mapping[str, Any]) -> bool:
    """Release 0.1.0 judged a logged reply's first choice even if it was cut off before any answer.

    Such a choice is now read as the first sample, and the next as the response.
    """
    is_logged = "basis" not in stored and ("choices" in row or "source_response" in row)
    if not is_logged or not any(
        w.get("code") == "no-claims" for w in objects(stored.get("warnings"))
    ):
        return False
    samples, infos = row.get("samples"), objects(row.get("sample_info"))
    return (
        bool(infos) and is_cut_off(infos[0]) and isinstance(samples, list) and samples[:1] == [None]
    )


def _text(value: object) -> str | None:
    from samesay._rows import answer_text

    try:
        return answer_text(value, "answer")
    except RowError:
        return None


def _context(row: Mapping[str, Any], stored: Mapping[str, Any]) -> tuple[str, ...]:
    from samesay._rows import context_of

    if stored.get("basis") not in ("context", "both"):
        return ()
    options = dict(stored_recipe(str(stored.get("signature"))).options)
    try:
        return context_of(row, options.get("context-from")) or ()
    except RowError:
        return ()


def _claim_to_dict(claim: Claim) -> dict[str, Any]:
    stored = {
        **vars(claim),
        "scores": dict(claim.scores),
        "features": dict(claim.features),
        "evidence": [dict(vars(evidence)) for evidence in claim.evidence],
        "doubts": [dict(vars(doubt)) for doubt in claim.doubts],
        "sources": [dict(vars(source)) for source in claim.sources],
    }
    if claim.keep is None:
        del stored["keep"]
    return stored
