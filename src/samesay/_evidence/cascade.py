"""Which pairs the judge reads: one premise for each claim, then more for the claims in doubt.

The choice depends on the texts alone, so the order of sources or claims cannot change a verdict.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from samesay._arrays import ENTAILS, Floats
from samesay._evidence.retrieval import Premise
from samesay._evidence.verdicts import Verdicts, in_other_script
from samesay._reading import Span

Premises = Mapping[int, Sequence[Premise]]

# A claim is settled by a premise that the judge finds this sure, and that holds as much of it.
_SETTLED = 0.8
_DECIDED = 0.6
# Any row may have this many pairs. Past that, it gets one further pair for every two claims, and
# only where the doubt is worth it.
_PAIRS_A_ROW = 12
_WORTH_READING = 0.25
# What adds to a contradiction in the doubt: another name or value in the next premise, and its
# relevance, as far as the claim lacks support or has a name or value that no source has.
_RIVAL, _UNSUPPORTED, _UNSEEN = 0.8, 0.15, 0.25
_FEW_CLAIMS = 4


class _Pair(NamedTuple):
    """A claim and one distinct premise, which several `sources` may share."""

    claim: int
    text: str
    sources: list[int]
    rival: float
    relevance: float


def judge_in_rounds(
    claims: Sequence[Span],
    premises: Premises,
    signals: Mapping[str, Floats],
    found: Verdicts,
    english_only: bool,
) -> None:
    """Each of the `signals` is claims × sources."""
    rivals = np.maximum(signals["rival_value"], signals["rival_name"])
    lacking = 1 - signals["specifics_in_source"]
    queues = [
        _queue(i, premises, rivals[i], lacking[i], found)
        for i, claim in enumerate(claims)
        if found.estimated[i].any() and not (english_only and in_other_script(claim.text))
    ]
    _ask((queue[0] for queue in queues), found)

    doubts = [entry for queue in queues for entry in _doubts(queue, premises, lacking, found)]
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


def _queue(
    claim: int, premises: Premises, rivals: Floats, lacking: Floats, found: Verdicts
) -> list[_Pair]:
    """Closest first. A premise moves up if it has a rival for what its whole source lacks."""
    own = {j: premises[j][claim] for j in np.flatnonzero(found.estimated[claim]).tolist()}
    rival, bonus = rivals.round(5).tolist(), (rivals * lacking).round(5).tolist()
    pairs: dict[str, _Pair] = {}
    for j in sorted(own, key=lambda j: (-own[j].relevance - bonus[j], own[j].text, rival[j])):
        new = _Pair(claim, own[j].text, [], rival[j], own[j].relevance)
        pairs.setdefault(new.text, new).sources.append(j)
    return list(pairs.values())


def _doubts(
    queue: Sequence[_Pair], premises: Premises, lacking: Floats, found: Verdicts
) -> Iterator[tuple[float, _Pair]]:
    """What reading each further premise of a claim is worth, once its first has a verdict."""
    i, _, sources, _, _ = queue[0]
    entails, _, contradicts = found.values[i, sources[0]].tolist()
    if min(entails, max(premises[j][i].coverage for j in sources)) >= _SETTLED:
        return
    unseen = min(lacking[i, j] for pair in queue for j in pair.sources)
    weight = _UNSUPPORTED * (1 - entails) + _UNSEEN * float(unseen)
    for read, pair in enumerate(queue[1:], 1):
        yield round((contradicts + _RIVAL * pair.rival + weight * pair.relevance) / read, 5), pair


def _ask(pairs: Iterable[_Pair], found: Verdicts) -> None:
    found.ask_nli({(pair.claim, j): pair.text for pair in pairs for j in pair.sources})
