"""Finds, in one sample, the clauses that bear on each claim, and how closely their words match."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from samesay._arrays import Floats, Ints
from samesay._evidence.answers import Answer
from samesay._evidence.inference import Inference
from samesay._reading import Span
from samesay._reading.words import Terms, merged, values_clash

SIGNALS = (
    "words_in_clause",
    "words_in_premise",
    "all_words_in_premise",
    "words_in_sample",
    "specifics_in_sample",
    "rival_value",
    "rival_value_alone",
    "rival_name",
    "rival_name_alone",
    "negation_differs",
    "cosine",
)

_SPECIFIC_WEIGHT = 3.0
# Every answer repeats the question's words, so they show next to nothing.
_ASKED_WEIGHT = 0.1
# A further clause joins the premise if it holds this share of the claim that the others lack.
_WORTH_ADDING = 0.15
_MOST_CLAUSES = 3


@dataclass(frozen=True)
class Match:
    """One claim in one sample. `rival` is the clause on the same topic, whatever its specifics."""

    best: Span
    rival: Span | None
    premise: str
    signals: tuple[float, ...]
    relevance: float
    is_repeated: bool


class Matcher:
    """Holds a list of claims against one sample after another."""

    def __init__(
        self, claims: Sequence[str], question: str, inference: Inference, gate: str
    ) -> None:
        self._inference, self._gate = inference, gate
        self._claims = claims
        self._terms = [inference.terms(claim) for claim in claims]
        self._asked = inference.terms(question).all
        # A term in many claims, such as the subject's name, tells little about any one of them.
        uses = Counter(term for claim in set(claims) for term in inference.terms(claim).all)
        self._column = {term: column for column, term in enumerate(sorted(uses))}
        self._weights = np.zeros((len(claims), len(uses)))
        self._topic = np.zeros_like(self._weights)
        for i, terms in enumerate(self._terms):
            for term in terms.all:
                weight = _SPECIFIC_WEIGHT if term in terms.specifics else 1.0
                weight = _ASKED_WEIGHT if term in self._asked else weight / uses[term] ** 0.5
                self._weights[i, self._column[term]] = weight
                if term not in terms.specifics:
                    self._topic[i, self._column[term]] = max(weight, 0.5)
        for shares in (self._weights, self._topic):
            shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1e-9)

    def match(self, sample: Answer) -> list[Match]:
        clauses = sample.clauses
        said = [self._inference.terms(clause.text) for clause in clauses]
        holds = np.zeros((len(self._column), len(clauses)))
        for k, terms in enumerate(said):
            holds[[self._column[term] for term in terms.all if term in self._column], k] = 1
        cosines = self._cosines([clause.text for clause in clauses])
        # Rounded, so that the order of a sum never decides a tie.
        shares = (self._weights @ holds).round(9)
        topics = (self._topic @ holds).round(9)
        best = (shares + cosines).argmax(axis=1)
        rivals = (topics + cosines + 0.1 * shares).argmax(axis=1)
        anywhere = self._weights @ holds.max(axis=1)
        chosen, covered = self._cover(holds, cosines, best)
        everything = merged(said).all
        places = {clause.text: k for k, clause in enumerate(clauses)}

        # One value a claim, as plain numbers: NumPy is slow at one element at a time.
        each = np.arange(len(best))
        on_topic = np.where(self._topic.any(axis=1), topics[each, rivals], 0.5)
        columns = (best, rivals, shares[each, best], covered, on_topic, cosines.max(axis=1))
        lines = zip(self._terms, *(column.tolist() for column in columns), strict=True)

        matches = []
        for i, (claim, k, r, in_clause, in_premise, topic, cosine) in enumerate(lines):
            absent = claim.specifics - self._asked - everything
            rival = said[r]
            has_rival_name = bool(
                absent - claim.values and rival.specifics - rival.values - claim.all - self._asked
            )
            has_rival_value = values_clash(claim.values, rival.values)
            # Near 1 when the two clauses differ in nothing but the rival names or values.
            differing = (claim.all ^ rival.all) - claim.specifics - rival.specifics
            rest = 1 - len(differing) / max(len(claim.all | rival.all), 1)
            signals = (
                in_clause,
                in_premise,
                in_premise**4,
                anywhere[i],
                not absent,
                topic * has_rival_value,
                rest**4 * has_rival_value,
                topic * has_rival_name,
                rest**4 * has_rival_name,
                _likeness(claim, said[k]) * (claim.negated != said[k].negated),
                cosine,
            )
            k = places.get(self._claims[i], k)
            is_repeated = self._claims[i] in places or _repeats(claim, said[k])
            matches.append(
                Match(
                    best=clauses[k],
                    rival=clauses[r] if topic > 0 else None,
                    premise=" ".join(clauses[place].text for place in chosen[i]),
                    signals=signals,
                    relevance=round(in_premise + cosine, 6),
                    is_repeated=is_repeated,
                )
            )
        return matches

    def _cosines(self, clauses: Sequence[str]) -> Floats:
        if self._gate == "words":
            return np.zeros((len(self._claims), len(clauses)))
        return (self._inference.embed(self._claims) @ self._inference.embed(clauses).T).round(9)

    def _cover(self, holds: Floats, cosines: Floats, best: Ints) -> tuple[list[list[int]], Floats]:
        """Each claim's premise, as places in reading order, and the share of it that they hold."""
        chosen = [[int(k)] for k in best]
        lacking = self._weights * (1 - holds[:, best].T)
        for _ in range(_MOST_CLAUSES - 1):
            gains = (lacking @ holds).round(9)
            further = (gains + 0.3 * cosines * (gains > 0)).argmax(axis=1)
            for i in np.flatnonzero(gains[np.arange(len(further)), further] >= _WORTH_ADDING):
                chosen[i].append(int(further[i]))
                lacking[i] *= 1 - holds[:, further[i]]
        covered = self._weights.sum(axis=1) - lacking.sum(axis=1)
        return [sorted(places) for places in chosen], covered.round(9)


def _likeness(claim: Terms, clause: Terms) -> float:
    return len(claim.all & clause.all) / max(len(claim.all | clause.all), 1)


def _repeats(claim: Terms, clause: Terms) -> bool:
    """The clause opens with the claim's terms, in their order, so no model need be asked."""
    is_plain = bool(claim.order) and not claim.negated and not clause.negated
    return is_plain and clause.order[: len(claim.order)] == claim.order
