"""Gives a command the settings of an `LLM` as flags."""

import json
import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from samesay._cli.flags import Command, flag, with_flags
from samesay._errors import SetupError

if TYPE_CHECKING:
    from samesay._llm.sampler import Sampling

_API_NAMES = "chat|responses|messages"
# The setting, its type, what stands for its value, and its help.
_CONNECTION = (
    ("model", str, "MODEL", "A model on the server, or hf:NAME to run one here."),
    ("base_url", str, "URL", "The server. Default: OPENAI_BASE_URL."),
    ("api", str, _API_NAMES, "The server's API. Default: chat, or the one that the URL ends in."),
    ("header", list[str], "'NAME: VALUE'", "A header for every request. May be repeated."),
    ("key_env", str, "NAME", "The variable that holds the key. Default: OPENAI_API_KEY."),
    ("max_tokens", int, "N", "The longest reply. Default: the server's."),
    ("extra_body", str, "JSON", "More fields for every request."),
    ("concurrency", int, "N", "Requests at once. Default: 8."),
    ("requests_per_minute", float, "N", "Start no more requests than this."),
    ("timeout", float, "SECONDS", "The wait for one reply. Default: 300."),
    ("retries", int, "N", "More tries after a failure that may pass. Default: 4."),
    ("max_requests", int, "N", "Send at most this many requests."),
)
_SAMPLING = (
    ("temperature", float, "T", "Default: 1."),
    ("top_p", float, "P", "Default: 1."),
    ("seed", int, "N", "Make the draws repeatable, each with a seed of its own."),
    ("logprobs", bool, None, "Keep each token's logprob."),
    ("mix", str, "MODEL", "A second model, which draws a share of the samples."),
    ("mix_url", str, "URL", "The server of --mix. Default: that of --model."),
    ("mix_key_env", str, "NAME", "The variable that holds the key of --mix-url."),
    ("mix_share", float, "0..1", "The share of samples from --mix. Default: 0.5."),
)

System = Annotated[
    str | None, typer.Option(metavar="TEXT", help="A system message, for a prompt that has none.")
]
RoleApi = Annotated[
    str | None,
    typer.Option(
        metavar=_API_NAMES,
        help="The API of --splitter, --judge and --generator. Default: chat, or their URL's.",
    ),
]
RoleHeaders = Annotated[
    list[str] | None,
    typer.Option(metavar="'NAME: VALUE'", help="A header for those models. May be repeated."),
]
Store = Annotated[
    bool, typer.Option(help="Keep each reply on disk, so that a rerun does not pay for it.")
]


def with_llm_flags(*, sampling: bool) -> Callable[[Command], Command]:
    """Replace the command's `llm` parameter by flags. It gets those that were given, as a dict."""
    flags = [flag(*setting) for setting in _CONNECTION + _SAMPLING * sampling]
    return with_flags("llm", flags, lambda given, _: _settings(given))


def make_sampling(settings: dict[str, Any], store: bool, max_bytes: int) -> "Sampling":
    """The models that the flags of a sampling command name."""
    from samesay._llm.model import LLM, share_budget
    from samesay._llm.sampler import Sampling

    if "model" not in settings:
        raise SetupError("name the model to sample from with --model", "bad-option")
    own = {name: value for name, value in settings.items() if not name.startswith("mix")}
    temperature = own.pop("temperature", 1.0)
    own.update(store=store, max_bytes=max_bytes)
    llm = LLM(**own)
    if "mix" not in settings:
        if any(name.startswith("mix_") for name in settings):
            raise SetupError("--mix-url, --mix-key-env and --mix-share need --mix", "bad-option")
        return Sampling(llm, temperature)
    if "mix_url" in settings:
        # One server's key, headers, API and fields are not for another.
        own.update(
            base_url=settings["mix_url"], api_key="", extra_body=None, headers=None, api=None
        )
    own.update(model=settings["mix"], api_key=settings.get("mix_api_key", own.get("api_key")))
    mix = LLM(**own)
    share_budget(llm, mix)
    return Sampling(llm, temperature, mix, settings.get("mix_share", 0.5))


def _settings(settings: dict[str, Any]) -> dict[str, Any]:
    for prefix in ("", "mix_"):
        if (variable := settings.pop(f"{prefix}key_env", None)) is not None:
            # The name is not repeated, in case it is the key itself.
            if variable not in os.environ:
                flag = f"--{prefix}key-env".replace("_", "-")
                raise SetupError(f"{flag} names a variable that is not set", "bad-option")
            settings[f"{prefix}api_key"] = os.environ[variable]
    if "header" in settings:
        settings["headers"] = read_headers(settings.pop("header"))
    if "extra_body" in settings:
        settings["extra_body"] = parse_extra_body(settings["extra_body"])
    return settings


def read_headers(lines: list[str] | None) -> dict[str, str] | None:
    from samesay._llm.credentials import parse_headers

    return parse_headers(lines or (), "--header") or None


def parse_extra_body(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError as error:
        raise SetupError(f"--extra-body must be a JSON object: {error}", "bad-option") from None
