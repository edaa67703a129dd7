"""Reads and rewrites an upstream's reply. A completion and a stream's chunk are each a `Part`."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from samesay._completions import choices_of, message_of, read_choice
from samesay._results import Result

Part = dict[str, Any]

# All that survives of a withheld reply. Servers add fields of their own, and some echo the text.
_ENVELOPE = ("id", "object", "created", "model", "system_fingerprint", "service_tier")


@dataclass
class UpstreamAnswer:
    """The first choice of a reply, gathered from its parts."""

    pieces: list[str] = field(default_factory=list)
    calls_tools: bool = False
    finish_reason: str | None = None

    @property
    def text(self) -> str:
        return "".join(self.pieces)

    def add(self, part: Part) -> None:
        for choice in map(read_choice, first_choice(part)):
            self.pieces += [choice.text] if choice.text else []
            self.calls_tools |= choice.calls_tools
            self.finish_reason = choice.finish_reason or self.finish_reason


def first_choice(part: Part) -> list[Part]:
    """A list of one, or of none."""
    return [choice for choice in choices_of(part) if not choice.get("index")][:1]


def error_of(part: Part) -> object:
    """The error that some servers send with status 200, if any."""
    errors = (source.get("error") for source in (part, *first_choice(part)))
    return next(filter(None, errors), None)


def is_usage(chunk: Part) -> bool:
    """Whether a chunk gives the token counts, and none of the answer."""
    deltas = map(message_of, choices_of(chunk))
    return bool(chunk.get("usage")) and not any(any(delta.values()) for delta in deltas)


def last_chunk(first: Part) -> Part:
    """A chunk that adds nothing. It has a choice, since most loops read `choices[0]` unchecked."""
    return _chunk(first, {}, None)


def vetted(part: Part, answer: UpstreamAnswer) -> Part:
    """What a policy lets through when it replaces nothing: one choice, and no unchecked text."""
    if not (answer.calls_tools and answer.pieces):
        return {**part, "choices": first_choice(part)}
    choices = [
        {**choice, key: {**message_of(choice), "content": None}, "logprobs": None}
        for choice in first_choice(part)
        for key in ["delta" if "delta" in choice else "message"]
    ]
    return {**part, "choices": choices}


@dataclass(frozen=True)
class Replacement:
    """What is sent in place of an answer that is trimmed, withheld, or not the best."""

    message: Part
    finish_reason: str

    @classmethod
    def of(cls, result: Result, answer: UpstreamAnswer, request: Part) -> "Replacement | None":
        if result.decision is None or result.decision.action == "answer":
            if result.best is None or result.response == answer.text:
                return None
            return cls({"role": "assistant", "content": result.response, "refusal": None}, "stop")
        text = result.decision.text
        message = {"role": "assistant", "content": text, "refusal": None}
        if result.decision.action == "trim":
            return cls(message, answer.finish_reason or "stop")
        # A client that asked for JSON parses the content, unless the reply is a refusal.
        asked = request.get("response_format")
        wants_json = isinstance(asked, dict) and asked.get("type") != "text"
        return cls({**message, "refusal": text} if wants_json else message, "stop")

    def completion(self, original: Part) -> Part:
        ending = {"logprobs": None, "finish_reason": self.finish_reason}
        choice = {"index": 0, "message": self.message, **ending}
        return {**_envelope(original), "choices": [choice], "usage": original.get("usage")}

    def chunks(self, original: Sequence[Part]) -> list[Part]:
        first = next(filter(first_choice, original))
        chunks = [_chunk(first, self.message, None), _chunk(first, {}, self.finish_reason)]
        if counted := next((chunk for chunk in reversed(original) if chunk.get("usage")), None):
            # The token counts keep their place: beside the finish reason, or in a chunk after it.
            if not choices_of(counted):
                chunks.append({**_envelope(first), "choices": []})
            chunks[-1]["usage"] = counted["usage"]
        return chunks


def samesay_field(result: Result) -> dict[str, Any]:
    """The result with the samples that its evidence indexes, or else with nothing withheld."""
    if result.decision is None or result.decision.action == "answer":
        return {**result.to_dict(), "samples": list(result.samples)}
    kept = tuple(
        replace(claim, start=None, end=None, evidence=(), doubts=())
        for claim in result.claims
        if claim.keep
    )
    return replace(result, claims=kept, groups=(), detail=None, final_answer=None).to_dict()


def _chunk(first: Part, delta: Part, finish_reason: str | None) -> Part:
    choice = {"index": 0, "delta": delta, "logprobs": None, "finish_reason": finish_reason}
    return {**_envelope(first), "object": "chat.completion.chunk", "choices": [choice]}


def _envelope(part: Part) -> Part:
    return {name: part[name] for name in _ENVELOPE if name in part}
