"""Builds the `Result` of one row."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import cast

from samesay._evidence import Facts
from samesay._evidence.groups import meaning_groups
from samesay._methods import Choice, detail, run_methods
from samesay._methods.risk import answer_risk, claim_risks
from samesay._reading import detect_language
from samesay._results import Claim, Evidence, Kind, Result
from samesay._rows import Row
from samesay._scoring.cautions import warn_of_language, warn_of_samples, warn_of_setup

_DIGITS = 6


def score_facts(facts: Facts, row: Row, choice: Choice) -> Result:
    response = facts.response
    result = Result(response=row.response, samples=row.samples, response_index=row.response_index)
    if response.refuses:
        facts.warn("refusal", "the response declines to answer, so there is nothing to score")
        return replace(result, warnings=tuple(facts.warnings))
    if not facts.claims:
        missed = facts.options.extract is not None and row.response.strip()
        cause = "has no final answer to extract" if missed else "makes no claim"
        facts.warn("no-claims", f"the response {cause}, so there is nothing to score")
        return replace(result, warnings=tuple(facts.warnings))

    facts.limits.check("claims", len(facts.claims), "the response has {} claims")
    if facts.form == "long":
        # Counted before the samples are read, which is the slow part of a huge row.
        pairs = len(facts.claims) * sum(row.samples[i] is not None for i in row.drawn)
        facts.limits.check("pairs", pairs, "the row has {} claim-sample pairs")
    language = detect_language(response.text)
    warn_of_language(facts, language)
    warn_of_samples(facts, row)
    warn_of_setup(facts)

    scores, claim_scores = run_methods(choice, facts) if len(facts.answers) > 1 else ({}, {})
    claims = tuple(_claims(facts, claim_scores)) if facts.form == "long" or claim_scores else ()
    if facts.form == "long":
        risk = sum(claim.risk for claim in claims) / len(claims)
    else:
        risk = answer_risk(facts)
    return replace(
        result,
        form=facts.form,
        kind="extracted" if facts.options.extract is not None else cast(Kind, _kind(facts)),
        language=language,
        risk=round(risk, _DIGITS),
        scores=scores,
        claims=claims,
        groups=meaning_groups(facts) if facts.form == "short" else (),
        samples_used=len(facts.answers) - 1,
        detail=detail(facts) if facts.options.detail and claims and scores else None,
        warnings=tuple(facts.warnings),
    )


def _kind(facts: Facts) -> str:
    return "prose" if facts.response.kind == "blank" else facts.response.kind


def _claims(facts: Facts, scores: Mapping[str, Sequence[float | None]]) -> Iterator[Claim]:
    for i, (claim, risk) in enumerate(zip(facts.claims, claim_risks(facts), strict=True)):
        own = {name: value for name, values in scores.items() if (value := values[i]) is not None}
        evidence = tuple(_evidence(facts, i))
        yield Claim(claim.text, claim.start, claim.end, round(float(risk), _DIGITS), own, evidence)


def _evidence(facts: Facts, claim: int) -> Iterator[Evidence]:
    support = facts.evidence()
    for j, sample in enumerate(facts.answers[1:]):
        verdict, span = support.verdict(claim, j)
        start, end = (span.start, span.end) if span else (None, None)
        yield Evidence(cast(int, sample.index), start, end, verdict)
