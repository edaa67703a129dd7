"""The file run of `sample`: rows are topped up many at once, and written in order."""

import asyncio
import logging
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from typing import Any

from samesay._errors import RowError, SetupError
from samesay._files import SourceRow
from samesay._llm.loop import submit
from samesay._llm.sampler import Sampler, Sampling, not_sampling
from samesay._ordered import in_order
from samesay._results import Notice, Result
from samesay._runs.progress import Progress
from samesay._runs.shortfall import Shortfalls
from samesay._runs.summary import SYSTEMATIC_ROWS, Outcome, RowCounts, write_outcomes

log = logging.getLogger("samesay")

# Finished rows wait here for a slow one before them, so that it does not hold up the requests.
_WINDOW = 2000
_WRITTEN = (
    *("prompt", "response", "response_info"),
    *("samples", "sample_info", "sample_correct", "logprobs"),
)
_ADVICE = {"no-prompt": "no row has a `prompt`: name its column with --column prompt=NAME"}


def sample_rows(
    rows: Iterable[SourceRow],
    sampling: Sampling,
    planner: Shortfalls,
    write: Callable[[Mapping[str, Any]], None],
    progress: Progress,
) -> int:
    """Write each row with its samples, and return the number that failed."""
    # Few rows at a time, so that a cap or a kill leaves whole rows and not parts of many.
    slots = asyncio.Semaphore(2 * sum(llm.width for llm in sampling.models))
    fatal: list[SetupError] = []
    varied: Counter[bool] = Counter()  # of the rows with three new answers or more

    async def top_up(row: SourceRow) -> Outcome:
        try:
            plan = planner.of(row)
        except RowError as error:
            return _outcome(row, {}, error)
        async with slots:
            if fatal:
                raise fatal[0]
            sampler = Sampler(sampling, plan.fields["prompt"], plan.key)
            try:
                await sampler.draw(plan.positions, plan.response)
            except SetupError as error:
                fatal.append(error)
                raise
        failure = sampler.error or sampler.unusable(plan.response, not plan.has_samples)
        if failure and not sampler.replies:
            return _outcome(row, plan.fields, failure)
        if len(texts := [reply.text for reply in sampler.replies if reply.text]) > 2:
            varied[len(set(texts)) > 1] += 1
        warnings = (*plan.warnings, *sampler.notices())
        return _outcome(row, sampler.fill(plan.fields), failure, warnings)

    counts = RowCounts("sampled")
    with closing(in_order((submit(top_up(row)) for row in rows), _WINDOW)) as futures:
        write_outcomes((future.result() for future in futures), counts, write, progress, _ADVICE)
    is_warned = ("warning", "not-sampling") in counts.notices
    if varied[False] >= SYSTEMATIC_ROWS and not varied[True] and not is_warned:
        evidence = f"gave one answer every time on all {varied[False]:,} prompts"
        log.warning("%s", not_sampling(f"{sampling.llm.name} {evidence}").message)
    for line in counts.lines():
        log.info("%s", line)
    return counts.failed


def _outcome(
    source: SourceRow,
    fields: Mapping[str, Any],
    error: RowError | None,
    warnings: Sequence[Notice] = (),
) -> Outcome:
    row = dict(source.original)
    row |= {name: value for name, value in fields.items() if name not in row or name in _WRITTEN}
    notice = Notice(error.code, error.message) if error else None
    if notice:
        row["samesay"] = Result(error=notice).to_dict()
    elif fields != source.fields:
        # Earlier scores, or an earlier failure, were of other samples.
        row.pop("samesay", None)
    return Outcome(row, source.where, notice, warnings)
