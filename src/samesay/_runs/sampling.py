"""The file run of `sample`: rows are topped up many at once, and written in order."""

import asyncio
import logging
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from samesay._errors import RowError, SetupError
from samesay._files import SourceRow
from samesay._llm.loop import submit
from samesay._llm.sampler import Sampler, Sampling, not_sampling
from samesay._results import Notice, Result
from samesay._runs.progress import Progress
from samesay._runs.shortfall import Shortfall, Shortfalls

log = logging.getLogger("samesay")

# Finished rows wait here for a slow one before them, so that it does not hold up the requests.
_WINDOW = 2000
_ERRORS_SHOWN = 10
# This many rows alike from the start mean that the call is at fault, not the rows.
_A_PATTERN = 20
_WRITTEN = ("prompt", "response", "samples", "sample_info", "sample_correct", "logprobs")


@dataclass(frozen=True)
class _Outcome:
    row: dict[str, Any]
    where: str
    error: Notice | None = None
    warnings: tuple[Notice, ...] = ()
    varied: bool | None = None  # None where fewer than three answers were drawn


def sample_rows(
    rows: Iterable[SourceRow],
    sampling: Sampling,
    shortfalls: Shortfalls,
    write: Callable[[Mapping[str, Any]], None],
    progress: Progress,
) -> int:
    """Write each row with its samples, and return the number that failed."""
    tally = _Tally()
    with progress, closing(_Run(sampling, shortfalls)) as run:
        for outcome in run.outcomes(rows):
            tally.add(outcome)
            write(outcome.row)
            progress.advance(was_work=outcome.error is None)
    tally.finish(sampling)
    return tally.errors.total()


class _Run:
    def __init__(self, sampling: Sampling, shortfalls: Shortfalls) -> None:
        self._sampling, self._shortfalls = sampling, shortfalls
        # Few rows at a time, so that a cap or a kill leaves whole rows and not parts of many.
        self._active = asyncio.Semaphore(2 * sum(llm.width for llm in sampling.models))
        self._pending: deque[Future[_Outcome]] = deque()
        self._stopped: Future[_Outcome] = Future()

    def outcomes(self, rows: Iterable[SourceRow]) -> Iterator[_Outcome]:
        for row in rows:
            self._pending.append(self._start(row))
            while self._pending and (self._pending[0].done() or len(self._pending) >= _WINDOW):
                yield self._next()
        while self._pending:
            yield self._next()

    def close(self) -> None:
        # The last first, so that no waiting row is started by the end of one before it.
        for future in reversed(self._pending):
            future.cancel()

    def _next(self) -> _Outcome:
        wait([self._pending[0], self._stopped], return_when=FIRST_COMPLETED)
        return (self._stopped if self._stopped.done() else self._pending.popleft()).result()

    def _start(self, row: SourceRow) -> Future[_Outcome]:
        try:
            return submit(self._top_up(row, self._shortfalls.of(row)))
        except RowError as error:
            failed: Future[_Outcome] = Future()
            failed.set_result(_outcome(row, {}, error))
            return failed

    async def _top_up(self, row: SourceRow, lack: Shortfall) -> _Outcome:
        async with self._active:
            if self._stopped.done():
                return self._stopped.result()
            sampler = Sampler(self._sampling, lack.fields["prompt"], lack.key)
            try:
                await sampler.draw(lack.positions, lack.response)
            except SetupError as error:
                if not self._stopped.done():
                    self._stopped.set_exception(error)
                raise
        failure = sampler.error or sampler.unusable(lack.response, not lack.has_samples)
        if failure and not sampler.replies:
            return _outcome(row, lack.fields, failure)
        texts = [reply.text for reply in sampler.replies if reply.text]
        return _outcome(
            row,
            sampler.fill(lack.fields),
            failure,
            warnings=(*lack.warnings, *sampler.notices()),
            varied=len(set(texts)) > 1 if len(texts) > 2 else None,
        )


def _outcome(
    source: SourceRow, fields: Mapping[str, Any], error: RowError | None, **more: Any
) -> _Outcome:
    row = dict(source.original)
    for name, value in fields.items():
        if name not in row or name in (*_WRITTEN, "response_info"):
            row[name] = value
    notice = Notice(error.code, error.message) if error else None
    if notice:
        row["samesay"] = Result(error=notice).to_dict()
    elif fields != source.fields:
        # Earlier scores, or an earlier failure, were of other samples.
        row.pop("samesay", None)
    return _Outcome(row, source.where, notice, **more)


class _Tally:
    """Tells the user of errors, warnings and progress, each without repeating itself."""

    def __init__(self) -> None:
        self.rows = 0
        self.errors: Counter[str] = Counter()
        self._warnings: Counter[str] = Counter()
        self._varied: Counter[bool | None] = Counter()

    def add(self, outcome: _Outcome) -> None:
        self.rows += 1
        self._varied[outcome.varied] += 1
        for notice in outcome.warnings:
            if notice.code not in self._warnings:
                log.warning("%s: %s", outcome.where, notice.message)
        self._warnings.update({notice.code for notice in outcome.warnings})
        if outcome.error:
            self._add_error(outcome.where, outcome.error)

    def finish(self, sampling: Sampling) -> None:
        if self.errors["no-prompt"] == self.rows:
            cause = "no row has a `prompt`: name its column with --column prompt=NAME"
            raise SetupError(cause if self.rows else "the input has no rows", "no-prompt")
        same = self._varied[False]
        if same >= _A_PATTERN and not self._varied[True] and "not-sampling" not in self._warnings:
            evidence = f"{sampling.llm.name} gave one answer every time on all {same:,} prompts"
            log.warning("%s", not_sampling(evidence).message)
        parts = [f"{self.rows - self.errors.total():,} of {self.rows:,} rows sampled"]
        for title, counts in (("failed", self.errors), ("warnings", self._warnings)):
            if counts:
                parts.append(f"{title}: " + ", ".join(f"{n:,} {c}" for c, n in counts.items()))
        log.info("%s", "; ".join(parts))

    def _add_error(self, where: str, error: Notice) -> None:
        self.errors[error.code] += 1
        is_repeated_cap = error.code == "request-cap" and self.errors[error.code] > 1
        if self.errors.total() <= _ERRORS_SHOWN and not is_repeated_cap:
            log.warning("%s failed: %s", where, error.message)
        if error.code.startswith("llm-") and self.errors[error.code] == self.rows == _A_PATTERN:
            raise SetupError(f"the first {self.rows} rows all failed: {error.message}", error.code)
