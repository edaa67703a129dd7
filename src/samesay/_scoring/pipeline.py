"""One row, from its text to its `Result`: read, weigh, then risk and the methods."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from copy import copy
from dataclasses import replace
from typing import cast

from samesay._blas import ONE_BLAS_THREAD
from samesay._evidence.answers import Answer, Answers, RowReader
from samesay._evidence.grid import Grid
from samesay._evidence.inference import Inference
from samesay._methods import Choice
from samesay._methods.detail import detail
from samesay._methods.facts import Facts
from samesay._methods.running import run_methods
from samesay._reading import Span, detect_language
from samesay._results import Basis, Claim, Evidence, Kind, Notice, Result
from samesay._risk.assessment import Assessment
from samesay._risk.context import ContextAssessment, assess_context, combine
from samesay._rows import Row
from samesay._scoring.cautions import cautions
from samesay._scoring.setup import Setup

_ClaimScores = Mapping[str, Sequence[float | None]]

_DIGITS = 6
_EMPTY_CONTEXT = Notice("empty-context", "the context is empty, so only the samples were used")
_ONLY_ABOUT_DOCUMENTS = Notice(
    "no-claims", "the response speaks only of the documents, so there is nothing to score"
)


def score(
    row: Row,
    setup: Setup,
    choice: Choice,
    cancelled: Callable[[], bool] | None,
    inference: Inference | None = None,
    answers: Answers | Notice | None = None,
) -> Result:
    """A caller that scores a row more than once may bring its `inference`, and what it read."""
    # The user's own models may be built on BLAS.
    with ONE_BLAS_THREAD if setup.models and not setup.has_user_objects else nullcontext():
        return _score(row, setup, choice, cancelled, inference, answers)


def _score(
    row: Row,
    setup: Setup,
    choice: Choice,
    cancelled: Callable[[], bool] | None,
    inference: Inference | None,
    answers: Answers | Notice | None,
) -> Result:
    options = setup.options
    result = Result(
        response=row.response,
        samples=row.samples,
        response_index=row.response_index,
        context=row.context or (),
        basis=_basis(row, row.has_samples),
    )
    answers = answers or read(row, setup, cancelled)
    if isinstance(answers, Notice):
        return replace(result, warnings=(answers,))
    inference = inference or inference_of(setup, cancelled)
    faithful = None
    if row.context:
        answers, faithful = _against_context(answers, row.context, setup, inference)
        if not faithful.claims:
            return replace(result, warnings=(_ONLY_ABOUT_DOCUMENTS,))
    response, language = answers.response, detect_language(answers.response.text)

    facts = facts_of(row, answers, setup, inference)
    facts.warnings += cautions(row, answers, language, options, setup.weights)
    facts.warnings += [_EMPTY_CONTEXT] * (row.context == ())
    choice = setup.fitted.added_to(choice)
    scores, claim_scores = run_methods(choice, facts) if answers.samples else ({}, {})
    if choice.named and faithful and not answers.samples:
        names = ", ".join(method.name for method in choice.named)
        facts.warn("methods-left-out", f"left out {names}: needs samples")

    if faithful:
        result = _with_context(result, faithful, answers, facts, setup, inference, claim_scores)
    else:
        result = _with_samples(result, answers, facts, setup, inference, claim_scores)
    kind = "prose" if response.kind == "blank" else response.kind
    result = replace(
        result,
        form=answers.form,
        kind="extracted" if setup.extract else cast(Kind, kind),
        language=language,
        risk=round(result.risk or 0.0, _DIGITS),
        risk_any=result.risk_any and round(result.risk_any, _DIGITS),
        final_answer=answers.final_answer if answers.form == "short" else None,
        scores=scores,
        basis=_basis(row, bool(answers.samples)),
        samples_used=len(answers.samples),
        detail=detail(facts) if options.detail and result.claims and scores else None,
        warnings=tuple(facts.warnings),
    )
    return setup.fitted.applied(result, row, setup.weights)


def _with_samples(
    result: Result,
    answers: Answers,
    facts: Facts,
    setup: Setup,
    inference: Inference,
    claim_scores: _ClaimScores,
) -> Result:
    if answers.form == "long" or claim_scores:
        grid = facts.evidence()
        assessed = setup.stages.assess(answers, grid, inference, setup.weights)
        claims = tuple(_claims(answers, grid, assessed, claim_scores))
        risk = sum(claim.risk for claim in claims) / len(claims)
        result = replace(result, claims=claims, risk=risk, risk_any=assessed.risk_any)
    if answers.form == "long":
        return result
    whole = setup.stages.assess_whole(answers, inference, setup.options, setup.weights)
    return replace(
        result,
        risk=whole.risk,
        risk_any=None if setup.options.recipe == 1 else whole.risk,
        groups=whole.groups,
        features={name: round(value, _DIGITS) for name, value in whole.features.items()},
    )


def _against_context(
    answers: Answers, documents: Sequence[str], setup: Setup, inference: Inference
) -> tuple[Answers, ContextAssessment]:
    """Sentences about the documents are no claims, so the samples are not asked about them."""
    response = copy(answers.response)
    found = assess_context(
        response,
        documents,
        answers.question,
        inference,
        setup.options,
        setup.weights,
        setup.indexes(),
    )
    response.claims = found.claims
    places = tuple(range(len(found.claims)))
    return replace(answers, response=response), replace(found, places=places)


def _with_context(
    result: Result,
    faithful: ContextAssessment,
    answers: Answers,
    facts: Facts,
    setup: Setup,
    inference: Inference,
    claim_scores: _ClaimScores,
) -> Result:
    grid = facts.evidence() if answers.samples else None
    if grid and answers.form == "long":
        sampled = setup.stages.assess(answers, grid, inference, setup.weights)
        faithful = combine(sampled, faithful, setup.weights)
    elif grid:
        whole = setup.stages.assess_whole(answers, inference, setup.options, setup.weights)
        faithful = combine(whole, faithful, setup.weights)
        result = replace(result, groups=whole.groups)
    assessed = Assessment(faithful.risks, faithful.risk_any, faithful.findings, faithful.features)
    plain = _claims(answers, grid, assessed, claim_scores)
    claims = tuple(replace(c, sources=s) for c, s in zip(plain, faithful.sources, strict=True))
    share = sum(claim.risk for claim in claims) / len(claims)
    risk = share if answers.form == "long" else faithful.risk_any
    return replace(result, claims=claims, risk=risk, risk_any=faithful.risk_any)


def _basis(row: Row, has_samples: bool) -> Basis:
    return "samples" if not row.context else "both" if has_samples else "context"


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
    answers: Answers, grid: Grid | None, assessed: Assessment, scores: _ClaimScores
) -> Iterator[Claim]:
    for i, claim in enumerate(answers.response.claims):
        own = {name: value for name, values in scores.items() if (value := values[i]) is not None}
        evidence = []
        for j, sample in enumerate(answers.samples):
            verdict, span = cast(Grid, grid).verdict(i, j)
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
