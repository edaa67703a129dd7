"""The fields of an input row that scoring may see. Labels are not among them."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from samesay._completions import CALLS_OPENING, is_cut_off, is_failed_draw, message_text
from samesay._completions.fields import is_list, is_null
from samesay._context import documents_of, prompt_documents
from samesay._errors import RowError
from samesay._limits import Limits
from samesay._recipe import LATEST_RECIPE

Prompt = str | Sequence[Mapping[str, Any]]


@dataclass(frozen=True)
class Row:
    """A checked row. `samples` is as given, and `drawn` indexes those that count.

    `context` holds a text for each document, some of which may be blank. It is None if the row has
    no context, and empty if it has one with nothing in it.
    """

    response: str
    samples: tuple[str | None, ...]
    drawn: tuple[int, ...]
    response_index: int | None
    prompt: Prompt | None
    question: str
    has_question: bool
    claims: tuple[str, ...] | None
    response_logprobs: tuple[float, ...] | None
    sample_logprobs: tuple[tuple[float, ...] | None, ...] | None
    sample_info: tuple[Mapping[str, Any], ...]
    context: tuple[str, ...] | None = None
    response_info: Mapping[str, Any] = field(default_factory=dict)

    @property
    def has_samples(self) -> bool:
        return any(self.samples[i] is not None for i in self.drawn)


def parse_row(
    fields: object,
    limits: Limits,
    max_samples: int | None = None,
    *,
    recipe: int = LATEST_RECIPE,
    context_from: str | None = None,
) -> Row:
    if not isinstance(fields, Mapping):
        raise RowError(f"a row must be an object with `samples`, not {_kind(fields)}")
    reads_context = recipe > 1
    fields = fields if recipe > 1 else _without_bare_calls(fields)
    samples = tuple(answer_texts(fields.get("samples"), "samples"))
    index = response_index(fields)
    if recipe > 1:
        samples = _without_failed_draws(samples, fields.get("sample_info"), index)
    first = 0 if index is None else index + 1
    stop = len(samples) if max_samples is None else min(len(samples), first + max_samples)
    limits.check("samples", stop - first, "the row has {} samples")
    drawn = tuple(range(first, stop))
    context = context_of(fields, context_from) if reads_context else None
    limits.check("context", sum(map(len, context or ())), "`context` has {} characters")
    if not context and all(samples[i] is None for i in drawn):
        if context is None and not (reads_context and "context" in fields and not samples):
            raise RowError(_why_no_samples(samples[:stop], index is None), "no-samples")
        cause = "the prompt holds no context" if context_from else "`context` is empty"
        raise RowError(
            f"{cause}, and the row has no samples: there is nothing to hold the response against",
            "empty-context",
        )

    source = "response" if index is None else f"samples[{index}]"
    response = answer_text(fields.get("response"), source) if index is None else samples[index]
    if response is None:
        state = "missing" if index is None and "response" not in fields else "null"
        raise RowError(f"`{source}` is {state}, so there is no answer to judge", "no-response")
    claims = _claims(fields.get("claims"), limits)
    question = answer_text(fields.get("question"), "question")
    texts = {
        source: response,
        "question": question or "",
        **{f"samples[{i}]": samples[i] or "" for i in drawn},
    }
    texts.update({f"claims[{i}]": claim for i, claim in enumerate(claims or ())})
    for name, text in texts.items():
        limits.check("characters", len(text), f"`{name}` has {{}} characters")

    prompt = parse_prompt(fields.get("prompt"))
    response_logprobs, sample_logprobs = parse_logprobs(fields.get("logprobs"), len(samples))
    if index is not None and sample_logprobs:
        response_logprobs = sample_logprobs[index]
    sample_info = _sample_info(fields.get("sample_info"), len(samples))
    response_info = fields.get("response_info") if index is None else sample_info[index]
    return Row(
        response=response,
        samples=samples,
        drawn=drawn,
        response_index=index,
        prompt=prompt,
        question=question or last_user_text(prompt),
        has_question=bool(question),
        claims=claims,
        response_logprobs=response_logprobs,
        sample_logprobs=sample_logprobs,
        sample_info=sample_info,
        context=context,
        response_info=response_info if isinstance(response_info, Mapping) else {},
    )


def _without_failed_draws(
    samples: tuple[str | None, ...], info: object, response: int | None
) -> tuple[str | None, ...]:
    """A sample that was cut off before it began to answer is null, and so no disagreement."""
    entries = _sample_info(info, len(samples))
    return tuple(
        None if i != response and is_cut_off(entry) and is_failed_draw(text, "length") else text
        for i, (text, entry) in enumerate(zip(samples, entries, strict=True))
    )


def _without_bare_calls(fields: Mapping[str, Any]) -> Mapping[str, Any]:
    """To recipe 1, a message that only calls tools is a failed draw, and the next is judged."""

    def is_bare(answer: object) -> bool:
        return (message_text(answer) or "").startswith(CALLS_OPENING)

    kept = {name: value for name, value in fields.items() if name != "response"}
    if not is_bare(fields.get("response")):
        kept = dict(fields)
    samples = _list(fields.get("samples"), "samples") or ()
    return kept | {"samples": [None if is_bare(sample) else sample for sample in samples]}


def context_of(fields: Mapping[str, Any], context_from: str | None) -> tuple[str, ...] | None:
    """The row's own documents, then under --context-from one for each message of its prompt."""
    if context_from is None and is_null(fields.get("context")):
        return None
    documents = documents_of(fields.get("context"))
    if context_from:
        documents += prompt_documents(parse_prompt(fields.get("prompt")))
    return documents if any(text.strip() for text in documents) else ()


