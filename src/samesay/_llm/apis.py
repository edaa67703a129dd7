"""The three APIs that a server may speak, and how they differ."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from samesay._completions.fields import objects
from samesay._errors import RowError, unknown
from samesay._llm import rewording
from samesay._llm.rewording import Body

# Tools that the caller runs, and those of the provider's that only read.
_HARMLESS_TOOL = re.compile(
    r"function|custom|namespace|(local_)?shell|apply_patch|"
    r"(computer|bash|text_editor|memory|web_search|web_fetch|file_search|tool_search).*"
)


@dataclass(frozen=True)
class Vendor:
    """Whose official client's environment variables are read."""

    prefix: str
    url: str
    account_headers: Mapping[str, str] = field(default_factory=dict)

    @property
    def key_variable(self) -> str:
        return f"{self.prefix}_API_KEY"

    @property
    def url_variable(self) -> str:
        return f"{self.prefix}_BASE_URL"

    @property
    def headers_variable(self) -> str:
        return f"{self.prefix}_CUSTOM_HEADERS"


_OPENAI = Vendor(
    "OPENAI",
    "https://api.openai.com/v1",
    {"openai-organization": "OPENAI_ORG_ID", "openai-project": "OPENAI_PROJECT_ID"},
)
_ANTHROPIC = Vendor("ANTHROPIC", "https://api.anthropic.com")


@dataclass(frozen=True, kw_only=True)
class Api:
    """`prompt` and `settings` reword the two parts of a chat completion's body.

    `unsent` names the settings of a body that the rewording must leave out.
    """

    name: str
    route: str
    vendor: Vendor
    prompt: Callable[[list[Body], list[Any]], Body]
    settings: Callable[[Body], Body] = dict
    unsent: Callable[[Mapping[str, Any]], frozenset[str]] = lambda _: frozenset()
    prompt_fields: tuple[str, ...] = ("messages", "tools")
    lacks: frozenset[str] = frozenset()  # of the fields of chat completions
    always_top_p: bool = True  # even at 1, since servers' defaults narrow the sampling
    defaults: Mapping[str, Any] = field(default_factory=dict)
    # Fields that store a reply, or only describe how it is stored.
    storing: tuple[str, ...] = ()
    # Fields with which each sample would change something at the provider, and what it is.
    acting: Mapping[str, str] = field(default_factory=dict)

    def url(self, base_url: str) -> str:
        parts = urlsplit(without_route(base_url.strip()))
        path = parts.path.rstrip("/")
        # Anthropic's base URLs are written without the version.
        if self.vendor is _ANTHROPIC and not re.search(r"/v\d\w*$", path):
            path += "/v1"
        return parts._replace(path=f"{path}/{self.route}").geturl()

    def headers(self, key: str, base_url: str = "") -> dict[str, str]:
        if self.vendor is _ANTHROPIC:
            return {"anthropic-version": "2023-06-01", **({"x-api-key": key} if key else {})}
        headers = {"authorization": f"Bearer {key}"} if key else {}
        # Azure's deployments take only an Entra token, which is a JWT, as a Bearer.
        if key and "/openai/deployments/" in base_url and not key.startswith("eyJ"):
            headers["api-key"] = key
        return headers

    def check_harmless(self, body: Mapping[str, Any]) -> None:
        """Refuse a request that would have an effect each time that it is sampled."""
        causes = [f"`{name}` {effect}" for name, effect in self.acting.items() if body.get(name)]
        for tool in objects(body.get("tools")):
            kind = str(tool.get("type") or "custom")
            # Chat completions run no tools themselves, but gateways run this kind for them.
            if not self.acting and kind != "mcp":
                continue
            is_hosted = "container" in str(objects([tool.get("environment")]))
            if is_hosted or not _HARMLESS_TOOL.fullmatch(kind):
                causes.append(f"the tool `{kind[:80]}` would be run by the provider")
        if causes:
            raise RowError(f"no samples are drawn: for each one, {causes[0]}", "unsampled")


APIS = {
    api.name: api
    for api in (
        Api(
            name="chat",
            route="chat/completions",
            vendor=_OPENAI,
            prompt=rewording.chat_prompt,
            storing=("store", "metadata"),
        ),
        Api(
            name="responses",
            route="responses",
            vendor=_OPENAI,
            prompt=rewording.responses_prompt,
            settings=rewording.responses_settings,
            prompt_fields=("input", "tools"),
            lacks=frozenset({"n", "seed", "stop"}),
            storing=("store", "metadata", "background", "background_options"),
            acting={
                "conversation": "would gain a turn",
                "prompt": "may have the provider run tools that the request does not show",
            },
        ),
        Api(
            name="messages",
            route="messages",
            vendor=_ANTHROPIC,
            prompt=rewording.messages_prompt,
            settings=rewording.messages_settings,
            unsent=rewording.messages_unsent,
            lacks=frozenset({"n", "seed", "logprobs"}),
            # Claude refuses it beside a temperature.
            always_top_p=False,
            # It needs a limit, and every model allows this one.
            defaults={"max_tokens": 4096},
            acting={"container": "could be changed", "mcp_servers": "could be called"},
        ),
    )
}


def api_of(name: str | None, base_url: str | None) -> Api:
    """The one that is named, or else the one whose route ends the URL."""
    if name is None:
        path = (base_url or "").strip().partition("?")[0].rstrip("/")
        name = next((api.name for api in APIS.values() if path.endswith(f"/{api.route}")), "chat")
    if name not in APIS:
        raise unknown("API", name, APIS)
    return APIS[name]


def without_route(url: str) -> str:
    routes = "|".join(api.route for api in APIS.values())
    return re.sub(rf"^([^/]*//[^?#]+?)/(?:{routes})/?(?=[?#]|$)", r"\1", url)
