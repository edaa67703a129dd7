"""The answer in a reply, and its tokens, without the reasoning that came before."""

import math
import re
from collections.abc import Sequence
from itertools import accumulate

from samesay._completions.endings import chat_ending, is_cut_off
from samesay._completions.reasoning import answer_start

# A token, its logprob, and the logprobs of the likeliest tokens in its place.
Token = tuple[str, float, dict[str, float]]

# Template tokens, white space, and what tokenizers print for it.
_UNWRITTEN = re.compile(r"<[|｜][^<>]{1,30}[|｜]>|</s>|<eos>|<end_of_turn>|[\s▁ĠĊ]+")
# A character that is split over tokens is spelled in bytes, or lost.
_NOT_ASCII = re.compile(rf"{_UNWRITTEN.pattern}|bytes:|\\x\w\w|<0x\w\w>|[^!-~]")


def without_reasoning(
    content: str | None, finish_reason: str | None, tokens: Sequence[Token] = ()
) -> tuple[str | None, list[Token]]:
    """The answer and its tokens. None is a failed draw: the reply ended before any answer."""
    if content is None:
        return None, []
    cut_off = is_cut_off({"finish_reason": finish_reason})
    text = content[answer_start(content, cut_off=cut_off) :].strip()
    if not text:
        is_blank = not content.strip() and chat_ending(finish_reason) in ("stop", None)
        return "" if is_blank else None, []
    kept = _aligned(text, tokens) if tokens else []
    return text, kept if all(math.isfinite(token[1]) for token in kept) else []


def is_failed_draw(answer: object, finish_reason: object) -> bool:
    """Whether a logged text ended before any answer, as when reasoning used up the tokens."""
    reason = finish_reason if isinstance(finish_reason, str) else None
    return isinstance(answer, str) and without_reasoning(answer, reason)[0] is None


def _aligned(answer: str, tokens: Sequence[Token]) -> list[Token]:
    """Servers that take the reasoning out of the content leave it in the logprobs."""
    texts = [token[0] for token in tokens]
    if found := _spelling(answer, texts, _UNWRITTEN):
        return list(tokens[found])
    if start := answer_start("".join(texts)):
        ends = accumulate(map(len, texts))
        return [token for token, end in zip(tokens, ends, strict=True) if end > start]
    found = _spelling(answer, texts, _NOT_ASCII)
    return list(tokens[found.start if found else 0 :])


def _spelling(answer: str, texts: Sequence[str], ignored: re.Pattern[str]) -> slice | None:
    """The last run of tokens that spells the answer. All of them, if nothing comes before it."""
    pieces = [ignored.sub("", text) for text in texts]
    whole, wanted = "".join(pieces), ignored.sub("", answer)
    # What follows an answer that opens the reply is a stop sequence.
    start = 0 if whole.startswith(wanted) and not whole.endswith(wanted) else whole.rfind(wanted)
    if not wanted or start < 0:
        return None
    ends = list(accumulate(map(len, pieces)))
    first = next(i for i, end in enumerate(ends) if end > start)
    last = next(i for i, end in enumerate(ends) if end >= start + len(wanted))
    is_preceded = any(text.strip() for text in texts[:first])
    return slice(first, last + 1) if is_preceded else slice(0, len(texts))
