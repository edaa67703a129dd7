"""Plain text to sentences, and the mask that hides what must not be cut."""

import re
from collections.abc import Iterator

from sentencex import get_sentence_boundaries

from samesay._lazy import regex
from samesay._printable import without_surrogates
from samesay._reading.inline import Plain

QUOTED, BRACKETED = "Q", "\ue000"

_IN_SINGLE_QUOTES = r"(?<![^\s(].)(?=[A-Z])(?:[^'‘’]|['’](?=[a-z])){1,80}+['’]"
# Each branch opens with one literal mark, so `re` skips the text between them.
_ENCLOSED = regex(
    r""""[^"]{1,400}+"|“[^“”]{1,400}+”|\((?:[^()]|\([^()]{0,100}+\)){1,400}+\)"""
    r"|\[[^\[\]]{1,200}+\]"
    rf"|'{_IN_SINGLE_QUOTES}|‘{_IN_SINGLE_QUOTES}"
)
_STOPS = ".!?。！？।؟…"
_INNER_STOP = regex(rf"[{_STOPS}][^\w{_STOPS}]*+\w")
# Stops that the library leaves alone: inside a closing quote, or after a lone letter or a numeral.
_MISSED = regex(
    r"""[.!?](?:["”]|(?<=[A-Z\d]\.)|(?<=etc\.|Inc\.|Ltd\.|\ Jr\.|\ Sr\.|[ap]\.m\.))\ (?=
    (?:He|She|It|They|His|Her|Its|Their|The|This|These|In|However|After|Despite)\b[ ,])
    | \.(?<=(?:\ vitamin|epatitis)\ [A-K]\.)\ (?=[A-Z])""",
    re.VERBOSE,
)
_ENDS_IN_ABBREVIATION = regex(
    r"(?:\b(?:[A-Z]|Dr|Mrs?|Ms|Prof|St|Mt|Ft|Gen|Col|Capt|Lt|Sgt|Maj|Rev|Gov|Sen|Rep|Hon|Bros|vs?"
    r"|Ph\.D|e\.g|i\.e|approx|ca?|cf|Jr|Sr|Inc|Co|Corp|Ltd|Cal|Civ|Crim|Proc|Cir|Ct|Fed|Reg|Dept"
    r"|Univ)\.)$"
)
_ENDS_BEFORE_NUMBER = regex(
    r"\b(?:Nos?|Op|Vol|Art|Sec|Fig|Ch|pp?|Jan|Feb|Mar|Apr|Aug|Sept?|Oct|Nov|Dec|Stat|App|Supp)\.$"
)
_SENTENCE_OPENER = regex(
    r"(?:He|She|It|They|His|Her|Its|Their|The|This|These|That|There|In|On|At|As|An?|If|We|You|I"
    r"|However|After|Despite|During|Throughout|Since|When|Born|Known|Some|Please)\b[ ,']"
)
_BARE_ANSWER = regex(r"(?:yes|no|true|false|correct|\(?\w{1,2}\)?)[.!]", re.IGNORECASE)
# The library knows these only before a month. Other languages go on in lower case.
_GERMAN_ORDINAL = regex(
    r"\b(?:[ai]m|zu[mr]|vom|beim|ins|ab|als|bis|und|oder|d(?:e[mnrs]|ie|as)"
    r"|(?:[ms]?ein|ihr|jed|dies)(?:e[mnrs]?)?) \d{1,3}\. $",
    re.IGNORECASE,
)
_WINDOW = 4000


def sentence_ranges(plain: Plain, language: str = "en") -> list[tuple[int, int]]:
    text = _hide_literals(plain)
    cuts = [0, len(text)]
    if _INNER_STOP.search(text):
        found = set(_library_cuts(text, language))
        if any(stop.end() not in found for stop in _MISSED.finditer(text)):
            found.update(stop.end() for stop in _MISSED.finditer(_unquoted(text)))
        cuts[1:1] = [cut for cut in sorted(found) if _is_boundary(text, cut)]
    ranges: list[tuple[int, int]] = []
    start = 0
    for end in cuts[1:]:
        piece = text[start:end]
        # "Yes." or "B." says nothing without the sentence that follows it.
        if end < len(text) and _BARE_ANSWER.fullmatch(piece.strip()):
            continue
        if piece.strip():
            ranges.append((end - len(piece.lstrip()), start + len(piece.rstrip())))
        start = end
    return ranges


def masked(plain: Plain) -> str:
    """The text with the insides of quotes, brackets, code and mathematics filled in."""
    return _ENCLOSED.sub(_fill, _hide_literals(plain))


def _fill(found: re.Match[str]) -> str:
    text = found[0]
    if text[0] in "([":
        return text[0] + BRACKETED * (len(text) - 2) + text[-1]
    # American style puts the sentence's comma inside the quotes.
    return QUOTED * (len(text) - 1) + ("," if text[-2] == "," else QUOTED)


def _hide_literals(plain: Plain) -> str:
    if not plain.literals:
        return plain.text
    pieces, position = [], 0
    for start, end in plain.literals:
        pieces += [plain.text[position:start], QUOTED * (end - start)]
        position = end
    return "".join([*pieces, plain.text[position:]])


def _unquoted(text: str) -> str:
    return _ENCLOSED.sub(lambda found: QUOTED * (len(found[0]) - 2) + found[0][-2:], text)


def _library_cuts(text: str, language: str) -> Iterator[int]:
    """In windows, which keep the time linear whatever the text."""
    text = without_surrogates(text)
    start = 0
    while start < len(text):
        window = text[start : start + _WINDOW]
        cuts = [found["end_index"] for found in get_sentence_boundaries(language, window)][:-1]
        for cut in cuts:
            if language != "de" or not _GERMAN_ORDINAL.search(window, max(0, cut - 20), cut):
                yield start + cut
        is_last = start + _WINDOW >= len(text)
        start += cuts[-1] if not is_last and cuts and cuts[-1] > _WINDOW // 4 else _WINDOW


def _is_boundary(text: str, cut: int) -> bool:
    before, after = text[max(0, cut - 12) : cut].rstrip(), text[cut : cut + 16].lstrip()
    if not before or not after or after[0] in ",;:)":
        return False
    if before[-1].isascii() and after[0].isascii() and not text[cut - 1 : cut + 1].count(" "):
        return False
    if after[0].islower():
        # "Panic! at the Disco" goes on; a writer who never uses capitals does not.
        return before[-1] == "." and before[-4:-1].isalnum() and text[:200].islower()
    if after[0].isdigit() and _ENDS_BEFORE_NUMBER.search(before):
        return False
    if _ENDS_IN_ABBREVIATION.search(before):
        is_named_letter = text[max(0, cut - 16) : cut].rstrip()[:-2].endswith(_LETTERED)
        return is_named_letter or bool(_SENTENCE_OPENER.match(after))
    return True


_LETTERED = ("itamin ", "epatitis ", "War ", "type ", "option ", "is ", "°")
