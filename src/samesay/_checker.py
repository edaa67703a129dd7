"""The entry class."""

import logging
import sys
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence, Sized
from contextlib import closing
from dataclasses import replace
from functools import cache, cached_property, partial
from threading import Event, Lock
from typing import TYPE_CHECKING, Any, TypeVar, Unpack

from samesay._context import documents_of
from samesay._errors import RowError, SamesayError, SetupError, check_type, unknown
from samesay._lazy import Functions, import_the_rest
from samesay._methods import choose
from samesay._options import SINCE_RECIPE_2
from samesay._policy import Policy
from samesay._policy.policy import Rounds, as_policy
from samesay._results import Notice, Result, is_rescorable, rescorable
from samesay._rows import Prompt, Row, context_of, is_frame, parse_row
from samesay._scoring.checker_options import CheckerOptions, resolve_options
from samesay._scoring.row_cache import RowCache
from samesay._scoring.setup import Setup
from samesay._workers.backlog import Backlog
from samesay._workers.on_threads import on_threads
from samesay._workers.spreading import Plan, Work, spread

if TYPE_CHECKING:
    from samesay._scoring import best, pipeline
else:
    best = Functions("samesay._scoring.best")
    pipeline = Functions("samesay._scoring.pipeline")

Item = TypeVar("Item")
Output = TypeVar("Output")
_REBUILT = (
    "options",
    "limits",
    "signature",
    "_setup",
    "_choice",
    "_siblings",
    "_is_loaded",
    "_loading",
    "_kept",
)
_SAMPLING_OPTIONS = ("question", "mix", "mix_share")
# A cached row is so quick that one process cannot read and write for more.
_MOST_CACHE_READERS = 3
# One process also runs the Python round the networks, a tenth of a short row's, for all of these.
_MOST_BORROWERS = 8


