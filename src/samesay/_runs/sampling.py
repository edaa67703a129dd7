"""The file run of `sample`: what each row lacks, what that would cost, and drawing it."""

import asyncio
import json
import logging
import math
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, wait
from contextlib import closing, suppress
from copy import copy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from samesay._asking import context_notices
from samesay._context import may_be_context
from samesay._errors import RowError, SetupError, check_number
from samesay._files import SourceRow, is_earlier_output
from samesay._files.records import size_of
from samesay._limits import Limits
from samesay._llm.loop import run, submit
from samesay._llm.sampler import (
    Sampler,
    Sampling,
    as_messages,
    not_sampling,
    required_prompt,
    with_system,
)
from samesay._ordered import in_order
from samesay._results import Notice, Result
from samesay._rows import answer_text, response_index
from samesay._runs.progress import Progress
from samesay._runs.summary import SYSTEMATIC_ROWS, Outcome, RowCounts, write_outcomes
from samesay._store.replies import digest

log = logging.getLogger("samesay")

# Finished rows wait here for a slow one before them, so that it does not hold up the requests.
_WINDOW, _WINDOW_BYTES = 2000, 32 << 20
_WRITTEN = (
    *("prompt", "response", "response_info"),
    *("samples", "sample_info", "sample_correct", "logprobs"),
)
_ADVICE = {"no-prompt": "no row has a `prompt`: name its column with --column prompt=NAME"}
_ABOUT_THE_RESPONSE = ("correct", "claims", "factuality")
_SNAPSHOT = re.compile(r"-(\d{4}-\d\d-\d\d|\d{8}|\d{4})$|:latest$")
# A rule of thumb for English, and for the chat template round each message.
_BYTES_A_TOKEN, _TOKENS_A_MESSAGE = 4, 4


@dataclass(frozen=True)
class TopUp:
    """What to draw for one row."""

    fields: dict[str, Any]
    positions: Sequence[int]  # in `samples`
    needs_response: bool
    has_samples: bool
    key: str  # names the row in the store, whatever its place in the file
    warnings: Sequence[Notice]


class TopUpPlanner:
    """Must see the rows in order. In a table, an empty `response` cell counts as no answer."""

    def __init__(self, sampling: Sampling, n: int, limits: Limits, is_table: bool) -> None:
        check_number("-n", n, 1, whole=True)
        try:
            limits.check("samples", n, "-n asks for {} samples")
        except RowError as error:
            raise SetupError(error.message, error.code) from None
        self.sampling, self._n, self._is_table = sampling, n, is_table
        self._models = [llm.name.removeprefix("hf:") for llm in sampling.models]
        self._seen: Counter[bytes] = Counter()

    def twin(self) -> "TopUpPlanner":
        """One for another pass over the rows, whose use of the store counts in no usage."""
        twin, sampling = copy(self), self.sampling
        twin.sampling = replace(sampling, llm=copy(sampling.llm), mix=copy(sampling.mix))
        twin._seen = Counter()
        return twin

    def plan(self, row: SourceRow) -> TopUp:
        if row.error:
            raise RowError(row.error.message, row.error.code)
        fields = {**row.fields, "prompt": required_prompt(row.fields.get("prompt"))}
        samples = _samples(fields)
        response = answer_text(fields.get("response"), "response")
        # A sample that labels or claims describe must go on serving as the response.
        is_described = any(fields.get(name) is not None for name in _ABOUT_THE_RESPONSE)
        index = response_index(fields) if is_described else None
        first = 0 if index is None else index + 1
        lacks_response = index is None and (response is None or (self._is_table and not response))

        held = sum(sample is not None for sample in samples[first:])
        missing = max(0, self._n - held)
        gaps = [i for i, sample in enumerate(samples) if sample is None and i >= first]
        positions = [*gaps, *range(len(samples), len(samples) + missing)][:missing]
        if (positions or lacks_response) and fields.get("partial_prompt") is True:
            raise RowError(
                "the log holds only a part of the prompt, so new samples would answer another "
                "question",
                "partial-prompt",
            )
        # The row's answers are in its key, so that it never gets a stored draw that it holds.
        identity = digest(fields.get("id"), fields["prompt"], response or None, samples)[:12]
        self._seen[identity] += 1
        is_mixed = bool(positions or lacks_response) and bool(response or any(samples))
        warnings = [*self._other_model(fields)] if is_mixed else []
        if (positions or lacks_response) and may_be_context(fields.get("context")):
            warnings += context_notices(fields["prompt"], fields.get("context"))
        return TopUp(
            fields,
            positions,
            lacks_response,
            held > 0,
            f"{identity.hex()}-{self._seen[identity]}",
            warnings,
        )

    def _other_model(self, fields: Mapping[str, Any]) -> Iterator[Notice]:
        records = [fields, fields.get("response_info"), *(fields.get("sample_info") or ())]
        named = (record.get("model") for record in records if isinstance(record, Mapping))
        for name in named:
            if isinstance(name, str) and name and not any(_is_same(name, m) for m in self._models):
                yield Notice(
                    "other-model",
                    f"the row names the model {name}, but the new samples are from "
                    f"{' and '.join(self._models)}: two models can disagree where one is sure",
                )
                return


