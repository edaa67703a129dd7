"""Pairs of short answers to one question, which either give the same answer or do not.

A line of a file in short_answers/ is `question | a; a again | b; b again ~ a sentence with _`.
Answers between the same bars mean the same, and the sentence, which is optional, can hold any of
them. In yes_no.txt the first answers mean yes and the second no. All of it is model-written.
"""

import random
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from samesay._evidence.answer_pairs import answer_pair
from training.examples import Example, Group, Verdict
from training.public import graded_answers, measured_questions, word_set

FOLDER = Path(__file__).with_name("short_answers")

SAME = Verdict(0.94, 0.05, 0.01)
DIFFERENT = Verdict(0.02, 0.1, 0.88)
_UNDECIDED = Verdict(0.08, 0.8, 0.12)
# People graded these against a reference, which two right answers may meet in different ways.
_GRADED = {True: Verdict(0.85, 0.13, 0.02), False: Verdict(0.04, 0.26, 0.7)}

# Groups drawn from each question. A group is one answer, beside a like and an unlike one.
_DRAWS = {"aliases": 9, "near_names": 10, "yes_no": 16, "meanings": 11, "roles": 16, "details": 14}
_YES = ("Yes.", "Yes", "yes", "Correct.", "Definitely.", "Of course.", "Sure.", "Yep", "True")
_NO = ("No.", "No", "no", "Not at all.", "Definitely not.", "Of course not.", "Nope", "False")
_LEANING = (
    ("Probably.", "I think so.", "Most likely, yes."),
    ("Probably not.", "I don't think so.", "I'm afraid not."),
)
_HEDGES = ("It depends.", "Maybe.", "That is unclear.", "Nobody knows.", "It's hard to say.")
_FRAMES = ("_.", "It's _.", "That would be _.", "I believe it is _.", "The answer is _.")
_DISTRACTORS = (
    "_, not #.",
    "Not #, but _.",
    "It is _ rather than #.",
    "Many guess #, but it is _.",
    "_, often confused with #.",
    "It isn't #. It's _.",
)


@dataclass(frozen=True)
class Question:
    """`answers` holds the wordings of each different answer."""

    kind: str
    text: str
    answers: tuple[tuple[str, ...], ...]
    sentence: str

    @property
    def is_held_out(self) -> bool:
        return zlib.crc32(self.text.encode()) % 5 == 0


def short_pairs(data: Path) -> Iterator[Group]:
    """All that the judge learns from. The benchmarks' questions stay unseen."""
    measured = {word_set(question) for question in measured_questions(data)}
    for question in read_questions():
        if not question.is_held_out and word_set(question.text) not in measured:
            yield from combined(question)
    for asked, one, two, same in graded_answers(data):
        yield [Example(*answer_pair(asked, one, two), _GRADED[same])]


def read_questions() -> Iterator[Question]:
    for path in sorted(FOLDER.glob("*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            listed, _, sentence = line.partition(" ~ ")
            text, *answers = listed.split(" | ")
            yield Question(path.stem, text, tuple(tuple(a.split("; ")) for a in answers), sentence)


def combined(question: Question) -> Iterator[Group]:
    draw = random.Random(question.text)
    make = _yes_or_no if question.kind == "yes_no" else _answers
    seen = set()
    for _ in range(_DRAWS[question.kind]):
        anchor, others = make(question, draw)
        # Logged questions are often typed in lower case.
        asked = draw.choices([question.text, question.text.lower().rstrip("?")], [6, 1])[0]
        group = [
            Example(*answer_pair(asked, anchor, other), target)
            for other, target in others
            if other != anchor and frozenset((anchor, other)) not in seen
        ]
        seen |= {frozenset((anchor, other)) for other, _ in others}
        if group:
            yield group


def _answers(question: Question, draw: random.Random) -> tuple[str, list[tuple[str, Verdict]]]:
    """The like and the unlike answer share a frame, so that only the answer tells them apart."""
    own = draw.choice([wordings for wordings in question.answers if len(wordings) > 1] or [()])
    own = own or draw.choice(question.answers)
    rival = draw.choice(draw.choice([other for other in question.answers if other != own]))
    anchor, like = draw.sample(own, 2) if len(own) > 1 else own * 2
    if not question.sentence or any(text.endswith(".") for text in (anchor, like, rival)):
        return anchor, [(like, SAME), (rival, DIFFERENT)]
    frames = ["_", question.sentence, draw.choice(_FRAMES), draw.choice(_DISTRACTORS)]
    frame = draw.choices(frames, [4, 3, 1, 1.5])[0]
    anchor = _framed(draw.choices(frames[:3], [6, 3, 1])[0], anchor, "")
    return anchor, [(_framed(frame, like, rival), SAME), (_framed(frame, rival, like), DIFFERENT)]


def _framed(frame: str, answer: str, distractor: str) -> str:
    def inside(text: str) -> str:
        return re.sub(r"^(?:The|An?) ", lambda article: article[0].lower(), text)

    before, _, after = frame.partition("_")
    answer = inside(answer) if before else answer
    return answer.join(part.replace("#", inside(distractor)) for part in (before, after))


def _yes_or_no(question: Question, draw: random.Random) -> tuple[str, list[tuple[str, Verdict]]]:
    side = draw.randrange(2)
    anchor = draw.choice(question.answers[side])
    # A bare yes or no to a negative question can mean either.
    styles = [0, 0, 0, 1, 0] if "n't" in question.text else [5, 2, 0.7, 3, 1]
    style = draw.choices(["plain", "other word", "leaning", "implied", "both"], styles)[0]

    def worded(side: int) -> str:
        words, implied = (_YES, _NO)[side], draw.choice(question.answers[side])
        return {
            "plain": words[0],
            "other word": draw.choice(words),
            "leaning": draw.choice(_LEANING[side]),
            "implied": implied,
            "both": f"{words[0]} {implied}",
        }[style]

    others = [(worded(side), SAME), (worded(1 - side), DIFFERENT)]
    if draw.random() < 0.08:
        others.append((draw.choice(_HEDGES), _UNDECIDED))
    return anchor, others
