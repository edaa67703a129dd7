"""What each row lacks, and what drawing it would cost."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from samesay._errors import RowError, SetupError
from samesay._files import SourceRow
from samesay._limits import Limits
from samesay._llm.loop import run
from samesay._llm.model import check_number
from samesay._llm.sampler import Sampler, Sampling, as_messages, required_prompt, with_system
from samesay._results import Notice
from samesay._rows import answer_text, response_index
from samesay._store.replies import digest

_ABOUT_THE_RESPONSE = ("correct", "claims", "factuality")
_SNAPSHOT = re.compile(r"-(\d{4}-\d\d-\d\d|\d{8}|\d{4})$|:latest$")
# A rule of thumb for English, and for the chat template round each message.
_BYTES_A_TOKEN, _TOKENS_A_MESSAGE = 4, 4


@dataclass(frozen=True)
class Shortfall:
    """`key` names the row in the store, whatever its place in the file."""

    fields: dict[str, Any]
    positions: Sequence[int]
    response: bool
    has_samples: bool
    key: str
    warnings: Sequence[Notice]


class Shortfalls:
    """Looks at a file's rows, in order. In a table, an empty `response` cell holds no answer."""

    def __init__(self, sampling: Sampling, n: int, limits: Limits, is_table: bool) -> None:
        check_number("-n", n, 1, whole=True)
        try:
            limits.check("samples", n, "-n asks for {} samples")
        except RowError as error:
            raise SetupError(error.message, error.code) from None
        self._n, self._is_table = n, is_table
        self._models = [llm.name.removeprefix("hf:") for llm in sampling.models]
        self._seen: Counter[bytes] = Counter()

    def of(self, row: SourceRow) -> Shortfall:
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
        # With the answers that it holds, so that a draw is never added to a row a second time.
        identity = digest(fields.get("id"), fields["prompt"], response or None, samples)[:12]
        self._seen[identity] += 1
        is_mixed = bool(positions or lacks_response) and bool(response or any(samples))
        return Shortfall(
            fields,
            positions,
            lacks_response,
            held > 0,
            f"{identity.hex()}-{self._seen[identity]}",
            [*self._other_model(fields)] if is_mixed else [],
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


def add_system(rows: Iterable[SourceRow], system: str | None) -> Iterator[SourceRow]:
    for row in rows:
        # A row without a usable prompt is told so later.
        with suppress(RowError):
            if system:
                prompt = with_system(required_prompt(row.fields.get("prompt")), system)
                row.fields = {**row.fields, "prompt": prompt}
        yield row


def estimate(rows: Iterable[SourceRow], sampling: Sampling, shortfalls: Shortfalls) -> str:
    """What a run would ask for, in a few lines. Nothing is sent or written."""
    total: Counter[str] = Counter()
    for row in rows:
        total["rows"] += 1
        with suppress(RowError):
            total.update(run(_cost(sampling, shortfalls.of(row))))
            total["usable"] += 1
    limit = sampling.llm.max_tokens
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


async def _cost(sampling: Sampling, lack: Shortfall) -> Counter[str]:
    prompt = lack.fields["prompt"]
    tokens = sum(
        _TOKENS_A_MESSAGE + math.ceil(_size(message.get("content")) / _BYTES_A_TOKEN)
        for message in as_messages(prompt)
    )
    cost: Counter[str] = Counter()
    for draws, numbers in Sampler(sampling, prompt, lack.key).plan(lack.positions, lack.response):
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
