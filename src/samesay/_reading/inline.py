"""Inline Markdown to plain text, remembering where each character came from."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from samesay._lazy import regex

_MAYBE_MARKUP = regex(
    r"[*_`~$\\\[<【\t-\r\x1c-\x1f\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]"
)
_TARGET = r"""\]\((?:[^()\s]|\([^()\s]{0,200}+\)){1,1000}+(?: "[^"\n]{0,200}")?\)"""
_MARKUP = regex(
    rf"""
    (?P<space>[^\S\n]*+\n[>\s]*+|\s{{2,}}+|[^\S ]|(?<=\S)<br\ ?/?>)
  | ``\ ?(?P<code2>[^\n]{{1,300}}?)\ ?`` | `(?P<code>[^`\n]{{1,300}}+)`
  | \$\$\ ?(?P<math2>[^$\n]{{1,300}}?)\ ?\$\$
  | (?<![\w$])\$(?P<math>[^\s$][^$\n]{{0,300}}+)(?<![\s(-])\$(?!\w)
  | \\[(\[]\ ?(?P<math3>[^\n]{{1,300}}?)\ ?\\[)\]]
  | \\boxed\{{(?P<box>(?:[^{{}}\n]|\{{[^{{}}\n]{{0,100}}+\}}){{1,200}}+)\}}
  | (?P<escape>\\(?=[*_#`$|~]))
  | (?P<citation>(?<=[.,;])(?:\[\d{{1,3}}\])++|\ (?:\[\d{{1,2}}\]){{1,9}}(?=[.,;])|\[\^\w{{1,20}}\]
      |【[^】†]{{0,20}}†[^】]{{0,80}}】)
  | (?P<link>(?<![A-Za-z0-9\]])!?\[(?=[^\[\]\n]{{1,300}}+{_TARGET.replace(" ", "[ ]")}))
  | (?P<target>{_TARGET.replace(" ", "[ ]")})
  | (?P<tag></?(?:b|i|u|em|strong|mark)>)
  | (?P<run>\*++|_++|~~)
    """,
    re.VERBOSE,
)
_BOXED = regex(r"\\boxed\{(.+)\}")
_PICTOGRAPH = (
    "[\\U0001f000-\\U0001faff\\u2600-\\u263f\\u2670-\\u27bf\\u2b05-\\u2b55\\u231a\\u231b"
    "\\u23e9-\\u23fa]"
)
_EMOJI = regex(rf"(?:(?:.\ufe0f\u20e3?|{_PICTOGRAPH})\u200d? ?)++")
_LITERALS = frozenset({"code", "code2", "math", "math2", "math3", "box"})


@dataclass(frozen=True)
class Plain:
    """Character i came from `starts[i]:ends[i]`, which takes in the markup that hugs it."""

    text: str
    starts: Sequence[int]
    ends: Sequence[int]
    literals: Sequence[tuple[int, int]] = ()


class Edit(NamedTuple):
    start: int
    end: int
    kind: Literal["opens", "closes", "space", "literal"]


def plain_text(source: str, start: int, end: int) -> Plain:
    if not _MAYBE_MARKUP.search(source, start, end) and source.find("  ", start, end) < 0:
        return Plain(source[start:end], range(start, end), range(start + 1, end + 1))
    pieces: list[str] = []
    starts: list[int] = []
    ends: list[int] = []
    literals: list[tuple[int, int]] = []
    opened: int | None = None

    def copy(first: int, last: int) -> None:
        nonlocal opened
        if first < last:
            pieces.append(source[first:last])
            starts.append(first if opened is None else opened)
            starts.extend(range(first + 1, last))
            ends.extend(range(first + 1, last + 1))
            opened = None

    position = start
    for edit in sorted(markup_edits(source, start, end)):
        copy(position, edit.start)
        if edit.kind == "literal":
            literals.append((len(starts), len(starts) + edit.end - edit.start))
            copy(edit.start, edit.end)
        elif edit.kind == "space":
            pieces.append(" ")
            starts.append(edit.start)
            ends.append(edit.end)
        elif edit.kind == "opens":
            opened = edit.start if opened is None else opened
        elif ends:
            ends[-1], opened = edit.end, None
        position = edit.end
    copy(position, end)
    return Plain("".join(pieces), starts, ends, literals)


def without_emoji(plain: Plain) -> Plain:
    """Emoji stay where they are all that the text says, and inside code."""
    text = plain.text
    if text.isascii() or not _EMOJI.search(text):
        return plain
    gone = {i for found in _EMOJI.finditer(text) for i in range(*found.span())}
    gone.difference_update(*(range(*literal) for literal in plain.literals))
    # The space before an emoji goes if nothing but a stop follows, and one stays between words.
    for found in _EMOJI.finditer(text):
        start, end = found.span()
        if text[start - 1 : start] == " " and text[end : end + 1] in ".,:!?" and start in gone:
            gone.add(start - 1)
        elif start and text[start - 1] != " " and text[end - 1] == " ":
            gone.discard(end - 1)
    kept = [i for i in range(len(text)) if i not in gone]
    if not any(text[i].isalnum() for i in kept):
        return plain
    return Plain(
        "".join(text[i] for i in kept),
        [plain.starts[i] for i in kept],
        [plain.ends[i] for i in kept],
        [(bisect_left(kept, start), bisect_left(kept, end)) for start, end in plain.literals],
    )


def markup_edits(source: str, start: int, end: int) -> list[Edit]:
    """Unsorted: a mark's opener, its literal and its closer follow one another."""
    edits: list[Edit] = []
    waiting: dict[str, tuple[int, int]] = {}

    def close(mark: str, first: int, last: int) -> None:
        edits.extend([Edit(*waiting.pop(mark), "opens"), Edit(first, last, "closes")])

    for found in _MARKUP.finditer(source, start, end):
        kind, (first, last) = found.lastgroup or "", found.span()
        if kind in _LITERALS:
            inner = found.span(kind)
            if kind.startswith("math") and (box := _BOXED.fullmatch(source, *inner)):
                inner = box.span(1) if "}" not in box[1].partition("{")[0] else inner
            edits.append(Edit(first, inner[0], "opens"))
            edits.extend([Edit(*inner, "literal"), Edit(inner[1], last, "closes")])
        elif kind == "space":
            edits.append(Edit(first, last, "space"))
        elif kind in ("escape", "citation"):
            edits.append(Edit(first, last, "opens" if kind == "escape" else "closes"))
        elif kind == "link" or (kind == "tag" and "/" not in found[0]):
            waiting["[" if kind == "link" else found[0]] = first, last
        elif kind != "run":
            if (mark := "[" if kind == "target" else found[0].replace("/", "")) in waiting:
                close(mark, first, last)
        elif len(mark := found[0]) <= 3 and source[first - 1 : first] != "\\":
            before = source[first - 1] if first > start else " "
            after = source[last] if last < end else " "
            can_close = not before.isspace() and not (_is_letter(after) and before.isalnum())
            if can_close and mark in waiting:
                # `__init__` is a name, not bold type.
                if mark != "__" or " " in source[waiting[mark][1] : first]:
                    close(mark, first, last)
                waiting.pop(mark, None)
            elif can_close and mark == "***" and "*" in waiting and "**" in waiting:
                close("*", first, first + 1)
                close("**", first + 1, last)
            elif not after.isspace() and not _is_letter(before) and before != ")":
                waiting[mark] = first, last
    return edits


def _is_letter(character: str) -> bool:
    """Of a script with spaces, where a mark inside a word is no emphasis."""
    return character.isalnum() and character < "\u0e00"