def sample_rows(
    rows: Iterable[SourceRow],
    planner: TopUpPlanner,
    write: Callable[[Mapping[str, Any]], None],
    progress: Progress,
) -> int:
    """Write each row with its samples, and return the number that failed."""
    sampling = planner.sampling
    # Few rows at a time, so that a cap or a kill leaves whole rows and not parts of many.
    slots = asyncio.Semaphore(2 * sum(llm.width for llm in sampling.models))
    fatal: list[SetupError] = []
    varied: Counter[bool] = Counter()  # of the rows with three new answers or more

    async def top_up(row: SourceRow) -> Outcome:
        try:
            plan = planner.plan(row)
        except RowError as error:
            return _outcome(row, {}, error)
        async with slots:
            if fatal:
                raise fatal[0]
            sampler = _sampler(sampling, plan)
            try:
                await sampler.draw(plan.positions, plan.needs_response)
            except SetupError as error:
                fatal.append(error)
                raise
        failure = sampler.error or sampler.unusable(plan.needs_response, not plan.has_samples)
        if failure and not sampler.replies:
            return _outcome(row, plan.fields, failure)
        if len(texts := [r.text for r in sampler.replies if r.text and not r.tool_calls]) > 2:
            varied[len(set(texts)) > 1] += 1
        warnings = (*plan.warnings, *sampler.notices())
        return _outcome(row, sampler.fill(plan.fields), failure, warnings)

    def started() -> Iterator[Future[Outcome]]:
        ahead: deque[tuple[Future[Outcome], int]] = deque()
        held = 0
        for row in rows:
            ahead.append((submit(top_up(row)), size_of(row.original)))
            held += ahead[-1][1]
            yield ahead[-1][0]
            while ahead and (held > _WINDOW_BYTES or ahead[0][0].done()):
                oldest, size = ahead.popleft()
                wait([oldest])
                held -= size

    counts = RowCounts("sampled")
    with closing(in_order(started(), _WINDOW)) as futures:
        write_outcomes((future.result() for future in futures), counts, write, progress, _ADVICE)
    is_warned = ("warning", "not-sampling") in counts.notices
    if varied[False] >= SYSTEMATIC_ROWS and not varied[True] and not is_warned:
        evidence = f"gave one answer every time on all {varied[False]:,} prompts"
        log.warning("%s", not_sampling(f"{sampling.llm.name} {evidence}").message)
    for line in counts.lines():
        log.info("%s", line)
    return counts.failed


def is_rerun(
    output: str | None,
    inputs: Sequence[str],
    rows: Callable[[], Iterable[SourceRow]],
    planner: TopUpPlanner,
) -> bool:
    """Whether the run would write again, from the input and the store, all that `output` holds."""
    if output is None or not Path(output).exists() or not planner.sampling.llm.store:
        return False
    twin = planner.twin()
    return is_earlier_output(output, inputs, lambda: (run(_recalled(row, twin)) for row in rows()))


