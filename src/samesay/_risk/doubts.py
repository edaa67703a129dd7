"""Each claim's status, the words at fault in it, and what the samples say instead."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from samesay._arrays import Floats
from samesay._evidence.answers import Answers
from samesay._evidence.grid import Grid, WordSupport
from samesay._evidence.inference import Inference
from samesay._lazy import regex
from samesay._reading import Span
from samesay._reading.words import Word
from samesay._results import Doubt, Status
from samesay._values import compare
from samesay._values.value import Amount

# A claim has doubts from the first risk up, or from the second where samples that dispute it
# give another name or value.
_RISKY, _UNSURE = 0.5, 0.25
_MOST_DOUBTS = 3
# A further phrase is doubted if it scores this near the worst.
_NEARLY_AS_BAD = 0.78
_KIND_WEIGHTS = {"number": 1.0, "date": 1.0, "name": 0.9, "negation": 0.8, "plain": 0.6}
_RIVAL_BONUS = 0.5
_SIMILAR = 0.25
# A word is new to the samples if it is missing from them by more than this.
_NEW = 0.3
# What may stand between the words of one name, or of one date, range or score.
_JOINTS = {
    "name": regex(r"[ -]|\. ?| (?:of|the) |['’]|"),
    "value": regex(r"[-–:/]|,? | to |"),
    "plain": regex(r"[ -]?"),
}
_PIECE = regex(r"\w+|\S")
_MARKUP = regex(r"[\s*_`]*")
_WORD_PART = regex(r"[A-Za-z\d]")
_LONGEST_MARKUP = 100
_DATES = ("year", "month", "day", "decade", "century")

# For each sample that contradicts a claim: its passage, and how much of the claim that holds.
Rivals = dict[int, tuple[Span, float]]


@dataclass(frozen=True)
class Phrase:
    """A name, a value with its unit, or other words. `places` index the text's words."""

    text: str
    kind: str
    places: tuple[int, ...]
    start: int


def findings(
    answers: Answers, grid: Grid, risks: Floats, inference: Inference
) -> tuple[tuple[Status, tuple[Doubt, ...]], ...]:
    asked = {word.term for word in inference.words(answers.question)}
    found = []
    for i, claim in enumerate(answers.response.claims):
        verdicts = [grid.verdict(i, j) for j in range(len(answers.samples))]
        supporting = sum(verdict == "supports" for verdict, _ in verdicts)
        rivals = {
            j: (span, max(float(grid.overlap[i, j]), 0.1) ** 2)
            for j, (verdict, span) in enumerate(verdicts)
            if verdict == "contradicts" and span
        }
        is_risky = risks[i] >= _RISKY
        status: Status = "unverified"
        # One sample's word against a claim is often the judge's mistake.
        if len(rivals) > len(verdicts) / 2 or (rivals and is_risky):
            status = "contradicted"
        elif supporting > len(rivals) and not is_risky:
            status = "supported"
        doubts: tuple[Doubt, ...] = ()
        is_disputed = len(rivals) >= max(supporting, 1) and risks[i] >= _UNSURE
        if status == "contradicted" or is_risky or is_disputed:
            doubted = doubted_phrases(claim, grid.words[i], rivals, asked, inference)
            if status != "contradicted" and not is_risky:
                doubted = [(own, said) for own, said in doubted if said and own.kind != "plain"]
            doubts = located(doubted, claim, answers.response.raw)
        found.append((status, doubts))
    return tuple(found)


def doubted_phrases(
    claim: Span, support: WordSupport, rivals: Rivals, asked: set[str], inference: Inference
) -> list[tuple[Phrase, str | None]]:
    """The phrases that the samples hold least, above all where a rival stands in their place."""
    if not support.near.size:
        return []
    # Opposites have similar vectors, so a word that is only similar counts for little.
    near, anywhere = (
        np.where(held < 1, held * _SIMILAR, 1.0) for held in (support.near, support.anywhere)
    )
    beside = near[:, list(rivals)] if rivals else near
    missing = 1 - (3 * beside.mean(axis=1) + anywhere.mean(axis=1) + anywhere.max(axis=1)) / 5
    missing *= [0.5 if word.term in asked else 1.0 for word in support.words]
    trust = sum(weight for _, weight in rivals.values()) or 1.0
    scored = []
    for phrase in _phrases(claim.text, support.words, (missing > _NEW).tolist()):
        votes: dict[str, list[float]] = {}
        for passage, weight in rivals.values():
            if other := _instead(phrase, support.words, passage.text, inference):
                votes.setdefault(other[0], []).append(weight * other[1] / trust)
        totals = {text: round(math.fsum(own), 6) for text, own in votes.items()}
        weight = _KIND_WEIGHTS[phrase.kind] + _RIVAL_BONUS * math.fsum(totals.values())
        # Wordings of one value vote together.
        terms = {text: [word.term for word in inference.words(text)] for text in totals}
        pooled = {t: math.fsum(totals[u] for u in totals if terms[u] == terms[t]) for t in totals}
        instead = min(totals, key=lambda text: (-pooled[text], len(text), text), default=None)
        lacks = missing[list(phrase.places)]
        # "Rio" bears out most of "Rio de Janeiro".
        score = round(float(lacks.mean() if phrase.kind == "name" else lacks.max()) * weight, 6)
        scored.append((score, phrase, instead))
    scored.sort(key=lambda entry: -entry[0])
    doubted: list[tuple[Phrase, str | None]] = []
    for score, phrase, instead in scored[:_MOST_DOUBTS]:
        is_taken = instead is not None and instead in (said for _, said in doubted)
        if score >= _NEARLY_AS_BAD * scored[0][0] and not is_taken:
            doubted.append((phrase, instead))
    return doubted


