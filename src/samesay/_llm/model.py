"""A language model and the settings with which it is called."""

import json
import logging
import math
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import KW_ONLY, dataclass, field, fields, replace
from typing import Any, Self

from samesay._completions import field_at
from samesay._errors import SetupError, check_number, check_type
from samesay._limits import Limits
from samesay._llm.apis import Api, api_of
from samesay._llm.channel import Budget, Channel, Restrictions, ServerState
from samesay._llm.credentials import check_headers, resolve, without_credentials
from samesay._llm.endpoint import Endpoint
from samesay._llm.function import Function
from samesay._llm.local import BATCH, Local
from samesay._llm.replies import Backend
from samesay._llm.rewording import LIMIT_NAMES
from samesay._results import Usage
from samesay._store.replies import ReplyStore

log = logging.getLogger("samesay")

RESERVED_FIELDS = ("model", "messages", "n", "stream")
_SAMPLING_FIELDS = frozenset({"temperature", "top_p", "seed", "logprobs", "stop", *LIMIT_NAMES})
_CONCURRENCY = 8
_opening = threading.Lock()


@dataclass(frozen=True, eq=False)
class LLM:
    """A model to sample from or to ask for verdicts. Safe to share between threads and loops.

    A copy has the same settings, and limits and usage of its own. So has a pickle, but it holds no
    key and no credentials from `base_url` or `headers`: the process that loads it uses its own
    environment's.

    Attributes:
        model: A name on a server, `hf:NAME` for a transformers model run in
            this process, or a function (sync or async) from chat messages to text or to an
            assistant message.
        base_url: The server. Default: OPENAI_BASE_URL, or else OpenAI's. For Messages,
            ANTHROPIC_BASE_URL, or else Anthropic's.
        api_key: Its key, or "" to send none. Default: OPENAI_API_KEY, or ANTHROPIC_API_KEY.
        max_tokens: The longest reply. Default: the server's, 4,096 for Messages, 512 for `hf:`.
        top_p: The nucleus to sample from. Always sent, since servers' defaults narrow it.
        seed: Makes the draws repeatable. Each draw gets its own seed, derived from this one.
        logprobs: Whether to keep each token's logprob.
        extra_body: More fields for every request. A value of None removes one of samesay's.
        concurrency: Requests at once. Default: 8, or 1 for `hf:` and for a sync function.
        timeout: Seconds to wait for one reply. An `hf:` model has no such limit.
        retries: How many more tries follow a failure that may pass.
        requests_per_minute: The highest rate. Requests start evenly spaced.
        max_requests: A cap on all requests, retries included. Past it, draws fail.
        store: Whether to keep replies on disk, so that none is paid for twice.
        tools: Tool definitions, as the server takes them, to offer whenever it is sampled.
        api: "chat", "responses" or "messages". Default: the one whose route ends `base_url`, or
            else chat completions.
        headers: More headers for every request.
        max_bytes: The largest reply that is read. A larger one is a failed draw.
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
    tools: Sequence[Mapping[str, Any]] | None = field(default=None, repr=False)
    api: str | None = None
    headers: Mapping[str, str] | None = field(default=None, repr=False)
    max_bytes: int = Limits.bytes

    def __post_init__(self) -> None:
        named = isinstance(self.model, str) and self.model.removeprefix("hf:").strip()
        if not named and not callable(self.model):
            raise SetupError(
                f"the model must be a name or a function, not {self.model!r}", "bad-option"
            )
        for name, low in (("max_tokens", 1), ("concurrency", 1), ("seed", 0), ("max_requests", 0)):
            if getattr(self, name) is not None:
                check_number(name, getattr(self, name), low, whole=True)
        for name in ("base_url", "api_key", "api"):
            check_type(name, getattr(self, name), str | None, "text")
        for name in ("logprobs", "store"):
            check_type(name, getattr(self, name), bool | None, "True or False")
        if self.store and self.name == "<lambda>":
            raise SetupError("replies are stored under a function's name, and a lambda has none")
        check_number("retries", self.retries, 0, whole=True)
        check_number("max_bytes", self.max_bytes, 1, whole=True)
        check_number("top_p", self.top_p, 0.001, 1)
        check_number("timeout", self.timeout, 0.001)
        if self.requests_per_minute is not None:
            check_number("requests_per_minute", self.requests_per_minute, 0.001)
        _check_extra_body({} if self.extra_body is None else self.extra_body, self._api)
        check_headers({} if self.headers is None else self.headers)
        if self.tools is not None:
            if not are_tools(self.tools):
                raise SetupError(
                    "the tools must be a list of JSON objects, each with a `type` or an "
                    "`input_schema`",
                    "bad-option",
                )
            if not self._is_served:
                raise SetupError(
                    f"only a model on a server can be sent tools, and {self.name} is not one",
                    "bad-option",
                )

    @property
    def _api(self) -> Api:
        return api_of(self.api, self.base_url)

    @property
    def _is_served(self) -> bool:
        return isinstance(self.model, str) and not self.model.startswith("hf:")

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
        return self._channel.concurrency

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
        omitted = self.__dict__.get("omitted")
        access = resolve(self._api, self.base_url, self.api_key, self.headers, omitted)
        return Endpoint(self._api, access, self.max_bytes, was_pickled=bool(omitted))

    def _connect(self, backend: Backend, server: ServerState | None = None) -> None:
        concurrency, defaults, lacks = _CONCURRENCY, dict[str, Any](), frozenset[str]()
        if isinstance(backend, Function):
            # It is given no parameters, and a plain function may not be safe to call from threads.
            server = ServerState(Restrictions(1, _SAMPLING_FIELDS))
            concurrency = _CONCURRENCY if backend.is_async else 1
        elif isinstance(backend, Local):
            server, concurrency = ServerState(Restrictions(BATCH)), 1
        else:
            defaults, lacks = dict(self._api.defaults), self._api.lacks
            server = server or first_state(self._api)
            is_whole = self.top_p == 1 and "top_p" not in (self.extra_body or ())
            if is_whole and not self._api.always_top_p:
                server.restrictions |= Restrictions(refused=frozenset({"top_p"}))
        self.__dict__["channel"] = Channel(
            backend=backend,
            server=server,
            defaults=defaults,
            lacks=lacks,
            budget=Budget(self.max_requests),
            concurrency=self.concurrency or concurrency,
            timeout=None if isinstance(backend, Local) else self.timeout,
            retries=self.retries,
            interval=60 / self.requests_per_minute if self.requests_per_minute else 0.0,
        )

    def _settings(self) -> dict[str, Any]:
        """The state without the connections, which are opened on first use."""
        settings = {setting.name: getattr(self, setting.name) for setting in fields(self)}
        return {**settings, "omitted": self.__dict__.get("omitted")}

    def __getstate__(self) -> dict[str, Any]:
        state = self._settings()
        state["base_url"], state["headers"], omitted = without_credentials(
            self.base_url, self.api_key, self.headers
        )
        state["api_key"] = "" if self.api_key == "" else None
        return {**state, "omitted": omitted or state["omitted"]}

    # Without these two, `copy` would use `__getstate__` and lose the key.
    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__.update(self._settings())
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = memo[id(self)] = self.__copy__()
        twin.__dict__.update(deepcopy(self._settings(), memo))
        return twin


def first_state(api: Api) -> ServerState:
    return ServerState(Restrictions(1) if "n" in api.lacks else Restrictions())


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


def share_budget(first: LLM, second: LLM) -> None:
    """Count the requests of both against the first one's `max_requests`."""
    second._channel.budget = first._channel.budget


def report_usage(models: Iterable[object]) -> None:
    for model in dict.fromkeys(model for model in models if isinstance(model, LLM)):
        if model.usage != Usage():
            log.info("%s: %s", model.name, model.usage)


def are_tools(tools: object) -> bool:
    try:
        json.dumps(tools, allow_nan=False)
    except (TypeError, ValueError, RecursionError):
        return False
    return isinstance(tools, list | tuple) and all(
        field_at(tool, "type") or field_at(tool, "input_schema") for tool in tools
    )


def _check_extra_body(extra: Any, api: Api) -> None:
    try:
        json.dumps({**extra}, allow_nan=False)
    except (TypeError, ValueError):
        raise SetupError("the extra body must be a JSON object", "bad-option") from None
    for name in (*RESERVED_FIELDS, api.prompt_fields[0]):
        if name in extra:
            raise SetupError(f"the extra body cannot set `{name}`: samesay does", "bad-option")
    for name in ("store", "background", *api.acting) if api.acting else ():
        if extra.get(name):
            raise SetupError(
                f"the extra body cannot set `{name}`: sampling changes nothing at the provider",
                "bad-option",
            )
    if extra.get("seed") is not None:
        check_number("seed", extra["seed"], -math.inf, whole=True)