async def _recalled(row: SourceRow, planner: TopUpPlanner) -> SourceRow:
    """The row as a run would write it if every new request failed."""
    try:
        plan = planner.plan(row)
    except RowError:
        return row
    sampler = _sampler(planner.sampling, plan)
    for draws, numbers in sampler.plan(plan.positions, plan.needs_response):
        await draws.recall(numbers)
    return replace(row, original=dict(_outcome(row, sampler.fill(plan.fields), None).row))


def _sampler(sampling: Sampling, plan: TopUp) -> Sampler:
    return Sampler(sampling, plan.fields["prompt"], plan.key, plan.fields)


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


def add_system(rows: Iterable[SourceRow], system: str | None) -> Iterator[SourceRow]:
    for row in rows:
        # The planner reports a row that has no usable prompt.
        with suppress(RowError):
            if system:
                prompt = with_system(required_prompt(row.fields.get("prompt")), system)
                row.fields = {**row.fields, "prompt": prompt}
        yield row


def estimate(rows: Iterable[SourceRow], planner: TopUpPlanner) -> str:
    """What a run would ask for, in a few lines. Nothing is sent or written."""
    total: Counter[str] = Counter()
    for row in rows:
        total["rows"] += 1
        with suppress(RowError):
            total.update(run(_cost(planner.sampling, planner.plan(row))))
            total["usable"] += 1
    limit = planner.sampling.llm.max_tokens
    written = f"at most {total['replies'] * limit:,}" if limit else "unbounded without --max-tokens"
    singly = total["requests"] < total["replies"]
    lines = [
        f"rows: {total['rows']:,} ({total['rows'] - total['usable']:,} unusable)",
        f"replies to draw: {total['replies']:,} ({total['stored']:,} more are stored)",
        f"requests: {total['requests']:,}"
        + f", or {total['replies']:,} if the server gives one choice at a time" * singly,
        f"prompt tokens: about {total['tokens']:,}" + f", or {total['tokens singly']:,}" * singly,
        f"completion tokens: {written if total['replies'] else 0}",
    ]
    return "\n".join(lines)


async def _cost(sampling: Sampling, plan: TopUp) -> Counter[str]:
    prompt = plan.fields["prompt"]
    tokens = sum(
        _TOKENS_A_MESSAGE + math.ceil(_size(message.get("content")) / _BYTES_A_TOKEN)
        for message in as_messages(prompt)
    )
    cost: Counter[str] = Counter()
    sampler = _sampler(sampling, plan)
    for draws, numbers in sampler.plan(plan.positions, plan.needs_response):
        missing = await draws.recall(numbers)
        requests = len(draws.batches(missing))
        cost.update(replies=len(missing), stored=len(numbers) - len(missing), requests=requests)
        cost.update({"tokens": tokens * requests, "tokens singly": tokens * len(missing)})
    return cost


def _size(content: object) -> int:
    text = content if isinstance(content, str) else json.dumps(content, default=str)
    return len(text.encode(errors="replace"))


def _samples(fields: Mapping[str, Any]) -> list[str | None]:
    """The row's samples, once the lists that must stay parallel to them are checked."""
    logprobs = fields.get("logprobs") or {}
    if not isinstance(logprobs, Mapping):
        raise RowError("`logprobs` must be an object with `response` and `samples`")
    lists = {name: fields.get(name) for name in ("samples", "sample_info", "sample_correct")}
    for name, value in {**lists, "logprobs.samples": logprobs.get("samples")}.items():
        if value is not None and not isinstance(value, list):
            raise RowError(f"`{name}` must be a list")
        if value and len(value) != (count := len(lists["samples"] or ())):
            raise RowError(f"`{name}` has {len(value)} entries for {count} samples")
    return [answer_text(value, f"samples[{i}]") for i, value in enumerate(lists["samples"] or ())]


def _is_same(logged: str, asked: str) -> bool:
    """A log names the dated snapshot that served a model's plain name."""
    logged, asked = logged.removeprefix("hf:").casefold(), asked.casefold()
    return logged in (asked, _SNAPSHOT.sub("", asked)) or _SNAPSHOT.sub("", logged) == asked