def _phrases(text: str, words: Sequence[Word], is_new: Sequence[bool]) -> Iterator[Phrase]:
    """The phrases with a word that `is_new`. Names and values are kept whole."""
    first = 0
    while first < len(words):
        kind, last = words[first].kind, first
        # A capital does not show that a sentence opens with a name, but a second one does.
        if kind == "plain" and text[words[first].start].isupper() and first + 1 < len(words):
            follows = words[first + 1]
            kind = (
                "name" if (follows.kind, follows.start) == ("name", words[first].end + 1) else kind
            )
        while last + 1 < len(words) and words[last + 1].kind == kind and kind in _JOINTS:
            before, after = words[last], words[last + 1]
            is_joined = _JOINTS[kind].fullmatch(text[before.end : after.start]) and (
                kind != "value" or _sort(before) == _sort(after)
            )
            if not is_joined or (kind == "plain" and not (is_new[last] and is_new[last + 1])):
                break
            last += 1
        start, end, label = words[first].start, words[last].end, str(kind)
        if kind == "value":
            label = "date" if _sort(words[last]) == "date" else "number"
        if any(is_new[first : last + 1]):
            yield Phrase(text[start:end], label, tuple(range(first, last + 1)), start)
        first = last + 1


def _sort(value: Word) -> str:
    return "date" if value.value_kind in _DATES else value.value_kind


def _instead(
    phrase: Phrase, own: Sequence[Word], passage: str, inference: Inference
) -> tuple[str, float] | None:
    """The passage's new phrase of the same kind that best fits its place, and how well, up to 1."""
    said, terms = inference.words(passage), {word.term for word in own}
    around, size = _company(phrase, own), _magnitude(phrase, own)

    def fit(other: Phrase) -> float:
        theirs, their_size = _company(other, said), _magnitude(other, said)
        shared = math.fsum(
            min(around[term], theirs[term]) for term in around.keys() & theirs.keys()
        )
        if size is not None and their_size is not None:
            shared += 0.5 ** abs(size - their_size)
        # A duration's rival is a duration, wherever it stands.
        shared += (phrase.kind == "number") * (
            own[phrase.places[-1]].value_kind == said[other.places[-1]].value_kind
        )
        return shared

    values = [word.value for word in own if word.value]
    is_new = [
        word.term not in terms
        and not (word.value and any(compare(word.value, value) == "same" for value in values))
        for word in said
    ]
    found = _phrases(passage, said, is_new)
    best = max((other for other in found if other.kind == phrase.kind), key=fit, default=None)
    # Any sentence has other plain words, so these must stand beside the same word to be rivals.
    if best is None or (phrase.kind == "plain" and fit(best) < 0.5):
        return None
    return best.text, 1 - 0.6 ** (fit(best) + (phrase.kind != "plain"))


def _magnitude(phrase: Phrase, words: Sequence[Word]) -> float | None:
    """A wrong number is usually of about the size of the right one."""
    value = words[phrase.places[0]].value
    amount = value and value.meaning
    return math.log(abs(amount.in_base) + 1e-3) if isinstance(amount, Amount) else None


def _company(phrase: Phrase, words: Sequence[Word]) -> dict[str, float]:
    """The terms of the text, weighted by how near they stand to the phrase."""
    company: dict[str, float] = {}
    for place, word in enumerate(words):
        distance = max(phrase.places[0] - place, place - phrase.places[-1], 0)
        company[word.term] = max(company.get(word.term, 0), 0.5**distance)
    return company


def located(
    doubted: Sequence[tuple[Phrase, str | None]], claim: Span, response: str
) -> tuple[Doubt, ...]:
    """A claim may be reworded, so its phrases are looked for where the response makes it."""
    start, end = claim.start or 0, len(response) if claim.end is None else claim.end
    doubts: list[Doubt] = []
    for phrase, instead in doubted:
        found = list(_places(phrase.text, response, start, end))
        # Without a span, only words that stand once are surely this claim's.
        if found and (claim.start is not None or len(found) == 1):
            earlier = len(list(_places(phrase.text, claim.text, 0, phrase.start)))
            first, last = found[min(earlier, len(found) - 1)]
            if all(last <= doubt.start or doubt.end <= first for doubt in doubts):
                doubts.append(Doubt(first, last, instead))
    return tuple(sorted(doubts, key=lambda doubt: doubt.start))


def _places(phrase: str, text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Where the phrase stands as whole words, in any case, spacing and emphasis."""
    opening, *pieces = _PIECE.findall(_folded(phrase))
    part = _folded(text[start:end])

    def end_from(last: int) -> int | None:
        for piece in pieces:
            at = part.find(piece, last, last + len(piece) + _LONGEST_MARKUP)
            if at < 0 or not _MARKUP.fullmatch(part, last, at):
                return None
            last = at + len(piece)
        return None if _WORD_PART.match(part, last) else last

    position = 0
    while (first := part.find(opening, position)) >= 0:
        is_inside = start + first and _WORD_PART.match(text, start + first - 1)
        last = None if is_inside else end_from(first + len(opening))
        if last:
            yield start + first, start + last
        position = last or first + 1


def _folded(text: str) -> str:
    """In lower case, with each character in its place."""
    return text.replace("İ", "i").lower().replace("ς", "σ")
