"""The model-written chat answers in topics/, and the errors that can be planted in them.

A file's first line is a question, and each `=====` line starts a true answer to it. In an answer,
`[[key|true words|false words]]` is a spot where one fact can be made false. A key names the same
fact in every answer of its file, and its first letter is the kind of error: v for a value, n for a
name, m for a meaning. `[[+|text]]` is an invented detail, which the true answer leaves out.
"""

import re
import warnings
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).with_name("topics")
INVENTED = "+"

_KINDS = {"v": "value", "n": "name", "m": "meaning", INVENTED: "invented"}
# The words of a mark may end in a bracket of their own, as in `a[0]`.
_MARK = re.compile(r"\[\[((?:[vnm]\d+|\+)\|.*?)\]\](?!\])", re.DOTALL)
_LEFTOVER = re.compile(r"\[\[[\w+]*\|.{0,40}|.{0,40}\|[^|\n\[]*\]\]")

Span = tuple[int, int]


@dataclass(frozen=True)
class Spot:
    """`start` is where the true words stand in the true answer."""

    key: str
    start: int
    true: str
    false: str

    @property
    def kind(self) -> str:
        return _KINDS[self.key[0]]

    @property
    def true_span(self) -> Span:
        return self.start, self.start + len(self.true)

    @property
    def false_span(self) -> Span:
        """The false words in the answer that has them planted, without the space around them."""
        start = self.start + len(self.false) - len(self.false.lstrip())
        return start, start + len(self.false.strip())


@dataclass(frozen=True)
class Answer:
    text: str
    spots: tuple[Spot, ...]

    def planted(self, spot: Spot) -> str:
        """The answer with this one error."""
        start, end = spot.true_span
        return self.text[:start] + spot.false + self.text[end:]


@dataclass(frozen=True)
class Topic:
    name: str
    question: str
    answers: tuple[Answer, ...]


def is_held_out(name: str) -> bool:
    """A fixed quarter of the topics is never trained on, so it can measure and fit."""
    return zlib.crc32(name.encode()) % 4 == 0


def read_topics(folder: Path = FOLDER) -> list[Topic]:
    """A malformed file is left out, with a warning that names it and its fault."""
    topics = []
    for path in sorted(folder.glob("*.txt")):
        try:
            topics.append(_parse_topic(path.stem, path.read_text(encoding="utf-8")))
        except ValueError as error:
            warnings.warn(f"{path.name} is left out: {error}", stacklevel=2)
    return topics


def planted_rows(topics: Iterable[Topic]) -> list[dict[str, Any]]:
    """For each answer, a true row and a row for each spot. The other answers are its samples."""
    rows: list[dict[str, Any]] = []
    for topic in topics:
        for number, answer in enumerate(topic.answers):
            shared = {
                "source_id": topic.name,
                "prompt": topic.question,
                "samples": [other.text for other in topic.answers if other is not answer],
            }
            rows.append(
                {
                    "id": f"{topic.name}-{number}-true",
                    **shared,
                    "response": answer.text,
                    "correct": 1,
                    "false_spans": [],
                }
            )
            rows.extend(
                {
                    "id": f"{topic.name}-{number}-{index}",
                    **shared,
                    "response": answer.planted(spot),
                    "correct": 0,
                    "source_error": spot.kind,
                    "false_spans": [list(spot.false_span)],
                }
                for index, spot in enumerate(answer.spots)
            )
    return rows


def _parse_topic(name: str, text: str) -> Topic:
    question, *answers = (part.strip() for part in re.split(r"(?m)^=====[ \t]*$", text))
    if not question or len(answers) < 2 or not all(answers):
        raise ValueError("it needs a question, and two or more answers after ===== lines")
    return Topic(name, question, tuple(map(_parse_answer, answers)))


def _parse_answer(marked: str) -> Answer:
    text, *rest = _MARK.split(marked)
    spots = []
    for mark, after in zip(rest[::2], rest[1::2], strict=True):
        key, *words = mark.split("|")
        if key == INVENTED:
            words = ["", "|".join(words)]
        if len(words) != 2 or words[0] == words[1] or not words[1].strip() or "[[" in mark:
            raise ValueError(f"[[{mark[:80]}]] is not [[key|true words|false words]] or [[+|text]]")
        spots.append(Spot(key, len(text), *words))
        text += words[0] + after
    if leftover := _LEFTOVER.search(text):
        raise ValueError(f"a mark is unclosed, or its key is unknown, at {leftover[0]!r}")
    return Answer(text, tuple(spots))
