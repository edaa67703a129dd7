"""Quotation marks round a whole answer, which would hide its sentences as one quotation."""

import re

from samesay._lazy import regex
from samesay._reading.outline import PRESENTING
from samesay._reading.reasoning import hide_reasoning

_CLOSERS = dict(zip("\"“'‘«„「", "\"”'’»“」", strict=True))
# Two marks in a row open a docstring.
_OPENING = regex(
    rf"""\s*+(?P<lead>[^\n"“:]{{1,200}}+:\s++)?(?:> )?(?P<mark>[{"".join(_CLOSERS)}])"""
    r"(?=(?:(?<=«)\s)?\**+[^\W_a-z])"
)
_REST_OF_LINE = regex(r"\.?[^\S\n]*+(?:\n|\Z)")
_SECOND_SENTENCE = regex(r"\w\w[.!?]\s++\w|[。！？]\w")
# These neither open nor close: an apostrophe, as in "her parents' house", and the inches of 6'2".
_NO_QUOTE = regex(r"""(?<=\w)['’]\w|(?<=s)['’] |(?:(?<='\d)|(?<='[ 1]\d))["”]""")
# Up to this length, one quoted sentence may well be the title or the saying that was asked for.
_LONGEST_SAYING = 100


def without_outer_quotes(text: str) -> str:
    """The marks become spaces, so positions stay. An answer that was cut off has no closing one."""
    visible = hide_reasoning(text)
    opening = _OPENING.match(visible)
    if not opening or "```" in visible:
        return text
    # "Here is a biography:" presents the answer, but "The oath reads:" quotes someone else.
    if opening["lead"] and not PRESENTING.search(opening["lead"]):
        return text
    marks = _outer_marks(visible, opening.start("mark"))
    inside = visible[marks[0] + 1 : marks[-1]] if marks else ""
    is_passage = len(inside) > _LONGEST_SAYING or _SECOND_SENTENCE.search(inside)
    if not is_passage or 2 * len(inside) < len(visible[opening.end() :].rstrip()):
        return text
    letters = [*text, ""]
    for mark in marks:
        letters[mark] = " " * len(letters[mark])
    # A stop after the closing mark goes back to its sentence.
    if text.startswith(".", marks[-1] + 1):
        letters[marks[-1] : marks[-1] + 2] = " " if inside.endswith(".") else ".", " "
    return "".join(letters)


def _outer_marks(text: str, start: int) -> list[int]:
    """Where the quotation opens, reopens a paragraph, and ends. None of it if that is mid-line."""
    opener, closer = text[start], _CLOSERS[text[start]]
    marks, depth = [start], 1
    for found in re.compile(f"[{opener}{closer}]").finditer(text, start + 1):
        at = found.start()
        if _NO_QUOTE.match(text, at):
            continue
        before, after = text[at - 1], text[at + 1 : at + 2]
        is_before_word = (before.isspace() or before in "([—") and after.strip()
        if found[0] == opener and (opener != closer or is_before_word):
            if depth == 1 and before == "\n":
                marks.append(at)
            else:
                depth += 1
        elif not (depth := depth - 1):
            return [*marks, at] if _REST_OF_LINE.match(text, at + 1) else []
    return [*marks, len(text)]
