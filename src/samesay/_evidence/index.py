"""Documents indexed by their words, and the first pass that finds the sections worth reading.

A section is judged by its own words against the answer's. No count is taken over the whole
context, so a section that is left out has no effect on any number.
"""

import threading
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from samesay._arrays import Floats, Ints
from samesay._evidence.inference import stop_if
from samesay._lazy import regex
from samesay._reading.asking import with_questions_answered
from samesay._reading.passages import Passage, read_passages
from samesay._reading.words import term_of, tokens

_THOUSANDS = regex(r"(?<=\d),(?=\d{3})")
_SECTION_CHARACTERS = 3000
_MOST_SECTIONS = 12
# A section is read if it matches the whole answer this nearly as well as the best one does,
_NEARLY_THE_BEST = 0.15
# or if it has the passage that best matches one claim, with this share of the claim's words.
_BEARS = 0.3
_MOST_TIED = 2
_WITH_NEIGHBOURS = 2
# A passage costs the memory of this many characters, so a table of numbers is not held for free.
_PASSAGE_CHARACTERS = 50
_HELD_CHARACTERS = 9_000_000
_HELD_DOCUMENTS = 4096


@dataclass(frozen=True)
class Index:
    """`postings` lists the passages that hold each stem. `sections` are where they begin."""

    passages: tuple[Passage, ...]
    postings: Mapping[str, Ints]
    sections: tuple[int, ...]
    records: dict[frozenset[str], list[int]]

    @classmethod
    def of(cls, text: str) -> "Index":
        passages = tuple(with_questions_answered(read_passages(text)))
        postings, records = defaultdict(list), defaultdict(list)
        for place, passage in enumerate(passages):
            for stem in stems(f"{passage.heading} {passage.text}"):
                postings[stem].append(place)
            if passage.field and (name := stems(passage.field.record)):
                records[name].append(place)
        arrays = {stem: np.array(places, np.int32) for stem, places in postings.items()}
        return cls(passages, arrays, tuple(_sections(passages)), dict(records))

    def matches(self, claims: Sequence[frozenset[str]]) -> Floats:
        """Claims × sections: the most stems that one passage shares with the claim."""
        shared = np.zeros((len(claims), len(self.sections)))
        for i, claim in enumerate(claims):
            numbers = {stem for stem in claim if stem[0].isdigit()}
            counts = self._counts(claim - numbers)
            # "60 days" may be said of anything, so a number counts only beside other words.
            counts += self._counts(numbers) * (counts >= min(len(claim - numbers) - 1, 2))
            # Among many like records, the one that is named matters, whatever its values.
            for name in filter(claim.issuperset, self.records):
                counts[self.records[name]] += 2
            shared[i] = np.maximum.reduceat(counts, self.sections) if self.sections else 0
        return shared

    def _counts(self, wanted: Iterable[str]) -> Ints:
        found = [self.postings[stem] for stem in wanted if stem in self.postings]
        return np.bincount(np.concatenate([*found, np.zeros(0, int)]), minlength=len(self.passages))

    def section(self, number: int) -> tuple[Passage, ...]:
        start, end = (*self.sections, len(self.passages))[number : number + 2]
        return self.passages[start:end]


class Indexes:
    """The latest documents' indexes. Threads may share it; a copy for another process is empty."""

    def __init__(self) -> None:
        self._held: OrderedDict[str, Index] = OrderedDict()
        self._characters = 0
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[type["Indexes"], tuple[()]]:
        return Indexes, ()

    def __call__(self, text: str) -> Index:
        # Indexing is pure Python, so other threads lose nothing by waiting for it.
        with self._lock:
            if text not in self._held:
                self._held[text] = Index.of(text)
                self._characters += _size(text, self._held[text])
            self._held.move_to_end(text)
            index = self._held[text]
            while self._characters > _HELD_CHARACTERS or len(self._held) > _HELD_DOCUMENTS:
                self._characters -= _size(*self._held.popitem(last=False))
            return index


def _size(text: str, index: Index) -> int:
    return len(text) + _PASSAGE_CHARACTERS * len(index.passages)


@lru_cache(maxsize=4096)
def stems(text: str) -> frozenset[str]:
    return frozenset(filter(None, map(term_of, tokens.__wrapped__(_THOUSANDS.sub("", text)))))


def relevant(
    claims: Sequence[str],
    documents: Sequence[str],
    indexes: Indexes,
    cancelled: Callable[[], bool] | None = None,
) -> list[tuple[int, Passage]]:
    """The passages of the sections that bear on the claims, each with its document's number.

    They are in an order that depends on the documents' texts alone.
    """
    numbers = {text: number for number, text in reversed(list(enumerate(documents)))}
    wanted = [stems(claim) for claim in claims]
    sections, columns = [], []
    for text in sorted(numbers):
        stop_if(cancelled)
        index = indexes(text)
        sections += [(numbers[text], index, number) for number in range(len(index.sections))]
        columns.append(index.matches(wanted))
    if not sections:
        return []
    sizes = np.array([max(len(own), 1) for own in wanted])
    chosen = _chosen(np.hstack(columns), sizes, np.array([own[0] for own in sections]))
    # Chunks overlap, and a passage that is read twice would crowd out another.
    distinct: dict[tuple[str, str], tuple[int, Passage]] = {}
    for document, index, number in (sections[k] for k in chosen):
        for passage in index.section(number):
            distinct.setdefault((passage.heading, passage.text), (document, passage))
    return list(distinct.values())


def _chosen(shared: Floats, sizes: Ints, owners: Ints) -> list[int]:
    """`shared` is claims × sections, and `owners` has each section's document."""
    sizes = sizes[:, None]
    # One word in common is mostly chance, unless the claim has few.
    strength = np.maximum(shared - 0.9 * (sizes > 3), 0) * shared / sizes
    overall = strength.sum(axis=0).round(6)
    is_best = shared == shared.max(axis=1, keepdims=True)
    is_best &= shared >= np.maximum(_BEARS * sizes, np.minimum(sizes, 2))
    ranked = np.argsort(-overall, kind="stable")[:_MOST_SECTIONS].tolist()
    close = [k for k in ranked if overall[k] > _NEARLY_THE_BEST * overall.max()]
    chosen = set(close)
    for tied in map(np.flatnonzero, is_best):
        chosen.update(tied[np.argsort(-overall[tied], kind="stable")[:_MOST_TIED]].tolist())
    # What stands beside the best sections is on the same matter, in whatever words.
    for k in close[:_WITH_NEIGHBOURS]:
        beside = range(max(k - 2, 0), min(k + 3, len(owners)))
        chosen.update(other for other in beside if owners[other] == owners[k])
    return sorted(chosen)


def _sections(passages: Sequence[Passage]) -> Iterator[int]:
    """Of about equal length, so that no document ends in a scrap."""
    total = sum(len(passage.text) for passage in passages)
    length, taken, count = total / (total // _SECTION_CHARACTERS + 1), 0, 0
    for place, passage in enumerate(passages):
        if taken >= count * length:
            count += 1
            yield place
        taken += len(passage.text)
