"""The risk that a claim is not faithful to the context, and that any claim of an answer is not."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from samesay._arrays import Floats
from samesay._errors import SetupError
from samesay._evidence.answers import Answer
from samesay._evidence.context import build_cases, hypotheses
from samesay._evidence.context_verdicts import judge_cases, lexicon_for
from samesay._evidence.index import Indexes
from samesay._evidence.inference import Inference
from samesay._options import Options
from samesay._reading import Span
from samesay._results import Doubt, Source, Status
from samesay._risk.assessment import Assessment, WholeAssessment
from samesay._risk.claims import any_features
from samesay._risk.context_features import context_features
from samesay._risk.context_findings import context_findings
from samesay._weights import Linear, Weights

# Samples that leave a claim's risk under this cast no doubt on it.
_USUAL_RISK = 0.2


@dataclass(frozen=True)
class ContextAssessment:
    """One entry for each claim that counts. `places` index the response's claims.

    With no claims, the response only speaks of the documents, and `risk_any` is None.
    """

    claims: tuple[Span, ...]
    places: tuple[int, ...]
    risks: Floats
    risk_any: float | None
    findings: tuple[tuple[Status, tuple[Doubt, ...]], ...]
    sources: tuple[tuple[Source, ...], ...]
    features: Mapping[str, Floats]


def assess_context(
    response: Answer,
    documents: Sequence[str],
    question: str,
    inference: Inference,
    options: Options,
    weights: Weights,
    indexes: Indexes,
) -> ContextAssessment:
    _parts(weights)
    claims = hypotheses(response, question)
    if not claims:
        return ContextAssessment((), (), np.zeros(0), None, (), (), {})
    lexicon = lexicon_for(claims, inference, options)
    cases = build_cases(claims, documents, question, lexicon, indexes, inference.cancelled)
    verdicts = judge_cases(cases, inference, options)
    features = context_features(cases, verdicts, question, lexicon)
    risks, risk_any = _risks(features, weights)
    shown = [
        context_findings(case, verdict, float(risk), cases, response, question, inference)
        for case, verdict, risk in zip(cases.cases, verdicts, risks, strict=True)
    ]
    places = tuple(claim.place for claim in claims)
    return ContextAssessment(
        tuple(response.claims[place] for place in places),
        places,
        risks,
        risk_any,
        tuple((status, doubts) for status, doubts, _ in shown),
        tuple(sources for _, _, sources in shown),
        features,
    )


def combine(
    samples: Assessment | WholeAssessment, context: ContextAssessment, weights: Weights
) -> ContextAssessment:
    """Samples that dispute a claim raise its risk. Samples that repeat it do not lower it.

    A model repeats what it remembers, whether the documents say so or not. No labelled rows have
    both kinds of evidence, so the weight of `samples_doubt` is chosen and not fitted.
    """
    if not context.claims:
        return context
    if isinstance(samples, WholeAssessment):
        theirs = np.full(len(context.places), samples.risk)
    else:
        theirs = samples.risks[list(context.places)]
    odds = theirs.clip(_USUAL_RISK, 0.99) / (1 - theirs.clip(_USUAL_RISK, 0.99))
    doubt = np.log(odds * (1 - _USUAL_RISK) / _USUAL_RISK).round(12)
    features = {**context.features, "samples_doubt": doubt}
    risks, risk_any = _risks(features, weights)
    findings = list(context.findings)
    for i, (status, doubts) in enumerate(findings):
        if risks[i] >= 0.5 > context.risks[i]:
            if not doubts and isinstance(samples, Assessment) and samples.findings:
                doubts = samples.findings[context.places[i]][1]
            findings[i] = "unverified" if status == "supported" else status, doubts
    return replace(
        context, risks=risks, risk_any=risk_any, findings=tuple(findings), features=features
    )


def _risks(features: Mapping[str, Floats], weights: Weights) -> tuple[Floats, float]:
    claim, any_claim = _parts(weights)
    risks = claim.probability(features).clip(features["lowest_risk"], features["highest_risk"])
    if len(risks) == 1:
        return risks, float(risks[0])
    return risks, max(float(any_claim.probability(any_features(risks))), float(risks.max()))


def _parts(weights: Weights) -> tuple[Linear, Linear]:
    if weights.context_claim is None or weights.context_any is None:
        raise SetupError(
            f"the weights {weights.name} have no part for a context: use recipe 2's own weights, "
            "or ignore the context with --column context=",
            "bad-weights",
        )
    return weights.context_claim, weights.context_any
