"""What a model gives back, whichever way it is reached."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Any, Protocol

from samesay._completions import Token as Token
from samesay._completions import answer_message, is_cut_off, without_reasoning
from samesay._completions.requests import stops

Messages = Sequence[Mapping[str, Any]]


@dataclass(frozen=True)
class Reply:
    """One answer, without its reasoning. `text` is None where the model wrote none."""

    text: str | None
    finish_reason: str | None = None
    tokens: Sequence[Token] | None = None
    sent: Mapping[str, Any] = field(default_factory=dict)
    tool_calls: Sequence[Any] = ()

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> "Reply":
        """Release 0.1.0 kept the tokens of reasoning that the server had taken out of the text."""
        reply = cls(**stored)
        text, tokens = without_reasoning(reply.text, reply.finish_reason, reply.tokens or ())
        return replace(reply, tokens=tokens or None) if text == reply.text else reply

    def until(self, stop: object) -> "Reply":
        """As it would have ended on a server that takes stop sequences."""
        text = self.text or ""
        ends = [text.index(each) for each in stops(stop) if each in text]
        if not ends:
            return self
        kept = text[: min(ends)].rstrip()
        lengths = (len(token[0]) for token in self.tokens or ())
        count = sum(start < len(kept) for start in accumulate(lengths, initial=0))
        tokens = (self.tokens or ())[:count] or None
        return replace(self, text=kept, finish_reason="stop", tokens=tokens)

    @property
    def answer(self) -> str | dict[str, Any] | None:
        """What a row holds for it: the text, or an assistant message if it calls tools."""
        return answer_message(self.text, self.tool_calls)

    @property
    def stored(self) -> dict[str, Any]:
        """A reply without calls has the fields that release 0.1.0 can open."""
        return {name: value for name, value in vars(self).items() if value or name != "tool_calls"}

    @property
    def cut_off(self) -> bool:
        return is_cut_off({"finish_reason": self.finish_reason})

    @property
    def logprobs(self) -> list[float] | None:
        return [token[1] for token in self.tokens] if self.tokens else None

    @property
    def info(self) -> dict[str, Any]:
        """Its entry in `sample_info`."""
        marks = {"cut_off": True} if self.cut_off else {}
        return {**self.sent, "finish_reason": self.finish_reason, **marks}


@dataclass(frozen=True)
class Completion:
    replies: Sequence[Reply]
    prompt_tokens: int = 0
    completion_tokens: int = 0
    ignored: frozenset[str] = frozenset()  # settings that were sent, and had no effect
    unsent: frozenset[str] = frozenset()  # settings that the API has no words for


class Refused(Exception):
    """The request was rejected, perhaps for a parameter that can be left out."""

    def __init__(self, message: str, param: str | None = None) -> None:
        super().__init__(message)
        self.param = param


class Unavailable(Exception):
    """A failure that may pass. `wait` is the pause that the server asked for, in seconds."""

    def __init__(self, message: str, wait: float | None = None) -> None:
        super().__init__(message)
        self.wait = wait


class Unreachable(Unavailable):
    """No connection could be made."""


class Backend(Protocol):
    @property
    def place(self) -> str:
        """Where the model is, for messages and for the keys of stored replies."""

    async def complete(self, body: Mapping[str, Any]) -> Completion:
        """At least one reply to the body of a chat request."""


def make_reply(
    content: str | None,
    finish_reason: str | None,
    tokens: Sequence[Token] | None = None,
    tool_calls: Sequence[Any] = (),
) -> Reply:
    text, kept = without_reasoning(content, finish_reason, tokens or ())
    if tool_calls:
        return Reply(text or None, finish_reason, tool_calls=list(tool_calls))
    return Reply(text, finish_reason, kept or None)