class Checker:
    """Scores an answer against other answers to the same prompt, its documents, or both.

    The options are the flags of `samesay score`, such as `preset="fast"` or `max_samples=5`.
    Threads can share a checker. It pickles as its options, and loads its models again when used.

    Attributes:
        policy: The `Policy` that decides on each result, or None.
    """

    def __init__(self, **options: Unpack[CheckerOptions]) -> None:
        self.policy = as_policy(options.get("policy"))
        self._given: dict[str, Any] = {**options, "policy": self.policy}
        self._siblings: dict[int, Checker] = {}
        self.options = resolve_options(options, self.policy)
        self._setup = Setup.open(self.options)
        self._choice = choose(self.options.method, self.options)
        self.limits = self._setup.limits
        self._is_loaded, self._loading = False, Lock()
        if self.policy:
            self.policy.check_setup(self.signature)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in _REBUILT}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Checker.__init__(self, **state["_given"])
        vars(self).update(state)

    @cached_property
    def signature(self) -> str:
        """The recipe as text: the models and every other setting that moves a score."""
        return self._setup.signature()

    def load(self) -> None:
        """Fetch and load the models now. Otherwise the first row that is not cached does."""
        if not self._is_loaded:
            # Loading imports and parses Python, which two threads cannot safely do at once in 3.11.
            with self._loading:
                import_the_rest()
                for model in self._setup.models:
                    model.load()
        self._is_loaded = True

    def score(
        self,
        response: str,
        samples: Sequence[str | None] | None = None,
        *,
        prompt: Prompt | None = None,
        question: str | None = None,
        claims: Sequence[str] | None = None,
        logprobs: Mapping[str, Any] | None = None,
        sample_info: Sequence[Mapping[str, Any] | None] | None = None,
        context: Any = None,
    ) -> Result:
        """Score one answer. Raises `SamesayError` if it cannot be scored.

        `context` is a text, or a list of texts, document objects or JSON records.
        """
        fields = _fields(
            response, samples, prompt, question, claims, logprobs, sample_info, context
        )
        return self._score(fields, None)

    async def score_async(
        self,
        response: str,
        samples: Sequence[str | None] | None = None,
        *,
        prompt: Prompt | None = None,
        question: str | None = None,
        claims: Sequence[str] | None = None,
        logprobs: Mapping[str, Any] | None = None,
        sample_info: Sequence[Mapping[str, Any] | None] | None = None,
        context: Any = None,
    ) -> Result:
        """`score`, without blocking the event loop. Cancelling it stops the work."""
        from samesay._llm.loop import in_thread

        fields = _fields(
            response, samples, prompt, question, claims, logprobs, sample_info, context
        )
        abandoned = Event()
        try:
            return await in_thread(self._score, fields, abandoned.is_set)
        finally:
            abandoned.set()

    def score_row(self, fields: object, *, cancelled: Callable[[], bool] | None = None) -> Result:
        """Score one row. If it is unusable, the result has `error` set."""
        check_type("cancelled", cancelled, Callable | None, "a function")
        return self._or_failed(lambda: self._score(fields, cancelled))

    def score_many(self, rows: Iterable[Any]) -> Iterator[Result]:
        """Score dicts, a DataFrame or a dataset: lazily, in order, one result a row."""
        # A torch dataset, for one, can be iterated by its `__getitem__` alone.
        is_iterable = is_frame(rows) or isinstance(rows, Iterable) or hasattr(rows, "__getitem__")
        if isinstance(rows, str | bytes | Mapping) or not is_iterable:
            raise SetupError("score_many takes rows: a list of dicts, a DataFrame or a dataset")
        is_at_hand = is_frame(rows) or isinstance(rows, Sized)
        if is_frame(rows):
            from samesay._files import frame_rows

            rows = frame_rows(rows)
        done = work_through(self, Work(_score_row), iter(rows), is_at_hand=is_at_hand)
        return self._results(done)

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
        context: Any = None,
        **sampling: Any,
    ) -> Result:
        """Draw `n` samples from `llm`, and a response unless one is given, then score.

        `n` is 10, or the number that the policy was calibrated with. With a context it may
        be 0. The prompt is sent as it is: `context` says which documents it gives the model.
        """
        from samesay._llm.loop import run

        named = {"n": n, "temperature": temperature, "response": response, "policy": policy}
        return run(ask_row(self, prompt, llm=llm, context=context, **named, **sampling))[1]

    async def ask_async(
        self,
        prompt: Prompt,
        *,
        llm: Any,
        n: int | None = None,
        temperature: float = 1.0,
        response: str | None = None,
        policy: Any = None,
        context: Any = None,
        **sampling: Any,
    ) -> Result:
        """`ask`, without blocking the event loop."""
        named = {"n": n, "temperature": temperature, "response": response, "policy": policy}
        return (await ask_row(self, prompt, llm=llm, context=context, **named, **sampling))[1]

    def _results(self, done: Generator[tuple[Any, Result], None, None]) -> Iterator[Result]:
        with closing(done):
            for fields, result in done:
                # A worker's result has lost this on its way.
                if not (result.error or self.policy or is_rescorable(result)):
                    rescorable(result, cache(partial(self._under, self._row(_named(fields)))))
                yield result

    def _or_failed(self, score: Callable[[], Result]) -> Result:
        try:
            return score()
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

    def _score(self, fields: object, cancelled: Callable[[], bool] | None) -> Result:
        row = self._row(_named(fields))
        # An adaptive policy's bound covers the rows as its stopping rule sees them, not whole.
        rounds = Rounds(self.policy, len(row.drawn))
        for count in rounds:
            seen = replace(row, drawn=row.drawn[:count])
            if seen.has_samples or count == len(row.drawn):
                rounds.result = self._result(seen, cancelled)
        return self._decided(rounds.result, row.sample_info)

    def _row(self, fields: object) -> Row:
        options = self.options
        return parse_row(
            fields,
            self.limits,
            options.max_samples,
            recipe=options.recipe,
            context_from=options.context_from,
        )

    def _result(self, row: Row, cancelled: Callable[[], bool] | None) -> Result:
        # Before scoring, which may change the data of a user's function, and so its hash.
        signature = self.signature
        result = self._kept.result(row, partial(self._scored, row, cancelled))
        return rescorable(replace(result, signature=signature), cache(partial(self._under, row)))

    @cached_property
    def _kept(self) -> RowCache:
        return RowCache(self._setup, self._choice)

    def _scored(self, row: Row, cancelled: Callable[[], bool] | None) -> Result:
        self.load()
        score = best.score if self.options.best else pipeline.score
        return score(row, self._setup, self._choice, cancelled)

    def _under(self, row: Row, recipe: int) -> Result:
        checker = under_recipe(self, recipe)
        if checker.options.recipe > 1:
            return checker._result(row, None)
        if not row.has_samples:
            return checker.failed(Notice("no-samples", "recipe 1 needs samples, and has none"))
        return checker._result(replace(row, context=None), None)

    def _decided(self, result: Result, sample_info: Sequence[Mapping[str, Any]]) -> Result:
        return self.policy.apply(result, sample_info) if self.policy else result