def is_frame(rows: object) -> bool:
    """Whether it is a pandas or Polars frame, an Arrow table or a Hugging Face dataset."""
    return hasattr(rows, "columns") or hasattr(rows, "column_names")


def response_index(fields: Mapping[str, Any]) -> int | None:
    """The sample that serves as the response, or None if the row has its own or has no samples.

    It is the first that is not null, since a null is a failed draw. Only those after it count
    as samples.
    """
    samples = _list(fields.get("samples"), "samples")
    if "response" in fields or not samples:
        return None
    return next((i for i, value in enumerate(samples) if not is_null(value)), 0)


def answer_text(value: object, name: str) -> str | None:
    """The text of an answer. Numbers and true or false are answers too; NaN is a missing one."""
    if hasattr(value, "item") and getattr(value, "ndim", None) == 0:
        value = value.item()
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, float) and not math.isfinite(value):
        return None
    if isinstance(value, bool | int | float):
        return json.dumps(value)
    if (text := message_text(value)) is not None:
        return text
    raise RowError(f"`{name}` must be text, not {_kind(value)}")


def answer_texts(value: object, name: str) -> list[str | None]:
    return [answer_text(each, f"{name}[{i}]") for i, each in enumerate(_list(value, name) or ())]


def parse_prompt(value: object) -> Prompt | None:
    if not is_list(value):
        return answer_text(value, "prompt")
    messages = _list(value, "prompt") or []
    for i, message in enumerate(messages):
        if not isinstance(message, Mapping) or "role" not in message:
            raise RowError(f"`prompt[{i}]` must be a chat message with `role` and `content`")
    return messages


def question_of(fields: Mapping[str, Any]) -> str:
    """The row's `question`, or failing that, the user's last turn in its `prompt`."""
    asked = answer_text(fields.get("question"), "question")
    return asked or last_user_text(parse_prompt(fields.get("prompt")))


def last_user_text(prompt: Prompt | None) -> str:
    if prompt is None or isinstance(prompt, str):
        return prompt or ""
    content = next((m.get("content") for m in reversed(prompt) if m["role"] == "user"), None)
    if isinstance(content, list | tuple):
        parts = (part.get("text") if isinstance(part, Mapping) else part for part in content)
        return "\n".join(part for part in parts if isinstance(part, str))
    return content if isinstance(content, str) else ""


def _why_no_samples(samples: Sequence[str | None], has_response: bool) -> str:
    if not has_response and any(sample is not None for sample in samples):
        cause = "the only sample serves as the response"
    else:
        cause = "every sample is null" if samples else "`samples` is missing or empty"
    return f"{cause}: samples are needed, at least one other answer to the same prompt"


def _claims(value: object, limits: Limits) -> tuple[str, ...] | None:
    claims = _list(value, "claims")
    if claims is None:
        return None
    limits.check("claims", len(claims), "the row has {} claims")
    for i, claim in enumerate(claims):
        if not isinstance(claim, str) or not claim.strip():
            found = "blank" if isinstance(claim, str) else _kind(claim)
            raise RowError(f"`claims[{i}]` must be text, and is {found}")
    return tuple(claims)


def parse_logprobs(
    value: object, count: int
) -> tuple[tuple[float, ...] | None, tuple[tuple[float, ...] | None, ...] | None]:
    if is_null(value):
        return None, None
    if not isinstance(value, Mapping):
        raise RowError(
            f"`logprobs` must be an object with `response` and `samples`, not {_kind(value)}"
        )
    response = _token_logprobs(value.get("response"), "logprobs.response")
    samples = _parallel(value.get("samples"), "logprobs.samples", count)
    if samples is None:
        return response, None
    return response, tuple(
        _token_logprobs(entry, f"logprobs.samples[{i}]") for i, entry in enumerate(samples)
    )


def _token_logprobs(value: object, name: str) -> tuple[float, ...] | None:
    tokens = _list(value, name) or []
    for i, token in enumerate(tokens):
        is_number = isinstance(token, int | float) and not isinstance(token, bool)
        # Servers round a certain token to just above zero.
        if not is_number or not -1e300 < token <= 1e-3:
            raise RowError(f"`{name}[{i}]` must be the natural log of a probability, not {token!r}")
    return tuple(min(float(token), 0.0) for token in tokens) or None


def _sample_info(value: object, count: int) -> tuple[Mapping[str, Any], ...]:
    entries = _parallel(value, "sample_info", count) or [None] * count
    for i, entry in enumerate(entries):
        if entry is not None and not isinstance(entry, Mapping):
            raise RowError(f"`sample_info[{i}]` must be an object, not {_kind(entry)}")
    return tuple(entry or {} for entry in entries)


def _parallel(value: object, name: str, count: int) -> list[Any] | None:
    entries = _list(value, name)
    if entries is not None and len(entries) != count:
        raise RowError(f"`{name}` has {len(entries)} entries for {count} samples")
    return entries


def _list(value: Any, name: str) -> list[Any] | None:
    if is_null(value):
        return None
    if not is_list(value):
        raise RowError(f"`{name}` must be a list, not {_kind(value)}")
    return list(value.tolist() if hasattr(value, "tolist") else value)


def _kind(value: object) -> str:
    names = {str: "text", dict: "an object", list: "a list", int: "a number", float: "a number"}
    return "null" if value is None else names.get(type(value), f"a {type(value).__name__}")
