"""What the proxy needs to know of an API. `samesay._completions` reads the whole replies."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from samesay._completions import Choice, read_choices
from samesay._files.strict_json import dumps
from samesay._server.job import Refusal

# A request, a whole reply, or one event of a stream.
Part = dict[str, Any]


@dataclass(frozen=True)
class Replacement:
    """What is sent in place of an answer that is trimmed, withheld, or not the best.

    `tool_calls` have the shape of chat completions. A trimmed answer `keeps_ending`, so that one
    that was cut off still says so.
    """

    text: str | None
    tool_calls: Sequence[Part] = ()
    is_refusal: bool = False
    keeps_ending: bool = False


class Stream(ABC):
    """Gathers a stream's events into the reply that a plain request would have got."""

    def __init__(self) -> None:
        self.is_complete = False
        self._closing: list[Part] = []

    def take(self, event: Part) -> list[Part]:
        """Add an event, and give those that can be sent before the score is known."""
        self._add(event)
        now, later = self._split(event)
        if now:
            now, self._closing = [*self._closing, *now], []
        self._closing += later
        return now

    @abstractmethod
    def _add(self, event: Part) -> None: ...

    @abstractmethod
    def reply(self) -> Part: ...

    @abstractmethod
    def _split(self, event: Part) -> tuple[list[Part], list[Part]]:
        """What is sent of an event at once, and what closes the stream and waits for the score."""

    @abstractmethod
    def close(self, field: Part) -> list[Part]:
        """The last events, with the `samesay` field."""

    @abstractmethod
    def failure(self, refusal: Refusal) -> Part:
        """The event that makes the API's client raise the proxy's own error."""


class Dialect(ABC):
    name: Literal["chat", "responses", "messages"]
    path: str
    # What follows a complete stream's last event.
    end = ""

    @abstractmethod
    def fault(self, request: Part) -> str | None:
        """What samesay itself cannot do without. The rest is the upstream's to judge."""

    @abstractmethod
    def wants_json(self, request: Part) -> bool: ...

    @abstractmethod
    def stream(self) -> Stream: ...

    @abstractmethod
    def error_of(self, part: Part) -> Part | None:
        """An error sent with status 200, without any half of an answer beside it."""

    @abstractmethod
    def replaced(self, reply: Part, by: Replacement) -> Part:
        """Built from a list of the fields that survive: servers add some that echo the text."""

    @abstractmethod
    def vetted(self, reply: Part, answer: Choice) -> Part:
        """What a policy lets through when it replaces nothing: no text that was not checked."""

    @abstractmethod
    def events_of(self, reply: Part, original: Sequence[Part]) -> list[Part]:
        """The stream of a rewritten reply."""

    def vetted_events(self, events: list[Part], reply: Part, answer: Choice) -> list[Part]:
        vetted = self.vetted(reply, answer)
        return events if vetted == reply else self.events_of(vetted, events)

    def opening_of(self, error: Part) -> list[Part]:
        """The events that must come before an error that ends a stream."""
        return []

    def answer_of(self, reply: Part) -> Choice | None:
        return next(iter(read_choices(reply)), None)

    def encoded(self, events: Iterable[Part]) -> str:
        return "".join(f"{self._heading(event)}data: {dumps(event)}\n\n" for event in events)

    def _heading(self, event: Part) -> str:
        name = event.get("type")
        return f"event: {name}\n" if isinstance(name, str) and name.isprintable() else ""


def only(part: Part, names: Iterable[str]) -> Part:
    return {name: part[name] for name in names if name in part}


def as_object(value: object) -> Part:
    return value if isinstance(value, dict) else {}


def model_fault(request: Part) -> str | None:
    is_named = isinstance(request.get("model"), str) and request["model"].strip()
    return None if is_named else "`model` must be the name of one of the upstream's models"


def messages_fault(request: Part) -> str | None:
    messages = request.get("messages")
    is_list = isinstance(messages, list) and messages
    if is_list and all("role" in as_object(message) for message in request["messages"]):
        return None
    return "`messages` must be a list of chat messages, each with a `role`"
