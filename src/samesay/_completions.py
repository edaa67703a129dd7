"""Reads a provider's chat completion, for the client, the proxy and log files alike."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

# Short answers repeat because the model is sure. Ones this long hardly ever repeat to the letter.
_TOO_LONG_TO_REPEAT = 100


@dataclass(frozen=True)
class Choice:
    """One choice of a completion, or of a chunk of a stream."""

    content: Any  # the answer or the refusal, as sent: text, unless the provider is at fault
    finish_reason: str | None
    calls_tools: bool
    has_failed: bool
    tokens: Any  # a list of objects with `token` and `logprob`, as sent

    @property
    def text(self) -> str | None:
        return self.content if isinstance(self.content, str) else None


def read_choice(choice: Mapping[str, Any]) -> Choice:
    # The older completions API has no message, and lists bare logprobs.
    message = message_of(choice) or {"content": choice.get("text")}
    bare = field_at(choice, "logprobs", "token_logprobs")
    tokens = [{"logprob": n} for n in bare if n is not None] if isinstance(bare, list) else []
    content, finish_reason = content_text(message.get("content")), choice.get("finish_reason")
    return Choice(
        content=content or message.get("refusal") or content,
        finish_reason=finish_reason if isinstance(finish_reason, str) else None,
        calls_tools=bool(message.get("tool_calls") or message.get("function_call")),
        has_failed=bool(choice.get("error")) or finish_reason == "error",
        tokens=field_at(choice, "logprobs", "content") or tokens,
    )


def choices_of(completion: object) -> list[dict[str, Any]]:
    choices = field_at(completion, "choices")
    return [c for c in choices if isinstance(c, dict)] if isinstance(choices, list) else []


def message_of(choice: Mapping[str, Any]) -> Mapping[str, Any]:
    message = choice.get("delta") or choice.get("message")
    return message if isinstance(message, dict) else {}


def message_text(message: object) -> str | None:
    """The answer in an assistant message. None for anything else."""
    content = content_text(field_at(message, "content"))
    is_answer = field_at(message, "role") == "assistant" and isinstance(content, str)
    return content if is_answer else None


def content_text(content: Any) -> Any:
    """Content may come in parts, of which reasoning and images are not the answer."""
    if not isinstance(content, list):
        return content
    texts = (
        part.get("text") if isinstance(part, dict) else part
        for part in content
        if field_at(part, "type") in (None, "text", "input_text", "output_text")
        and not field_at(part, "thought")
    )
    return "".join(text for text in texts if isinstance(text, str))


def field_at(value: Any, *path: str) -> Any:
    """A field of nested JSON objects, or None where the JSON has another shape."""
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def is_cut_off(info: Mapping[str, Any]) -> bool:
    """Whether the token limit or a filter ended an answer. `info` is as in `sample_info`."""
    return bool(info.get("cut_off")) or info.get("finish_reason") in ("length", "content_filter")


def are_long_copies(
    texts: Sequence[str], *, cut_off: bool = False, shortest: int | None = None
) -> bool:
    """Whether these answers show that the model was not sampling.

    Answers that were cut off count double, since they were going to be longer.
    """
    shortest = shortest or _TOO_LONG_TO_REPEAT
    return len(texts) > 1 and len(set(texts)) == 1 and len(texts[0]) * (1 + cut_off) >= shortest
