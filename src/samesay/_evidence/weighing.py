"""Weighs claims against sources. Each pair is plain from its text, judged, or estimated."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain

import numpy as np

from samesay._arrays import ENTAILS, Floats
from samesay._evidence.answers import Answer
from samesay._evidence.cascade import Premises, ask_in_reverse, judge_in_rounds
from samesay._evidence.estimates import complete
from samesay._evidence.grid import Grid, WordSupport
from samesay._evidence.inference import Inference
from samesay._evidence.lexicon import Lexicon
from samesay._evidence.parts import compare_parts
from samesay._evidence.retrieval import Premise, Query
from samesay._evidence.verdicts import SUPPORTS, Verdicts
from samesay._lazy import lazy
from samesay._options import ENGLISH_NLI, Options
from samesay._reading import Span
from samesay._reading.words import Word
from samesay._weights import Weights

SIGNALS = (
    "words_in_premise",
    "all_words_in_premise",
    "words_in_source",
    "relevance",
    "specifics_in_premise",
    "specifics_in_source",
    "rival_value",
    "rival_name",
    "negation_differs",
)

# The judged pairs are not drawn fairly, so the estimate from words counts as this many beside them.
_PRIOR_PAIRS = 1.5
# The verdict on a passage that is the claim with one name, value or negation changed.
_EDITED = (0.0, 0.1, 0.9)


@dataclass(frozen=True)
class Gathered:
    """The evidence before any fitted weight is applied. `signals` is claims × sources × SIGNALS."""

    found: Verdicts
    signals: Floats
    words: tuple[WordSupport, ...]
    gate: str

    def grid(self, weights: Weights) -> Grid:
        entails, contradicts, leaning = complete(
            self.signals, SIGNALS, self.found, weights, _PRIOR_PAIRS
        )
        # A pair without signals was plain from its text.
        overlap = np.where(self.signals.any(axis=-1), self.signals[..., 0], 1.0)
        grid = self.found.grid(entails, contradicts, overlap, self.gate)
        return replace(grid, leaning=leaning, words=self.words, silence=0.0)


class _Wording:
    """What is asked of a claim or a passage in each of its pairs, worked out once."""

    def __init__(self, text: str, words: tuple[Word, ...]) -> None:
        self.words = words
        self.folded = text.casefold().rstrip(".")
        self.terms = {word.term for word in words}

    @lazy
    def specifics(self) -> dict[int, str]:
        """The place and the rivalry of each name and value."""
        words = enumerate(self.words)
        return {k: word.rivalry for k, word in words if word.kind in ("name", "value")}

    @lazy
    def plain(self) -> set[str]:
        """The terms that have no rivals."""
        return {word.term for word in self.words if word.kind in ("plain", "negation")}

    def kinds_of_new(self, other: "_Wording") -> set[str]:
        """The rivalries of the words that the other lacks."""
        return {word.rivalry for word in self.words if word.term not in other.terms}


def weigh(
    claims: Sequence[Span],
    sources: Sequence[Answer],
    owner: Answer | None,
    question: str,
    inference: Inference,
    options: Options,
    weights: Weights,
) -> Grid:
    return gather(claims, sources, owner, question, inference, options).grid(weights)


def gather(
    claims: Sequence[Span],
    sources: Sequence[Answer],
    owner: Answer | None,
    question: str,
    inference: Inference,
    options: Options,
) -> Gathered:
    found = Verdicts(claims, sources, inference)
    compare_parts(found, owner, question, inference, options.gate)
    premises = _retrieve(claims, found.prose, question, inference, options)
    wording = cache(lambda text: _Wording(text, inference.words(text)))
    signals = np.zeros((len(claims), len(sources), len(SIGNALS)))
    words = []
    for i, claim in enumerate(claims):
        own = wording(claim.text)
        # A value of JSON that agrees holds all its words.
        near, anywhere = np.full((2, len(own.words), len(sources)), found.values[i, :, ENTAILS])
        for j, column in premises.items():
            premise = column[i]
            said = wording(premise.best.text)
            found.quotes[i, j] = premise.best, None
            # A copy of an answer makes all its claims, however they were reworded.
            if own.folded == said.folded or (owner and owner.raw == found.prose[j].raw):
                found.values[i, j], near[:, j], anywhere[:, j] = SUPPORTS, 1, 1
            else:
                found.estimated[i, j] = True
                near[:, j], anywhere[:, j] = premise.near, premise.anywhere
                signals[i, j] = _signals(own, premise, said)
        words.append(WordSupport(own.words, near, anywhere))

    if options.gate == "cascade":
        named = dict(zip(SIGNALS, np.moveaxis(signals, -1, 0), strict=True))
        judge_in_rounds(claims, premises, named, found, options.nli in ENGLISH_NLI)
    elif options.gate != "words":
        places = map(tuple, np.argwhere(found.estimated).tolist())
        found.ask_nli({(i, j): premises[j][i].text for i, j in places})
        ask_in_reverse(claims, premises, found)
    for i, j in np.argwhere(found.estimated | found.judged).tolist():
        premise = premises[j][i]
        if found.estimated[i, j]:
            # An estimate is never shown as a contradiction.
            if not _is_edit(wording(claims[i].text), premise, wording(premise.best.text)):
                continue
            found.values[i, j], found.estimated[i, j] = _EDITED, False
        found.quotes[i, j] = premise.best, rival_passage(words[i].words, premise, inference)
    if premises:
        found.ask_judge()
    return Gathered(found, signals, tuple(words), options.gate)


def _retrieve(
    claims: Sequence[Span],
    sources: dict[int, Answer],
    question: str,
    inference: Inference,
    options: Options,
) -> Premises:
    distinct = {source.raw: source.clauses for source in sources.values()}
    if not distinct:
        return {}
    lexicon = Lexicon(None if options.gate == "words" else inference.embed_words, inference.words)
    # A table of word vectors gains nothing from one large call.
    if not inference.sums_words:
        lexicon.load([*claims, *chain.from_iterable(distinct.values())])
    found = Query(claims, question, lexicon).premises_in(list(distinct.values()))
    chosen = dict(zip(distinct, found, strict=True))
    return {j: chosen[source.raw] for j, source in sources.items()}


def _signals(own: _Wording, premise: Premise, said: _Wording) -> tuple[float, ...]:
    near, anywhere = premise.near.tolist(), premise.anywhere.tolist()
    least_near = least_anywhere = 1.0
    rivals = set()
    if own.specifics:
        least_near = min([near[k] for k in own.specifics])
        least_anywhere = min([anywhere[k] for k in own.specifics])
        lacking = {kind for k, kind in own.specifics.items() if near[k] < 0.8}
        rivals = lacking & said.kinds_of_new(own)
    flipped = 0.0
    if ("not" in own.terms) != ("not" in said.terms):
        flipped = len(own.terms & said.terms) / max(len(own.terms | said.terms) - 1, 1)
    return (
        premise.coverage,
        premise.coverage**4,
        sum(anywhere) / max(len(anywhere), 1),
        premise.relevance / 2,
        least_near,
        least_anywhere,
        premise.coverage * bool(rivals - {"name"}),
        premise.coverage * ("name" in rivals),
        flipped,
    )


def _is_edit(own: _Wording, premise: Premise, said: _Wording) -> bool:
    """Whether the passage is the claim negated, or with a rival for what the source never says."""
    if own.terms ^ said.terms == {"not"}:
        return True
    if not own.plain <= said.terms or own.terms.isdisjoint(said.terms):
        return False
    held = zip(own.words, premise.anywhere.tolist(), strict=True)
    is_unsaid = any(anywhere < 1 for word, anywhere in held if word.term not in said.terms)
    return is_unsaid and own.kinds_of_new(said) == said.kinds_of_new(own)


def rival_passage(own: Sequence[Word], premise: Premise, inference: Inference) -> Span:
    """The passage to show for a contradiction: one with a rival for a missing name or value."""
    held = zip(own, premise.near.tolist(), strict=True)
    lacking = {word.rivalry for word, near in held if near < 0.8} - {"plain"}
    terms = {word.term for word in own}
    plain = {word.term for word in own if word.kind == "plain"}

    def fit(passage: Span) -> tuple[bool, int]:
        words = inference.words(passage.text)
        has_rival = bool(lacking & {word.rivalry for word in words if word.term not in terms})
        # Many a passage has some other name. The plain words show which is on the same point.
        return has_rival, has_rival * len(plain & {word.term for word in words})

    return max((premise.best, *premise.passages), key=fit)
