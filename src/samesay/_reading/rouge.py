"""ROUGE-L (Lin, 2004), for any script."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

# Scripts written without spaces are compared character by character.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0980-\u0dff"
_TOKEN = re.compile(rf"[{UNSPACED}]|(?:[^\W_{UNSPACED}]|[{_MARKS}])+")


@lru_cache(maxsize=256)
def tokens(text: str) -> tuple[str, ...]:
    """Lower-case runs of letters and digits. A text with none, such as "*", is its own token."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return tuple(_TOKEN.findall(folded) or folded.split())


def rouge_l(a: str, b: str) -> float:
    """F1 of the longest common subsequence of the texts' tokens, without stemming."""
    first, second = tokens(a), tokens(b)
    if not first or not second:
        return 0.0
    return 2 * common_length(first, second) / (len(first) + len(second))


def common_length(first: Sequence[str], second: Sequence[str]) -> int:
    """The length of the longest common subsequence, with a row of its table in one integer."""
    positions: dict[str, int] = {}
    for i, token in enumerate(first):
        positions[token] = positions.get(token, 0) | 1 << i
    row = ones = (1 << len(first)) - 1
    for token in second:
        matched = row & positions.get(token, 0)
        row = ((row + matched) | (row - matched)) & ones
    return len(first) - row.bit_count()
