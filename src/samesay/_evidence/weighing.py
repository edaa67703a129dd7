"""Weighs claims against sources. Each pair is plain from its text, judged, or estimated."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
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
    signals = np.zeros((len(claims), len(sources), len(SIGNALS)))
    words = []
    for i, claim in enumerate(claims):
        own = inference.words(claim.text)
        # A value of JSON that agrees holds all its words.
        near, anywhere = np.tile(found.values[i, :, ENTAILS], (2, len(own), 1))
        for j, column in premises.items():
            premise, source = column[i], found.prose[j]
            found.quotes[i, j] = premise.best, None
            # A copy of an answer makes all its claims, however they were reworded.
            if _repeats(claim, premise.best) or (owner and owner.raw == source.raw):
                found.values[i, j], near[:, j], anywhere[:, j] = SUPPORTS, 1, 1
            else:
                found.estimated[i, j] = True
                near[:, j], anywhere[:, j] = premise.near, premise.anywhere
                signals[i, j] = pair_signals(own, premise, inference.words(premise.best.text))
        words.append(WordSupport(own, near, anywhere))

    if options.gate == "cascade":
        named = dict(zip(SIGNALS, np.moveaxis(signals, -1, 0), strict=True))
        judge_in_rounds(claims, premises, named, found, options.nli in ENGLISH_NLI)
    elif options.gate != "words":
        places = map(tuple, np.argwhere(found.estimated).tolist())
        found.ask_nli({(i, j): premises[j][i].text for i, j in places})
        ask_in_reverse(claims, premises, found)
    for i, j in np.argwhere(found.estimated | found.judged).tolist():
        premise = premises[j][i]
        said = inference.words(premise.best.text)
        if found.estimated[i, j] and _is_edit(words[i].words, premise, said):
            found.values[i, j], found.estimated[i, j] = _EDITED, False
        # An estimate is never shown as a contradiction.
        if not found.estimated[i, j]:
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


def _repeats(claim: Span, passage: Span) -> bool:
    return claim.text.casefold().rstrip(".") == passage.text.casefold().rstrip(".")


def pair_signals(own: Sequence[Word], premise: Premise, said: Sequence[Word]) -> tuple[float, ...]:
    near, anywhere = premise.near.tolist(), premise.anywhere.tolist()
    specifics = [k for k, word in enumerate(own) if word.kind in ("name", "value")]
    lacking = {own[k].rivalry for k in specifics if near[k] < 0.8}
    terms = {word.term for word in own}
    rivals = lacking & {word.rivalry for word in said if word.term not in terms}
    others = {word.term for word in said}
    is_flipped = ("not" in terms) != ("not" in others)
    return (
        premise.coverage,
        premise.coverage**4,
        sum(anywhere) / max(len(own), 1),
        premise.relevance / 2,
        min((near[k] for k in specifics), default=1.0),
        min((anywhere[k] for k in specifics), default=1.0),
        premise.coverage * bool(rivals - {"name"}),
        premise.coverage * ("name" in rivals),
        is_flipped * len(terms & others) / max(len(terms | others) - 1, 1),
    )


def _is_edit(own: Sequence[Word], premise: Premise, said: Sequence[Word]) -> bool:
    """Whether the passage is the claim negated, or with a rival for what the source never says."""
    terms, others = {word.term for word in own}, {word.term for word in said}
    if terms ^ others == {"not"}:
        return True
    held = zip(own, premise.anywhere.tolist(), strict=True)
    lacking = [(word, anywhere) for word, anywhere in held if word.term not in others]
    kinds = {word.rivalry for word, _ in lacking}
    return (
        len(terms & others) > 0
        and any(anywhere < 1 for _, anywhere in lacking)
        and kinds.isdisjoint({"plain", "negation"})
        and kinds == {word.rivalry for word in said if word.term not in terms}
    )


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