class _CacheReader(Checker):
    """A worker's. It leaves a row that needs the models to the one process that loads them."""

    def load(self) -> None:
        if self._setup.models:
            raise SetupError("the row is not in the cache")


def _borrower(options: dict[str, Any], policy: Policy | None, signature: str) -> Checker:
    """A worker's, which has the one process that holds the networks run them."""
    from samesay._scoring.borrowing import borrowing

    checker = rebuilt(options, policy, signature)
    checker._setup = borrowing(checker._setup)
    checker.load()
    return checker


def work_through(
    checker: Checker, work: Work[Item, Output], items: Iterable[Item], *, is_at_hand: bool
) -> Generator[tuple[Item, Output], None, None]:
    """In order: over processes while it is all Python, over threads once the models run, and over
    processes again if Python still holds the other cores up.

    Only items that are at hand, as in a list or a file, go to workers. With others, a finished
    result could be held up by the wait for the next item.
    """
    rest, models = Backlog(iter(items), work.size), checker._setup.models
    may_spread = is_at_hand and is_self_contained(checker)
    # Even to read the cache, a worker would import torch to find the same device.
    if may_spread and not (models and "torch" in sys.modules):
        plan = Plan(
            start=lambda: (rebuilt, (*blueprint(checker), _CacheReader)),
            cores=lambda: min(cores_of(checker), _MOST_CACHE_READERS if models else sys.maxsize),
            is_over=lambda: bool(models) and checker._is_loaded,
        )
        yield from spread(work, checker, rest, plan)
    # Only if any are left, since counting the cores takes a slow import.
    if not rest.has_more():
        return
    cores = cores_of(checker)
    workers = min(cores, _MOST_BORROWERS) if may_spread and "torch" not in sys.modules else 0
    # The user's own models were not promised to be safe to call from several threads.
    has_threads = models and not checker._setup.has_user_objects
    # One more than the cores, so that they stay busy while a row is in Python.
    yield from on_threads(work, checker, rest, cores + 1 if has_threads else 1, workers)
    if rest.has_more():
        from samesay._scoring.borrowing import lend

        answer = partial(lend, checker._setup, workers)
        plan = Plan(lambda: (_borrower, blueprint(checker)), lambda: workers, answer=answer)
        yield from spread(work, checker, rest, plan)


def cores_of(checker: Checker) -> int:
    from samesay._models import available_cores

    return checker.options.threads or available_cores()


def _score_row(checker: Checker, cancelled: Callable[[], bool], fields: object) -> Result:
    return checker.score_row(fields, cancelled=cancelled)


async def ask_row(
    checker: Checker,
    prompt: Prompt,
    *,
    n: int | None,
    policy: object = None,
    context: object = None,
    **sampling: Any,
) -> tuple[dict[str, Any], Result]:
    """The row that `ask` draws, and its result. Raises if it cannot be scored."""
    from samesay._asking import sample_and_score, sample_budget
    from samesay._llm.loop import in_thread

    for name in sampling.keys() - {"llm", "temperature", "response", *_SAMPLING_OPTIONS}:
        raise unknown("option", name, _SAMPLING_OPTIONS)
    # Whatever can fail without the model does so before anything is paid for.
    checker, policy = await in_thread(_prepared, checker, policy)
    documents = None
    if checker.options.recipe > 1:
        asked = {"prompt": prompt, "context": context}
        documents = context_of(asked, checker.options.context_from)
        size = sum(map(len, documents or ()))
        checker.limits.check("context", size, "`context` has {} characters")
    n = sample_budget(checker.options, checker.limits, policy, n, has_context=bool(documents))
    if documents is not None and context is not None:
        sampling["context"] = list(documents_of(context))
    abandoned = Event()
    score = partial(in_thread, partial(score_round, checker, policy, cancelled=abandoned.is_set))
    try:
        row, result = await sample_and_score(prompt, n=n, policy=policy, score=score, **sampling)
    finally:
        abandoned.set()
    if result.error:
        raise RowError(result.error.message, result.error.code)
    return row, result


