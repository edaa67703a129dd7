"""How far each sample supports each claim: the matrix that long-form methods and `risk` share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from samesay._arrays import CONTRADICTS, Bools, Floats
from samesay._evidence.answers import Answer
from samesay._evidence.cascade import choose_premises, complete
from samesay._evidence.data import leaf_agreement
from samesay._evidence.matching import SIGNALS, Match, Matcher
from samesay._options import DEFAULT_NLI
from samesay._reading import Leaf, Span
from samesay._results import Verdict
from samesay._weights import Weights

if TYPE_CHECKING:
    from samesay._evidence.facts import Facts

_SUPPORTS, _SILENT = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0)


@dataclass
class Findings:
    """Claims × samples, before any fitted weight is applied.

    A pair is `judged` by NLI, or `estimated` from its signals, or else its verdict is plain from
    the text. `quotes` holds what to show if the pair supports, and if it contradicts.
    """

    signals: Floats
    verdicts: Floats
    judged: Bools
    estimated: Bools
    refuses: Bools
    quotes: dict[tuple[int, int], tuple[Span, Span | None]]
    is_binary: bool


class Support:
    """Arrays of claims × samples, each from 0 to 1."""

    def __init__(self, found: Findings, weights: Weights) -> None:
        self.found = found
        filled = complete(found.signals, found.verdicts, found.judged, found.estimated, weights)
        self.entails, self.contradicts, self.leaning = np.moveaxis(filled, -1, 0)

    @property
    def gate(self) -> Floats:
        """GAUSS's gate. When graded, silence is one half."""
        if self.found.is_binary:
            rest = np.maximum(self.contradicts, 1 - self.entails - self.contradicts)
            return np.where(self.entails > rest, 1.0, 0.0)
        return np.where(self.found.refuses, 0.0, (1 + self.entails - self.contradicts) / 2)

    def verdict(self, claim: int, sample: int) -> tuple[Verdict, Span | None]:
        best, rival = self.found.quotes.get((claim, sample), (None, None))
        if best and self.entails[claim, sample] > 0.5:
            return "supports", best
        # NLI often calls an unrelated sentence a contradiction, which is nothing to show a reader.
        if rival and self.contradicts[claim, sample] > 0.5:
            return "contradicts", rival
        return "silent", None


def find(
    facts: "Facts", claims: Sequence[str], samples: Sequence[Answer], source: Answer | None = None
) -> Findings:
    """`source` is the answer whose claims these are, if they are all of one."""
    shape = (len(claims), len(samples))
    facts.limits.check("pairs", shape[0] * shape[1], "the row has {} claim-sample pairs")
    found = Findings(
        signals=np.zeros((*shape, len(SIGNALS))),
        verdicts=np.tile(_SILENT, (*shape, 1)),
        judged=np.zeros(shape, dtype=bool),
        estimated=np.zeros(shape, dtype=bool),
        refuses=np.array([sample.refuses for sample in samples], dtype=bool),
        quotes={},
        is_binary=facts.options.gate == "binary" or facts.judge is not None,
    )
    prose = {j: sample for j, sample in enumerate(samples) if sample.clauses and claims}
    leaves = list(source.leaves.values()) if source and source.claims == source.clauses else []
    for j in [j for j, sample in prose.items() if leaves and sample.leaves]:
        _compare_leaves(facts, found, leaves, j, prose.pop(j))
    if prose:
        _ask_nli(facts, found, claims, prose, _match(facts, found, claims, prose, source))
    if prose and facts.judge:
        _ask_judge(facts, found, claims, prose)
    return found


def _compare_leaves(
    facts: "Facts", found: Findings, leaves: Sequence[Leaf], j: int, sample: Answer
) -> None:
    for i, leaf in enumerate(leaves):
        if other := sample.leaves.get(leaf.path):
            agreement = leaf_agreement(facts, leaf.value, other.value)
            found.verdicts[i, j] = agreement, 0.0, 1 - agreement
            found.quotes[i, j] = other.span, other.span


def _match(
    facts: "Facts",
    found: Findings,
    claims: Sequence[str],
    samples: dict[int, Answer],
    source: Answer | None,
) -> dict[int, list[Match]]:
    if facts.options.gate != "words":
        # In one call, which every core can share.
        facts.embed([*claims, *(c.text for sample in samples.values() for c in sample.clauses)])
    matcher = Matcher(facts, claims)
    by_text = {sample.raw: sample for sample in samples.values()}
    matched = {raw: matcher.match(sample) for raw, sample in by_text.items()}
    if source and source.raw in matched:
        # A copy of an answer makes all its claims, however they were reworded.
        matched[source.raw] = [replace(match, is_repeated=True) for match in matched[source.raw]]
    matches = {j: matched[sample.raw] for j, sample in samples.items()}
    for j, column in matches.items():
        found.signals[:, j] = [match.signals for match in column]
        found.estimated[:, j] = [not match.is_repeated for match in column]
        found.verdicts[~found.estimated[:, j], j] = _SUPPORTS
        found.quotes.update({(i, j): (match.best, match.rival) for i, match in enumerate(column)})
    return matches


def _ask_nli(
    facts: "Facts",
    found: Findings,
    claims: Sequence[str],
    samples: dict[int, Answer],
    matches: dict[int, list[Match]],
) -> None:
    gate = facts.options.gate
    if gate == "words":
        return
    pairs: dict[tuple[int, int], tuple[str, str]] = {}
    for i, claim in enumerate(claims):
        row = {j: column[i] for j, column in matches.items()}
        if gate == "cascade":
            is_readable = facts.options.nli != DEFAULT_NLI or not _in_other_script(claim)
            chosen = choose_premises(list(row.values()), len(claims)) if is_readable else set()
            row = {j: m for j, m in row.items() if m.premise in chosen and not m.is_repeated}
        for j, match in row.items():
            if match.best.text != claim:
                pairs[i, j] = samples[j].text if gate == "binary" else match.premise, claim
    for place, verdict in zip(pairs, facts.classify(list(pairs.values())), strict=True):
        found.verdicts[place], found.judged[place], found.estimated[place] = verdict, True, False


def _in_other_script(text: str) -> bool:
    """An English model's verdict on such a text is noise, and its words are the better guide."""
    letters = list(filter(str.isalpha, text))
    return 2 * sum(letter > "\u024f" for letter in letters) > len(letters)


def _ask_judge(
    facts: "Facts", found: Findings, claims: Sequence[str], samples: dict[int, Answer]
) -> None:
    """The judge decides support. It cannot tell silence from contradiction, so NLI still does."""
    from samesay._llm import judge_passages

    assert facts.judge
    passages = [sample.text for sample in samples.values()]
    for j, verdicts in zip(samples, judge_passages(facts.judge, claims, passages), strict=True):
        for i, verdict in enumerate(verdicts):
            if verdict is None:
                facts.warn(
                    "unreadable-verdict",
                    "some of the judge's verdicts could not be read, and were left out: the "
                    f"{facts.options.gate} gate decided those pairs",
                )
                continue
            against = found.verdicts[i, j, CONTRADICTS] * (1 - verdict)
            found.verdicts[i, j] = verdict, 1 - verdict - against, against
            found.estimated[i, j] = False
