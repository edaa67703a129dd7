"""A language model and the settings with which it is called."""

import json
import logging
import math
import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field, fields, replace
from typing import Any

from samesay._errors import SetupError
from samesay._llm.channel import Budget, Channel, Learned, Usage
from samesay._llm.endpoint import Endpoint
from samesay._llm.function import Function
from samesay._llm.habits import LIMIT_NAMES, Habits
from samesay._llm.local import BATCH, Local
from samesay._llm.replies import Backend
from samesay._store.replies import ReplyStore

log = logging.getLogger("samesay")

RESERVED_FIELDS = ("model", "messages", "n", "stream")
_WIDTH = 8
_opening = threading.Lock()


@dataclass(frozen=True, eq=False)
class LLM:
    """A model to sample from or to ask for verdicts. Safe to share between threads and loops.

    `model` is a name on an OpenAI-compatible server, `hf:NAME` for a transformers model run in
    this process, or a function (sync or async) from chat messages to text. `base_url` and
    `api_key` default to OPENAI_BASE_URL and OPENAI_API_KEY. `extra_body` is sent with every
    request. With `store`, replies are kept on disk and never paid for twice.
    """

    model: str | Callable[..., Any]
    base_url: str | None = field(default=None, repr=False)
    _: KW_ONLY
    api_key: str | None = field(default=None, repr=False)
    max_tokens: int | None = None
    top_p: float = 1.0
    seed: int | None = None
    logprobs: bool = False
    extra_body: Mapping[str, Any] | None = field(default=None, repr=False)
    concurrency: int | None = None
    timeout: float = 300.0
    retries: int = 4
    requests_per_minute: float | None = None
    max_requests: int | None = None
    store: bool = False

    def __post_init__(self) -> None:
        named = isinstance(self.model, str) and self.model.removeprefix("hf:").strip()
        if not named and not callable(self.model):
            raise SetupError(
                f"the model must be a name or a function, not {self.model!r}", "bad-option"
            )
        for name, low in (("max_tokens", 1), ("concurrency", 1), ("seed", 0), ("max_requests", 0)):
            if getattr(self, name) is not None:
                check_number(name, getattr(self, name), low, whole=True)
        if self.store and self.name == "<lambda>":
            raise SetupError("replies are stored under a function's name, and a lambda has none")
        check_number("retries", self.retries, 0, whole=True)
        check_number("top_p", self.top_p, 0.001, 1)
        check_number("timeout", self.timeout, 0.001)
        if self.requests_per_minute is not None:
            check_number("requests_per_minute", self.requests_per_minute, 0.001)
        _check_extra_body({} if self.extra_body is None else self.extra_body)

    @property
    def name(self) -> str:
        return self.model if isinstance(self.model, str) else Function(self.model).name

    @property
    def usage(self) -> Usage:
        """The requests made and the tokens used so far."""
        return self._channel.usage

    @property
    def width(self) -> int:
        """How many requests run at once."""
        return self._channel.width

    def load(self) -> None:
        """Fetch and load an `hf:` model now. Otherwise the first request does."""
        if isinstance(backend := self._channel.backend, Local):
            backend.load()

    @property
    def _channel(self) -> Channel:
        with _opening:
            if "channel" not in self.__dict__:
                self._connect(self._backend())
        channel: Channel = self.__dict__["channel"]
        return channel

    @property
    def _replies(self) -> ReplyStore | None:
        with _opening:
            if self.store and "replies" not in self.__dict__:
                self.__dict__["replies"] = ReplyStore()
        return self.__dict__.get("replies")

    def _backend(self) -> Backend:
        if not isinstance(self.model, str):
            return Function(self.model)
        if self.model.startswith("hf:"):
            return Local(self.model.removeprefix("hf:"))
        return Endpoint(self.base_url, self.api_key)

    def _connect(self, backend: Backend, learned: Learned | None = None) -> None:
        habits, width = Habits(), _WIDTH
        if isinstance(backend, Function):
            # It is given no parameters, and a plain function may not be safe to call from threads.
            habits = Habits(
                1, frozenset({"temperature", "top_p", "seed", "logprobs", *LIMIT_NAMES})
            )
            width = _WIDTH if backend.is_async else 1
        elif isinstance(backend, Local):
            habits, width = Habits(BATCH), 1
        self.__dict__["channel"] = Channel(
            backend=backend,
            learned=learned or Learned(habits),
            budget=Budget(self.max_requests),
            width=self.concurrency or width,
            timeout=None if isinstance(backend, Local) else self.timeout,
            retries=self.retries,
            interval=60 / self.requests_per_minute if self.requests_per_minute else 0.0,
        )

    def __getstate__(self) -> dict[str, Any]:
        """A copy for another process takes the settings, and makes its own connections."""
        return {setting.name: getattr(self, setting.name) for setting in fields(self)}


def as_llm(model: object) -> LLM:
    if isinstance(model, LLM):
        return model
    if isinstance(model, str) or callable(model):
        return LLM(model)
    raise SetupError(
        f"an LLM must be a samesay.LLM or a function, not {type(model).__name__}",
        "bad-option",
    )


def storing(options: Mapping[str, Any]) -> dict[str, Any]:
    """A checker's options, with each LLM among them keeping its replies."""
    return {
        name: replace(value, store=True) if isinstance(value, LLM) else value
        for name, value in options.items()
    }


def report_usage(models: Iterable[object]) -> None:
    for model in dict.fromkeys(model for model in models if isinstance(model, LLM)):
        if model.usage != Usage():
            log.info("%s: %s", model.name, model.usage)


def check_number(
    name: str, value: Any, low: float, high: float = math.inf, *, whole: bool = False
) -> None:
    is_number = isinstance(value, int if whole else int | float) and not isinstance(value, bool)
    if not is_number or not low <= value <= high or value == math.inf:
        span = f"from {low}" + ("" if high == math.inf else f" to {high}")
        kind = "a whole number" if whole else "a number"
        raise SetupError(f"{name} must be {kind} {span}, not {value!r}", "bad-option")


def _check_extra_body(extra: Any) -> None:
    try:
        json.dumps({**extra}, allow_nan=False)
    except (TypeError, ValueError):
        raise SetupError("the extra body must be a JSON object", "bad-option") from None
    for name in RESERVED_FIELDS:
        if name in extra:
            raise SetupError(f"the extra body cannot set `{name}`: samesay does", "bad-option")
    if extra.get("seed") is not None:
        check_number("seed", extra["seed"], -math.inf, whole=True)