def score_round(
    checker: Checker,
    policy: Policy | None,
    fields: object,
    is_best: bool,
    *,
    cancelled: Callable[[], bool],
) -> Result:
    """`score_row` on all the samples so far, for a caller that draws the policy's rounds itself.

    If the response `is_best`, it has been chosen and decided on already, and is only scored.
    """

    def score() -> Result:
        row = checker._row(fields)
        if is_best:
            return pipeline.score(row, checker._setup, checker._choice, cancelled)
        result = checker._result(row, cancelled)
        return policy.apply(result, row.sample_info) if policy else result

    return checker._or_failed(score)


def _prepared(checker: Checker, given: object) -> tuple[Checker, Policy | None]:
    """A call's own policy replaces the checker's, and may select another recipe."""
    if policy := as_policy(given):
        checker = under_recipe(checker, policy.setup.recipe.number)
        policy.check_setup(checker.signature)
    checker.load()
    return checker, policy or checker.policy


def given_options(checker: Checker) -> dict[str, Any]:
    """The options from which another process can build the same checker."""
    return dict(checker._given)


def is_self_contained(checker: Checker) -> bool:
    """Whether it runs only samesay's own code, and calls no LLM."""
    return type(checker) is Checker and checker._setup.is_self_contained(checker._choice)


def blueprint(checker: Checker) -> tuple[dict[str, Any], Policy | None, str]:
    """The arguments of `rebuilt`. They hold the weights and the policy, whose files may change."""
    options = given_options(checker)
    if options.get("weights") and checker._setup.weights.file:
        options["weights"] = checker._setup.weights.file
    return options, checker.policy, checker.signature


def rebuilt(
    options: dict[str, Any], policy: Policy | None, signature: str, kind: type[Checker] = Checker
) -> Checker:
    """A worker's checker, which must follow the same recipe as the one that it stands in for."""
    checker = kind(**options)
    checker.policy = policy
    if checker.signature != signature:
        raise SetupError(
            "samesay or a model's files have changed since this process started", "bad-option"
        )
    return checker


def varied(checker: Checker, **changes: Any) -> Checker:
    """A checker that shares this one's models. The `changes` must not bear on which they are."""
    twin = object.__new__(type(checker))
    vars(twin).update({k: v for k, v in vars(checker).items() if k not in ("signature", "_kept")})
    twin._given, twin._siblings = {**checker._given, **changes}, {}
    twin.options = replace(checker.options, **changes)
    twin._setup = replace(checker._setup, options=twin.options)
    return twin


def under_recipe(checker: Checker, recipe: int) -> Checker:
    """The same options under another recipe, unless they themselves chose one.

    This is how a policy or a run of an earlier release selects its recipe.
    """
    given = checker._given
    is_chosen = any(given.get(name) is not None for name in ("recipe", "policy", "weights"))
    is_chosen = is_chosen or any(given.get(name) for name in SINCE_RECIPE_2)
    if is_chosen or recipe == checker.options.recipe:
        return checker
    if recipe not in checker._siblings:
        options: dict[str, Any] = {**given, "recipe": recipe}
        checker._siblings[recipe] = Checker(**options)
    return checker._siblings[recipe]


def _fields(*values: object) -> dict[str, object]:
    """The row that the arguments of `score` make."""
    names = ("response", "samples", "prompt", "question", "claims", "logprobs", "sample_info")
    *usual, context = values
    return dict(zip(names, usual, strict=True)) | ({} if context is None else {"context": context})


def _named(fields: object) -> object:
    """A dict may use the usual other names, such as `answer`, as a file or a frame may."""
    if not isinstance(fields, Mapping):
        return fields
    from samesay._files.columns import with_usual_names

    return with_usual_names(fields)
