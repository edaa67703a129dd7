"""Tops a row up with samples of its prompt."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from samesay._completions import are_long_copies, field_at
from samesay._completions.endings import chat_ending
from samesay._errors import RowError, check_number
from samesay._llm.draws import Draws
from samesay._llm.loop import together
from samesay._llm.model import LLM, are_tools
from samesay._llm.replies import Messages, Reply
from samesay._results import Notice
from samesay._rows import Prompt, parse_prompt

_RESPONSE = 0


@dataclass(frozen=True)
class Sampling:
    """Who draws the samples. `mix` draws the share `mix_share` of them, and never the response."""

    llm: LLM
    temperature: float = 1.0
    mix: LLM | None = None
    mix_share: float = 0.5

    def __post_init__(self) -> None:
        check_number("temperature", self.temperature, 0)
        check_number("mix_share", self.mix_share, 0, 1)

    @property
    def models(self) -> list[LLM]:
        return [self.llm] if self.mix is None else [self.llm, self.mix]

    def source(self, position: int) -> int:
        """Which of `models` draws a sample. They take turns, so the first few are mixed too."""
        share = 0 if self.mix is None else self.mix_share
        return math.floor((position + 1) * share) - math.floor(position * share)


class Sampler:
    """The draws for one prompt, over one round or several. Used on the shared loop only."""

    def __init__(
        self,
        sampling: Sampling,
        prompt: Prompt,
        row: str = "",
        fields: Mapping[str, Any] | None = None,
    ) -> None:
        """`fields` are the row's, which may say how its response was asked for."""
        self._sampling = sampling
        messages, parameters = as_messages(prompt), {"temperature": float(sampling.temperature)}
        # The two models may be one and the same, and must not share replies or seeds.
        self.draws = [
            Draws(
                llm,
                messages,
                parameters | {"tools": llm.tools or None},
                row + "mix" * i,
                _row_parameters(llm, fields or {}),
            )
            for i, llm in enumerate(sampling.models)
        ]
        self._last_number = [_RESPONSE] * len(self.draws)
        self._places: dict[int, tuple[int, int]] = {}

    def plan(self, positions: Sequence[int], response: bool) -> list[tuple[Draws, list[int]]]:
        """What each model must draw for the samples at these positions, and for a response."""
        numbers: list[list[int]] = [[] for _ in self.draws]
        numbers[0] += [_RESPONSE] * response
        for position in positions:
            source = self._sampling.source(position)
            self._last_number[source] += 1
            self._places[position] = source, self._last_number[source]
            numbers[source].append(self._last_number[source])
        return list(zip(self.draws, numbers, strict=True))

    async def draw(self, positions: Sequence[int], response: bool) -> None:
        await together(draws.fill(numbers) for draws, numbers in self.plan(positions, response))

    @property
    def response(self) -> Reply | None:
        return self.draws[0].replies.get(_RESPONSE)

    @property
    def samples(self) -> dict[int, Reply | None]:
        """By position. None where the request failed."""
        places = self._places.items()
        return {position: self.draws[source].replies.get(n) for position, (source, n) in places}

    @property
    def replies(self) -> list[Reply]:
        return [reply for draws in self.draws for reply in draws.replies.values()]

    @property
    def error(self) -> RowError | None:
        """The first failed request's."""
        return next((draws.error for draws in self.draws if draws.error), None)

    def unusable(self, needs_response: bool, samples_matter: bool) -> RowError | None:
        """Why these draws cannot be scored, if they cannot."""
        if needs_response and _answer(self.response) is None:
            return _no_answer(self.response, "the response", self.error)
        samples = list(self.samples.values())
        if samples and samples_matter and all(_answer(reply) is None for reply in samples):
            return _no_answer(samples[0], "any sample", self.error)
        return None

    def fill(self, row: Mapping[str, Any]) -> dict[str, Any]:
        """The row with the draws in their places, and its parallel lists kept parallel."""
        filled, drawn = dict(row), self.samples
        size = max(len(row.get("samples") or ()), max(drawn, default=-1) + 1)

        def merged(given: Any, new: Mapping[int, Any]) -> list[Any]:
            old = dict(enumerate(given if isinstance(given, list | tuple) else ()))
            return [new.get(position, old.get(position)) for position in range(size)]

        logprobs = dict(row.get("logprobs") or {})
        if self.response:
            filled.update(response=self.response.answer, response_info=self.response.info)
            if self.response.logprobs:
                logprobs["response"] = self.response.logprobs
        if drawn:
            texts = {position: _answer(reply) for position, reply in drawn.items()}
            infos = {position: reply and reply.info for position, reply in drawn.items()}
            tokens = {position: reply and reply.logprobs for position, reply in drawn.items()}
            filled["samples"] = merged(row.get("samples"), texts)
            filled["sample_info"] = merged(row.get("sample_info"), infos)
            if logprobs.get("samples") or any(tokens.values()):
                logprobs["samples"] = merged(logprobs.get("samples"), tokens)
            if row.get("sample_correct") is not None:
                filled["sample_correct"] = merged(row["sample_correct"], dict.fromkeys(drawn))
        return {**filled, "logprobs": logprobs} if logprobs else filled

    def notices(self) -> Iterator[Notice]:
        for draws in self.draws:
            replies = [
                reply for reply in draws.replies.values() if reply.text and not reply.tool_calls
            ]
            name = draws.llm.name
            texts = [reply.text or "" for reply in replies]
            if are_long_copies(texts, cut_off=any(reply.cut_off for reply in replies)):
                yield not_sampling(f"{name} gave long answers that are identical to the letter")
            elif any(reply.sent["temperature"] == 0 for reply in replies):
                yield not_sampling(f"{name} was asked at temperature 0")
            if draws.llm.logprobs and replies and not any(reply.tokens for reply in replies):
                yield Notice("no-logprobs", f"{name} gave no logprobs, though asked for them")
        if any(reply.cut_off for reply in self.replies):
            yield Notice(
                "cut-off",
                "some answers were cut off by the token limit or a filter, and are marked "
                "`cut_off`: raise --max-tokens",
            )
        if any(reply.answer is None and not reply.cut_off for reply in self.replies):
            yield Notice(
                "no-answer", "some replies held only reasoning or a tool call, and are null"
            )


