"""Gives a command every option of `Checker` as a flag."""

import inspect
from collections.abc import Iterator
from dataclasses import fields
from typing import Any

from samesay._cli.flags import Command, flag, parse_limits, with_flags
from samesay._cli.llm_flags import read_headers
from samesay._errors import SetupError
from samesay._limits import Limits
from samesay._options import Options

# Each role that an LLM can play in scoring: the option, its flag, and what it does.
_LLM_ROLES = (
    ("splitter", "splitter", "An LLM that splits answers into atomic facts."),
    ("judge", "judge", "An LLM that judges support, for GAUSS and gen-binary."),
    ("llm", "generator", "The model that wrote the answers, for dis-single, dis-rating, p-true."),
)


def with_scoring_flags(command: Command) -> Command:
    """Replace the command's `scoring` parameter by flags, passed on as `Checker` options."""
    return with_flags("scoring", list(_flags()), _options)(command)


def _flags() -> Iterator[inspect.Parameter]:
    for option in fields(Options):
        name, about = option.name, option.metadata
        if about["flag"] is bool:
            spelling = f"--{name}/--no-{name}".replace("_", "-")
            yield flag(name, bool, None, about["help"], spelling)
        elif about["flag"] is not None:
            shown = "" if option.default is None else f" Default: {option.default}."
            metavar = "|".join(about["choices"]) or about["metavar"]
            yield flag(name, about["flag"], metavar, about["help"] + shown)
    for role, name, purpose in _LLM_ROLES:
        yield flag(role, str, "MODEL", purpose, f"--{name}")
        yield flag(f"{role}_url", str, "URL", f"The endpoint of --{name}.", f"--{name}-url")
    limits = "Raise a limit: samples, characters, claims, pairs, bytes, depth or context."
    yield flag("limit", list[str], "NAME=N", limits)


def _options(given: dict[str, Any], others: dict[str, Any]) -> dict[str, Any]:
    limits = parse_limits(given.pop("limit", None))
    for role, name, _ in _LLM_ROLES:
        url = given.pop(f"{role}_url", None)
        if role in given:
            from samesay._llm import LLM

            # In `ask`, --api and --header are for the server of --base-url alone.
            shared = others if not url or url == others.get("base_url", url) else {}
            given[role] = LLM(
                given[role],
                base_url=url or others.get("base_url"),
                api=shared.get("api"),
                headers=read_headers(shared.get("header")),
                max_bytes=Limits.raised(limits).bytes,
            )
        elif url:
            raise SetupError(f"--{name}-url needs --{name} MODEL", "bad-option")
    return {**given, "limit": limits} if limits else given
