"""How far each sample supports each claim."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from samesay._arrays import CONTRADICTS, ENTAILS, Floats, Ints
from samesay._evidence.answers import Answer
from samesay._text.words import terms_of

if TYPE_CHECKING:
    from samesay._evidence.facts import Facts


@dataclass(frozen=True)
class Support:
    """Arrays of claims × samples."""

    entails: Floats
    contradicts: Floats
    gate: Floats
    sentence: Ints


def weigh(facts: "Facts", claims: Sequence[str], samples: Sequence[Answer]) -> Support:
    facts.limits.check("pairs", len(claims) * len(samples), "the row has {} claim-sample pairs")
    shape = (len(claims), len(samples))
    entails, contradicts, sentence = np.zeros(shape), np.zeros(shape), np.zeros(shape, dtype=int)
    terms = [terms_of(claim) for claim in claims]
    pairs = {}
    for j, sample in enumerate(samples):
        said = [terms_of(unit.text) for unit in sample.sentences]
        for i, claim in enumerate(terms if said else ()):
            shares = [len(claim.all & unit.all) / max(len(claim.all), 1) for unit in said]
            best = sentence[i, j] = int(np.argmax(shares))
            entails[i, j] = shares[best] ** 2
            contradicts[i, j] = bool(said[best].values and claim.values - said[best].values)
            entails[i, j] *= 1 - contradicts[i, j]
            gate = facts.options.gate
            if gate != "words" and (gate != "cascade" or 0.5 < shares[best] < 0.8):
                pairs[i, j] = (sample.sentences[best].text, claims[i])
    if pairs:
        for place, verdict in zip(pairs, facts.classify(list(pairs.values())), strict=True):
            entails[place], contradicts[place] = verdict[ENTAILS], verdict[CONTRADICTS]
    if facts.judge:
        for j, sample in enumerate(samples):
            if not sample.refuses:
                entails[:, j] = [v or 0 for v in facts.judge.judge(claims, sample.text)]
    graded = (1 + entails - contradicts) / 2 * [not sample.refuses for sample in samples]
    is_binary = facts.judge or facts.options.gate == "binary"
    return Support(entails, contradicts, (entails > 0.5) * 1.0 if is_binary else graded, sentence)