def not_sampling(evidence: str) -> Notice:
    return Notice(
        "not-sampling",
        f"{evidence}, so it seems not to be sampling, which reads as certainty. Raise the "
        "temperature, or turn sampling on with --extra-body (see docs/sampling.md)",
    )


def required_prompt(value: object) -> Prompt:
    prompt = parse_prompt(value)
    if not prompt or (isinstance(prompt, str) and not prompt.strip()):
        raise RowError("`prompt` is missing or blank, so there is nothing to ask", "no-prompt")
    return prompt


def with_system(prompt: Prompt, system: str | None) -> Prompt:
    messages = as_messages(prompt)
    if not system or any(message["role"] in ("system", "developer") for message in messages):
        return prompt
    return [{"role": "system", "content": system}, *messages]


def as_messages(prompt: Prompt) -> Messages:
    return [{"role": "user", "content": prompt}] if isinstance(prompt, str) else prompt


def _row_parameters(llm: LLM, fields: Mapping[str, Any]) -> dict[str, Any]:
    """A column of one of these names may hold something else, which is not sent."""
    tools, stop, form = map(fields.get, ("tools", "stop", "response_format"))
    are_stops = isinstance(stop, list) and all(each and isinstance(each, str) for each in stop)
    is_json = field_at(form, "type") in ("json_object", "json_schema")
    has_tools, choice = llm._is_served and tools and are_tools(tools), fields.get("tool_choice")
    is_forced = choice in ("required", "none") or field_at(choice, "function", "name")
    usable = {
        "tools": has_tools,
        # A server refuses it once the extra body has taken the tools away.
        "tool_choice": has_tools and is_forced and (llm.extra_body or {}).get("tools", tools),
        "stop": are_stops,
        "response_format": llm._is_served and is_json,
    }
    return {name: fields[name] for name, is_usable in usable.items() if is_usable and fields[name]}


def _answer(reply: Reply | None) -> object:
    return reply.answer if reply else None


def _no_answer(reply: Reply | None, what: str, failure: RowError | None) -> RowError:
    if reply is None and failure:
        return failure
    causes = {
        "length": "the token limit ran out first, so raise --max-tokens",
        "content_filter": "the server's filter withheld it",
        "tool_calls": "it called a tool",
    }
    cause = causes.get(chat_ending(reply and reply.finish_reason) or "", "its reply held no text")
    return RowError(f"the model gave no answer for {what}: {cause}", "no-answer")
