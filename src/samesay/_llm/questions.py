"""Puts a task to a model, and asks once more when the reply cannot be read."""

from collections.abc import Callable, Mapping, Sequence
from statistics import fmean
from typing import Any, TypeVar

from samesay._llm import prompts
from samesay._llm.draws import Draws
from samesay._llm.local import Local
from samesay._llm.loop import together
from samesay._llm.model import LLM
from samesay._llm.replies import Messages, Reply
from samesay._llm.verdicts import chance_of_true, read_numbered, read_yes_no

T = TypeVar("T")

# Models lose count in longer lists.
_CLAIMS_A_CALL = 25
_VERDICT_TOKENS = 12
_TRUTH_DRAWS = 10


async def ask_for(
    llm: LLM,
    task: prompts.Task,
    data: Mapping[str, object],
    read: Callable[[Reply], T | None],
    tokens: int | None = _VERDICT_TOKENS,
) -> T | None:
    for again in (False, True):
        (reply,) = await _replies(llm, task.messages(data, again=again), tokens)
        if (value := read(reply)) is not None:
            return value
    return None


async def judge_claims(
    llm: LLM, task: prompts.ClaimsTask, context: Mapping[str, object], claims: Sequence[str]
) -> list[int | None]:
    """A verdict on each claim: many in one call, then alone for those left without one."""

    async def alone(claim: str, verdict: int | None = None) -> int | None:
        if verdict is not None:
            return verdict
        return await ask_for(llm, task.one, {**context, "claim": claim}, read_yes_no)

    async def batch(part: Sequence[str]) -> list[int | None]:
        if len(part) == 1:
            return [await alone(part[0])]
        messages = task.many.messages({**context, "claims": dict(enumerate(part, 1))})
        (reply,) = await _replies(llm, messages, _VERDICT_TOKENS * len(part) // 2)
        return await together(map(alone, part, read_numbered(reply, len(part))))

    starts = range(0, len(claims), _CLAIMS_A_CALL)
    parts = await together(batch(claims[i : i + _CLAIMS_A_CALL]) for i in starts)
    return [verdict for part in parts for verdict in part]


async def probability_of_true(llm: LLM, data: Mapping[str, object]) -> float | None:
    """From logprobs, or else the share of sampled verdicts that say true."""
    messages = prompts.P_TRUE.messages(data)
    # At temperature 1, since some servers scale the logprobs by it.
    (first,) = await _replies(
        llm, messages, _VERDICT_TOKENS, temperature=1.0, logprobs=True, top_logprobs=5
    )
    if (
        read_yes_no(first) is not None
        and (chance := chance_of_true(first.tokens or ())) is not None
    ):
        return chance
    more = await _replies(llm, messages, _VERDICT_TOKENS, range(1, _TRUTH_DRAWS), temperature=1.0)
    verdicts = [verdict for verdict in map(read_yes_no, [first, *more]) if verdict is not None]
    return fmean(verdicts) if verdicts else None


async def _replies(
    llm: LLM, messages: Messages, tokens: int | None, numbers: range = range(1), **parameters: Any
) -> list[Reply]:
    # A served model may reason first, so it is not limited. A small local one may never stop.
    if tokens and llm.max_tokens is None and isinstance(llm._channel.backend, Local):
        parameters["max_tokens"] = tokens
    draws = Draws(llm, messages, {"temperature": 0.0, "logprobs": None, **parameters})
    await draws.fill(numbers)
    if draws.error:
        raise draws.error
    return [draws.replies[number] for number in numbers]
