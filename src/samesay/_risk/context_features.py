"""What a claim's risk against a context is computed from. More of any feature is worse."""

import numpy as np

from samesay._arrays import CONTRADICTS, ENTAILS, Floats
from samesay._evidence.context import Case, Cases
from samesay._evidence.retrieval import Lexicon


def context_features(
    cases: Cases, verdicts: Floats, question: str, lexicon: Lexicon
) -> dict[str, Floats]:
    asked = {word.term for word in lexicon.words(question)}
    each = [
        _claim_features(case, verdict, asked, lexicon)
        for case, verdict in zip(cases.cases, verdicts, strict=True)
    ]
    return {name: np.array([own[name] for own in each]) for name in each[0]}


def _claim_features(
    case: Case, verdict: Floats, asked: set[str], lexicon: Lexicon
) -> dict[str, float]:
    words = lexicon.words(case.hypothesis.span.text)
    _, anywhere = case.held(words, asked)
    unseen = (1 - anywhere) ** 2
    kinds = np.array([word.kind for word in words], dtype=str)
    entails, contradicts = verdict[[ENTAILS, CONTRADICTS]].clip(0.01, 0.99).tolist()

    def strongest(outcome: str) -> float:
        return max((f.strength for f in case.findings if f.outcome == outcome), default=0.0)

    return {
        "not_entailed": -np.log(entails),
        "contradicted": contradicts,
        "unseen_words": np.log1p(unseen[kinds == "plain"].sum()),
        "unseen_share": unseen.sum() / max(len(words), 1),
        "unseen_name": unseen[kinds == "name"].max(initial=0),
        "unseen_value": unseen[kinds == "value"].max(initial=0),
        "field_differs": strongest("differs"),
        "field_unknown": strongest("unknown"),
        "samples_doubt": 0.0,
        "lowest_risk": 0.9 * contradicts**2 * (case.premise.coverage > 0.4 if case.premise else 0),
        "highest_risk": 1.0,
    }
