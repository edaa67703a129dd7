"""One row, from its text to its `Result`: read, weigh, then risk and the methods."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import cast

from samesay._evidence.answers import Answer, Answers, RowReader
from samesay._evidence.grid import Grid
from samesay._evidence.inference import Inference
from samesay._methods import Choice, Facts, detail, run_methods
from samesay._reading import Span, detect_language
from samesay._results import Claim, Evidence, Kind, Notice, Result
from samesay._risk.assessment import Assessment
from samesay._rows import Row
from samesay._scoring.cautions import cautions
from samesay._scoring.setup import Setup

_DIGITS = 6


def score(
    row: Row,
    setup: Setup,
    choice: Choice,
    cancelled: Callable[[], bool] | None,
    inference: Inference | None = None,
) -> Result:
    options = setup.options
    result = Result(response=row.response, samples=row.samples, response_index=row.response_index)
    answers = read(row, setup, cancelled)
    if isinstance(answers, Notice):
        return replace(result, warnings=(answers,))
    response, language = answers.response, detect_language(answers.response.text)

    inference = inference or inference_of(setup, cancelled)
    facts = facts_of(row, answers, setup, inference)
    facts.warnings += cautions(row, answers, language, options, setup.weights)
    scores, claim_scores = run_methods(choice, facts) if answers.samples else ({}, {})

    if answers.form == "long" or claim_scores:
        grid = facts.evidence()
        assessed = setup.stages.assess(answers, grid, inference, setup.weights)
        claims = tuple(_claims(answers, grid, assessed, claim_scores))
        risk = sum(claim.risk for claim in claims) / len(claims)
        result = replace(result, claims=claims, risk=risk, risk_any=assessed.risk_any)
    if answers.form == "short":
        whole = setup.stages.assess_whole(answers, inference, options, setup.weights)
        result = replace(
            result,
            risk=whole.risk,
            risk_any=None if options.recipe == 1 else whole.risk,
            groups=whole.groups,
            features={name: round(value, _DIGITS) for name, value in whole.features.items()},
            final_answer=answers.final_answer,
        )
    kind = "prose" if response.kind == "blank" else response.kind
    return replace(
        result,
        form=answers.form,
        kind="extracted" if setup.extract else cast(Kind, kind),
        language=language,
        risk=round(result.risk or 0.0, _DIGITS),
        risk_any=result.risk_any and round(result.risk_any, _DIGITS),
        scores=scores,
        samples_used=len(answers.samples),
        detail=detail(facts) if options.detail and result.claims and scores else None,
        warnings=tuple(facts.warnings),
    )


def read(row: Row, setup: Setup, cancelled: Callable[[], bool] | None = None) -> Answers | Notice:
    """The row's answers, or why there is nothing to score."""
    limits = setup.limits
    reader = RowReader(
        row,
        setup.stages.read,
        extract=setup.extract,
        finds_final=setup.options.recipe > 1 and setup.options.extract is None and not row.context,
        recipe=setup.options.recipe,
        splitter=setup.splitter,
        max_depth=limits.depth,
        cancelled=cancelled,
    )
    if reader.response.refuses:
        return Notice("refusal", "the response declines to answer, so there is nothing to score")
    if not (claims := len(reader.response.claims)):
        missed = setup.extract and row.response.strip()
        cause = "has no final answer to extract" if missed else "makes no claim"
        return Notice("no-claims", f"the response {cause}, so there is nothing to score")
    limits.check("claims", claims, "the response has {} claims")
    form = reader.form(setup.options.form)
    if form == "long":
        # Counted before the samples are read, which is the slow part of a huge row.
        pairs = claims * sum(row.samples[i] is not None for i in row.drawn)
        limits.check("pairs", pairs, "the row has {} claim-sample pairs")
    return reader.answers(form)


def inference_of(setup: Setup, cancelled: Callable[[], bool] | None) -> Inference:
    return Inference(setup.nli, setup.embedder, setup.encoder, setup.judge, cancelled)


def facts_of(row: Row, answers: Answers, setup: Setup, inference: Inference) -> Facts:
    def weigh(claims: Sequence[Span], sources: Sequence[Answer], owner: Answer | None) -> Grid:
        return setup.stages.weigh(
            claims, sources, owner, answers.question, inference, setup.options, setup.weights
        )

    return Facts(
        answers,
        weigh,
        inference,
        prompt=row.prompt,
        options=setup.options,
        limits=setup.limits,
        llm=setup.llm,
    )


def _claims(
    answers: Answers, grid: Grid, assessed: Assessment, scores: Mapping[str, Sequence[float | None]]
) -> Iterator[Claim]:
    for i, claim in enumerate(answers.response.claims):
        own = {name: value for name, values in scores.items() if (value := values[i]) is not None}
        evidence = []
        for j, sample in enumerate(answers.samples):
            verdict, span = grid.verdict(i, j)
            start, end = (span.start, span.end) if span else (None, None)
            evidence.append(Evidence(cast(int, sample.index), start, end, verdict))
        risk = round(float(assessed.risks[i]), _DIGITS)
        status, doubts = assessed.findings[i] if assessed.findings else (None, ())
        features = {name: round(float(of[i]), _DIGITS) for name, of in assessed.features.items()}
        yield Claim(
            claim.text,
            claim.start,
            claim.end,
            risk,
            own,
            tuple(evidence),
            status=status,
            doubts=doubts,
            features=features,
        )
