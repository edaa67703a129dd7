"""Samples the requests that a proxy's callers make, in whichever API they make them."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from samesay._limits import Limits
from samesay._llm.apis import APIS
from samesay._llm.credentials import resolve, without_secrets
from samesay._llm.endpoint import Endpoint
from samesay._llm.model import LLM, RESERVED_FIELDS, first_state
from samesay._llm.transport import shared_client

# These shape the reply to the caller, except the temperature, which the sampler sets.
_NOT_FOR_SAMPLES = (*RESERVED_FIELDS, "stream_options", "logprobs", "top_logprobs", "include",
                    "temperature")  # fmt: skip
# The caller is waiting, so all the samples go out at once, and it has retries of its own.
_CONCURRENCY, _RETRIES = 1000, 2


class Upstream:
    """A proxy's server, where each request names the model and brings the key."""

    def __init__(self, base_url: str, max_bytes: int = Limits.bytes) -> None:
        without_secrets(base_url.strip())
        # Now, since loading the certificates would delay the first caller.
        shared_client(base_url.strip())
        self._base_url, self._max_bytes = base_url, max_bytes
        self._state = lru_cache(maxsize=256)(lambda api, *_: first_state(APIS[api]))

    def llm(
        self,
        body: Mapping[str, Any],
        api_key: str | None,
        headers: Mapping[str, str] | None = None,
        *,
        api: str = "chat",
        keeps_calls: bool = True,
    ) -> LLM:
        """The model of a caller's request. It is always remote, and gets no key but theirs.

        Raises `RowError` if samples would have an effect. Unless it `keeps_calls`, a sample that
        only calls a tool is a failed draw.
        """
        spoken = APIS[api]
        spoken.check_harmless(body)
        prompt = {name: body[name] for name in spoken.prompt_fields if body.get(name)}
        left_out = (*_NOT_FOR_SAMPLES, *spoken.prompt_fields, *spoken.storing)
        llm = LLM(
            body.get("model", ""),
            self._base_url,
            api=api,
            api_key="",
            extra_body={name: value for name, value in body.items() if name not in left_out},
            concurrency=_CONCURRENCY,
            retries=_RETRIES,
        )
        access = resolve(spoken, self._base_url, api_key or "", headers)
        endpoint = Endpoint(
            spoken, access, self._max_bytes, own_prompt=prompt, keeps_calls=keeps_calls
        )
        # By key too, so that one caller's bad values do not change another's requests.
        caller = hash((api_key, access.headers.get("authorization")))
        llm._connect(endpoint, self._state(api, llm.name, caller))
        return llm
