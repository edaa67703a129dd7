"""Tells what a model says about itself, or to the user, from what it says about the world."""

import re
from dataclasses import dataclass
from typing import Literal

from samesay._reading import phrases
from samesay._reading.verbs import lower_words

# "answer" is a claim. "refusal" declines, asks back or refers the user elsewhere.
# "courtesy" is a greeting or a sign-off.
# "aside" is a claim unless the answer also declines: then it is only the excuse or the referral.
# "filler" and "disclaimer" are claims only in an answer that has nothing else.
Role = Literal["answer", "refusal", "courtesy", "aside", "filler", "disclaimer"]


_LOWER_CASE_WORD = re.compile(
    r"(?<![\w'’])(?!(?:a|an|and|as|at|but|by|for|from|in|of|on|or|the|to|with)\b)[a-zß-ÿ]"
)
_SAME_LENGTH_FOLDS = str.maketrans("’İ", "'i")
_COMMA = re.compile(", ")
_LONGEST_CHATTER = 600


@dataclass(frozen=True)
class Remark:
    """An answer begins at `start`, after any preamble, and ends `tail` before the sentence does."""

    role: Role
    start: int = 0
    declines: bool = False
    tail: int = 0


PLAIN_ANSWER = Remark("answer")


def is_title(text: str) -> bool:
    """Whether the text is written like "I Don't Know How to Love Him"."""
    return (
        " " in text
        and text[:1].isupper()
        and not text.isupper()
        and not _LOWER_CASE_WORD.search(text)
    )


def may_be_chatter(text: str) -> bool:
    return not phrases.SUSPECT_WORDS.isdisjoint(lower_words(text)) or bool(
        phrases.SUSPECT_CHARACTERS.search(text)
    )


def classify(sentence: str) -> Remark:
    if not may_be_chatter(sentence):
        return PLAIN_ANSWER
    text = sentence[:_LONGEST_CHATTER].translate(_SAME_LENGTH_FOLDS).lower()
    if (
        is_title(sentence)
        and text.rstrip(".") != "i don't know"
        and not phrases.COURTESY.match(text)
    ):
        return PLAIN_ANSWER
    text = text[1:].rstrip(")") if text[0] == "(" else text
    skipped = int(sentence[0] == "(")
    position = start = 0
    declines = about_itself = concedes = False
    while True:
        if frame := phrases.FRAME.match(text, position):
            position = frame.end()
            concedes = frame.lastgroup == "concession"
            start = position if (frame.lastgroup and not concedes) or start else start
            about_itself = about_itself or frame.lastgroup == "self"
        elif phrases.REFUSAL.match(text, position) or (
            about_itself and text.startswith(("i ", "i'", "my "), position)
        ):
            declines, about_itself = True, False
            contrast = (_COMMA if concedes else phrases.CONTRAST).search(text, position)
            if contrast is None:
                return Remark("refusal", declines=True)
            position = start = contrast.end()
        else:
            break
    if phrases.COURTESY.match(text, position) or not text[position:].strip():
        return Remark("refusal" if declines else "courtesy", declines=declines)
    if phrases.REFERRAL.match(text, position):
        return Remark("refusal", declines=declines)
    role: Role = "aside" if phrases.ASIDE.match(text, position) else "answer"
    start += skipped if start else 0
    for contrast in phrases.CONTRAST.finditer(text, position + 1):
        if phrases.REFUSAL.match(text, contrast.end()) or phrases.REFERRAL.match(
            text, contrast.end()
        ):
            return Remark(role, start, True, len(sentence) - contrast.start() - skipped)
    return Remark(role, start, declines)
