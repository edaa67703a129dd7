"""Models for a proxy, where each request names the model and brings the key."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from samesay._llm.channel import Learned
from samesay._llm.endpoint import Endpoint
from samesay._llm.habits import Habits
from samesay._llm.model import LLM, RESERVED_FIELDS

# These shape the reply to the caller, or set the temperature that the sampler is given anyway.
_NOT_FOR_SAMPLES = (*RESERVED_FIELDS, "stream_options", "logprobs", "top_logprobs", "temperature")


class Upstream:
    """One server. `settings` are those of `LLM`."""

    def __init__(self, base_url: str, **settings: Any) -> None:
        self._base_url = base_url
        self._settings = settings
        self._learned = lru_cache(maxsize=256)(lambda model, key: Learned(Habits()))

    def llm(
        self, body: Mapping[str, Any], api_key: str | None, headers: Mapping[str, str] | None = None
    ) -> LLM:
        """The model of a caller's request. It is always remote, and gets no key but theirs."""
        extra = {name: value for name, value in body.items() if name not in _NOT_FOR_SAMPLES}
        llm = LLM(body.get("model", ""), self._base_url, extra_body=extra, **self._settings)
        # By key too, so that one caller's bad values do not change another's requests.
        learned = self._learned(llm.name, hash(api_key))
        llm._connect(Endpoint(self._base_url, api_key or "", headers), learned)
        return llm
