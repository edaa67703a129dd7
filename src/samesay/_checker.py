"""The entry class."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property
from typing import Any

from samesay._errors import RowError, SamesayError, SetupError
from samesay._evidence import Facts
from samesay._evidence.parts import Parts
from samesay._methods import choose
from samesay._options import Options
from samesay._ordered import map_in_order
from samesay._policy import Policy
from samesay._policy.rounds import Rounds
from samesay._results import Notice, Result
from samesay._rows import Prompt, Row, parse_row
from samesay._scoring.assemble import score_facts
from samesay._scoring.setup import describe


class Checker:
    """Scores an answer against other answers to the same prompt. Threads can share one.

    The options are the flags of `samesay score`, such as `preset="fast"` or `max_samples=5`.
    """

    def __init__(self, **options: Any) -> None:
        self.policy = _policy(options.get("policy"))
        selected = self.policy.checker_options if self.policy else {}
        given = {name: value for name, value in options.items() if value is not None}
        self.options = Options.resolve({**options, **selected, **given})
        self._parts = Parts.open(self.options)
        self._choice = choose(self.options.method, self.options)
        self.limits = self._parts.limits
        self._is_loaded = False
        if self.policy:
            self.policy.check_setup(self.signature)

    @cached_property
    def signature(self) -> str:
        """The models and every other setting that moves a score."""
        return describe(self._parts)

    def load(self) -> None:
        """Fetch and load the models now. Otherwise the first row does."""
        if not self._is_loaded and (models := self._parts.models):
            with ThreadPoolExecutor(len(models)) as pool:
                list(pool.map(lambda model: model.load(), models))
        self._is_loaded = True

    def score(
        self,
        response: str,
        samples: Sequence[str | None],
        *,
        prompt: Prompt | None = None,
        question: str | None = None,
        claims: Sequence[str] | None = None,
        logprobs: Mapping[str, Any] | None = None,
        sample_info: Sequence[Mapping[str, Any] | None] | None = None,
    ) -> Result:
        """Score one answer. Raises `SamesayError` if it cannot be scored."""
        fields = {
            "response": response,
            "samples": samples,
            "prompt": prompt,
            "question": question,
            "claims": claims,
            "logprobs": logprobs,
            "sample_info": sample_info,
        }
        return self._score(fields, None)

    def score_row(self, fields: object, *, cancelled: Callable[[], bool] | None = None) -> Result:
        """Score one row. If it is unusable, the result has `error` set."""
        try:
            return self._score(fields, cancelled)
        except RowError as error:
            return self.failed(Notice(error.code, error.message))
        except MemoryError:
            return self.failed(Notice("out-of-memory", "the row did not fit in memory"))
        except (SamesayError, OSError):
            raise
        except Exception as error:
            # A fault, in samesay or in a part of the user's, must not cost the other rows.
            logging.getLogger("samesay").debug("a row failed", exc_info=True)
            return self.failed(Notice("unexpected", f"{type(error).__name__}: {error}"))

    def score_many(self, rows: Iterable[Any]) -> Iterator[Result]:
        """Score dicts, a DataFrame or a dataset: lazily, in order, one result a row."""
        if isinstance(rows, str | bytes | Mapping):
            raise SetupError("score_many takes rows: a list of dicts, a DataFrame or a dataset")
        if hasattr(rows, "columns") or hasattr(rows, "column_names"):
            from samesay._files import frame_rows

            rows = frame_rows(rows)
        # The user's own models were not promised to be safe to call from several threads.
        if not self._parts.models or self._parts.has_user_objects:
            return map(self.score_row, rows)
        from samesay._models import available_cores

        # One more than the cores, so that they stay busy while a row is in Python.
        workers = (self.options.threads or available_cores()) + 1
        return map_in_order(lambda row, left: self.score_row(row, cancelled=left), rows, workers)

    def failed(self, error: Notice) -> Result:
        """The result of a row that could not be scored."""
        return self._decided(Result(error=error, signature=self.signature), ())

    def ask(
        self,
        prompt: Prompt,
        *,
        llm: Any,
        n: int | None = None,
        temperature: float = 1.0,
        response: str | None = None,
        policy: Any = None,
        **sampling: Any,
    ) -> Result:
        """Draw `n` samples from `llm`, and a response unless one is given, then score.

        `n` is 10, or the number that the policy was calibrated with.
        """
        from samesay._asking import ask

        named = {"n": n, "temperature": temperature, "response": response, "policy": policy}
        return ask(self, prompt, llm=llm, **named, **sampling)

    async def ask_async(
        self,
        prompt: Prompt,
        *,
        llm: Any,
        n: int | None = None,
        temperature: float = 1.0,
        response: str | None = None,
        policy: Any = None,
        **sampling: Any,
    ) -> Result:
        """`ask`, without blocking the event loop."""
        from samesay._asking import ask_async

        named = {"n": n, "temperature": temperature, "response": response, "policy": policy}
        return await ask_async(self, prompt, llm=llm, **named, **sampling)

    def _score(self, fields: object, cancelled: Callable[[], bool] | None) -> Result:
        row = parse_row(_named(fields), self.limits, self.options.max_samples)
        self.load()
        # An adaptive policy's bound covers the rows as its stopping rule sees them, not whole.
        rounds = Rounds(self.policy, len(row.drawn))
        for count in rounds:
            seen = replace(row, drawn=row.drawn[:count])
            if any(row.samples[i] is not None for i in seen.drawn):
                rounds.result = self._result(seen, cancelled)
        return self._decided(rounds.result, row.sample_info)

    def _result(self, row: Row, cancelled: Callable[[], bool] | None) -> Result:
        result = score_facts(Facts(row, self._parts, cancelled), row, self._choice)
        return replace(result, signature=self.signature)

    def _decided(self, result: Result, sample_info: Sequence[Mapping[str, Any]]) -> Result:
        return self.policy.apply(result, sample_info) if self.policy else result


def _named(fields: object) -> object:
    """A dict may use the usual other names, such as `answer`, as a file or a frame may."""
    if not isinstance(fields, Mapping) or ("response" in fields and "samples" in fields):
        return fields
    from samesay._files.columns import apply_sources, find_sources

    named = {name: value for name, value in fields.items() if isinstance(name, str)}
    return apply_sources(named, find_sources(named, {}, in_cells=False))


def _policy(given: Any) -> Policy | None:
    if given is None:
        return None
    return given if isinstance(given, Policy) else Policy.load(given)
