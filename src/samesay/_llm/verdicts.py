"""Reads a model's verdicts. Whatever is not clearly one is None, never a guess."""

import math
import re
from collections.abc import Sequence

from samesay._llm.replies import Reply, Token

_MEANINGS = {
    **dict.fromkeys(("yes", "true", "supported"), 1),
    **dict.fromkeys(("no", "false", "unsupported", "not supported", "not true"), 0),
}
_DECORATION = re.compile(r"```\w*|[*_`\"“”\[\]{}]")
_LEAD = r"(?:(?:final )?(?:answer|verdict|rating|score|grade)\s*:\s*|the (?:\w+ ){1,2}is:? )?"
# The word must end its clause, since "No idea" and "yes or no" are not verdicts.
_WORD = rf"({'|'.join(_MEANINGS)})[ \t]*(?:$|[.,;:!(]|[-–—] )"
_ALONE = re.compile(rf"\s*{_LEAD}{_WORD}", re.IGNORECASE | re.MULTILINE)
_NUMBERED = re.compile(
    rf"(?:^|,)[ \t-]*(?:claim )?(\d{{1,4}})[ \t]*[:.)-][ \t]*(?={_WORD})",
    re.IGNORECASE | re.MULTILINE,
)
_NUMBER = re.compile(
    rf"\s*{_LEAD}(\d{{1,3}}(?:\.\d+)?|\.\d+)(?: ?(?:/|out of) ?(\d{{1,3}}))?[ \t]*"
    r"(?:\.?[ \t]*$|[,;(](?! ?\d)|[-–—] (?!\d))",
    re.IGNORECASE | re.MULTILINE,
)
_ITEM = re.compile(r"^[ \t]*(?:[-*•]|\d+[.)])[ \t]+(\S.*)$", re.MULTILINE)


def read_yes_no(reply: Reply) -> int | None:
    found = _ALONE.match(_plain(reply))
    return _MEANINGS[found[1].casefold()] if found else read_numbered(reply, 1)[0]


def read_numbered(reply: Reply, count: int) -> list[int | None]:
    """The verdict on each of `count` numbered claims."""
    text = _plain(reply)
    said: dict[int, set[int]] = {}
    for number, word in _NUMBERED.findall(text):
        said.setdefault(int(number), set()).add(_MEANINGS[word.casefold()])
    if not said:
        words = [word.strip(" .-\t\r").casefold() for word in re.split(r"[,\n]", text.strip())]
        if len(words) == count and all(word in _MEANINGS for word in words):
            return [_MEANINGS[word] for word in words]
    if not said.keys() <= set(range(1, count + 1)):
        # It numbered them in its own way, so no verdict can be tied to its claim.
        return [None] * count
    found = (said.get(number, set()) for number in range(1, count + 1))
    return [verdicts.pop() if len(verdicts) == 1 else None for verdicts in found]


def read_share(reply: Reply, top: int) -> float | None:
    """A number from 0 to `top`, as a share of it."""
    text = _plain(reply)
    found = _NUMBER.match(text)
    if not found or (reply.cut_off and found.end() == len(text)):
        return None
    value, scale = float(found[1]), int(found[2] or top)
    return value / scale if scale and value <= scale else None


def read_facts(reply: Reply) -> tuple[str, ...] | None:
    """The items of a list. One that was cut off would lose facts unseen, so it is unreadable."""
    if reply.cut_off:
        return None
    facts = tuple(dict.fromkeys(item.strip() for item in _ITEM.findall(reply.text or "")))
    if (facts[0] if len(facts) == 1 else _plain(reply)).strip(" .\n").upper() == "NONE":
        return ()
    return facts or None


def chance_of_true(tokens: Sequence[Token]) -> float | None:
    """The probability of "true" rather than "false", at the first token that says either."""
    for token, logprob, rivals in tokens:
        if _meaning(token) is None:
            continue
        masses = {0: 0.0, 1: 0.0}
        for rival, rival_logprob in {**rivals, token: logprob}.items():
            if (meaning := _meaning(rival)) is not None:
                masses[meaning] += math.exp(rival_logprob)
        if not masses[1]:
            return max(0.0, 1 - masses[0])
        return min(1.0, masses[1] / (masses[1] + masses[0] if masses[0] else 1))
    return None


def _meaning(token: str) -> int | None:
    return _MEANINGS.get(_DECORATION.sub("", token).strip().casefold())


def _plain(reply: Reply) -> str:
    return _DECORATION.sub("", reply.text or "").replace("\r", "")
