"""Which pairs the judge reads: each claim's closest premise, then more for the claims in doubt.

The choice depends on the texts alone, so the order of sources or claims cannot change a verdict.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from samesay._arrays import CONTRADICTS, ENTAILS, Floats
from samesay._evidence.retrieval import Premise
from samesay._evidence.verdicts import Verdicts, in_other_script
from samesay._reading import Span

Premises = Mapping[int, Sequence[Premise]]

_SETTLED = 0.8
_DECIDED = 0.6
# Any row may have this many pairs. Past that, it gets one further pair for every two claims, and
# only where the doubt is worth it.
_PAIRS_A_ROW = 12
_WORTH_READING = 0.25
# What adds to a contradiction in the doubt: another name or value in the next premise, and its
# closeness where the claim still lacks support.
_RIVAL_WEIGHT, _CLOSENESS_WEIGHT = 0.8, 0.15
_FEW_CLAIMS = 4


class _Pair(NamedTuple):
    """A claim and one distinct premise, which several `sources` may share."""

    claim: int
    text: str
    sources: list[int]


def judge_in_rounds(
    claims: Sequence[Span], premises: Premises, rivalry: Floats, found: Verdicts, english_only: bool
) -> None:
    """`rivalry` is claims × sources: how far the premise has a rival for a name or a value."""
    queues = [
        _closest_first(i, premises, found)
        for i, claim in enumerate(claims)
        if found.estimated[i].any() and not (english_only and in_other_script(claim.text))
    ]
    _ask((queue[0] for queue in queues), found)

    doubts = [entry for queue in queues for entry in _doubts(queue, premises, rivalry, found)]
    doubts.sort(key=lambda entry: (-entry[0], claims[entry[1].claim].text, entry[1].text))
    spare = _PAIRS_A_ROW - len(claims)
    _ask(
        (
            pair
            for place, (doubt, pair) in enumerate(doubts)
            if place < spare or (place < len(claims) / 2 and doubt > _WORTH_READING)
        ),
        found,
    )
    if len(claims) <= _FEW_CLAIMS:
        ask_in_reverse(claims, premises, found)


def ask_in_reverse(claims: Sequence[Span], premises: Premises, found: Verdicts) -> None:
    """A loose paraphrase leaves the judge undecided, and shows when the claim is the premise."""
    is_undecided = found.judged & (found.values.max(axis=-1) < _DECIDED)
    places = [(i, j) for i, j in np.argwhere(is_undecided).tolist()]
    pairs = [(claims[i].text, premises[j][i].best.text) for i, j in places]
    for place, verdict in zip(places, found.inference.classify(pairs), strict=True):
        if verdict[ENTAILS] > max(0.5, found.values[place][ENTAILS]):
            found.values[place] = verdict


def _closest_first(claim: int, premises: Premises, found: Verdicts) -> list[_Pair]:
    own = {j: premises[j][claim] for j in np.flatnonzero(found.estimated[claim]).tolist()}
    pairs: dict[str, _Pair] = {}
    for j in sorted(own, key=lambda j: (-own[j].relevance, own[j].text)):
        pairs.setdefault(own[j].text, _Pair(claim, own[j].text, [])).sources.append(j)
    return list(pairs.values())


def _doubts(
    queue: Sequence[_Pair], premises: Premises, rivalry: Floats, found: Verdicts
) -> Iterator[tuple[float, _Pair]]:
    """What reading each further premise of a claim is worth, once its first has a verdict."""
    i = queue[0].claim
    entails, contradicts = found.values[i, queue[0].sources[0], [ENTAILS, CONTRADICTS]].tolist()
    for read, pair in enumerate(queue[1:] if entails < _SETTLED else (), 1):
        rival = max(rivalry[i, j] for j in pair.sources)
        closeness = premises[pair.sources[0]][i].relevance * (1 - entails)
        doubt = contradicts + _RIVAL_WEIGHT * rival + _CLOSENESS_WEIGHT * closeness
        yield round(doubt / read, 5), pair


def _ask(pairs: Iterable[_Pair], found: Verdicts) -> None:
    found.ask_nli({(pair.claim, j): pair.text for pair in pairs for j in pair.sources})
