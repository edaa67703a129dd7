"""How an answer ended, and whether answers were sampled at all."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

# Short answers repeat because the model is sure. Ones this long hardly ever repeat to the letter.
_TOO_LONG_TO_REPEAT = 100
# Each finish reason of chat completions, with what other providers and tools call it.
_ENDINGS = {
    "stop": "end_turn stop_sequence completed complete eos eos_token endoftext",
    "tool_calls": "tool_use tool_call function_call",
    "length": "max_tokens max_output_tokens model_length model_context_window_exceeded incomplete "
    "insufficient_system_resource pause_turn abort cancelled error_limit",
    "content_filter": "content_filtered refusal safety recitation language blocklist spii "
    "prohibited_content image_safety model_armor guardrail_intervened sensitive error_toxic",
    "error": "failed network_error malformed_function_call unexpected_tool_call",
}
_IN_CHAT = {name: own for own, names in _ENDINGS.items() for name in (own, *names.split())}
# As in "content_filter: RECITATION", and "FinishReason.MAX_TOKENS" from a printed enum.
_REASON = re.compile(r"(?:finishreason\.)?(\w*)")


def chat_ending(reason: object) -> str | None:
    """A finish reason in the words of chat completions. One that has none is left as it is."""
    if not isinstance(reason, str):
        return None
    word = _REASON.match(reason.lower().replace("-", "_"))
    return _IN_CHAT.get(word[1] if word else "", reason)


def is_cut_off(info: Mapping[str, Any]) -> bool:
    """Whether a limit or a filter ended an answer. `info` is as in `sample_info`."""
    ending = chat_ending(info.get("finish_reason"))
    return bool(info.get("cut_off")) or ending in ("length", "content_filter")


def are_long_copies(
    texts: Sequence[str], *, cut_off: bool = False, shortest: int | None = None
) -> bool:
    """Whether these answers show that the model was not sampling.

    Answers that were cut off count double, since they were going to be longer.
    """
    shortest = shortest or _TOO_LONG_TO_REPEAT
    return len(texts) > 1 and len(set(texts)) == 1 and len(texts[0]) * (1 + cut_off) >= shortest
