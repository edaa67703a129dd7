"""Gives a command every option of `Checker` as a flag."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import fields
from functools import wraps
from typing import Annotated, Any

import typer

from samesay._errors import SetupError
from samesay._options import Options

# Each role that an LLM can play in scoring: the option, its flag, and what it does.
_LLM_ROLES = (
    ("splitter", "splitter", "An LLM that splits answers into atomic facts."),
    ("judge", "judge", "An LLM that judges support, for GAUSS and gen-binary."),
    ("llm", "generator", "The model that wrote the answers, for dis-single, dis-rating, p-true."),
)


def with_scoring_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Replace the command's `scoring` parameter by flags, passed on as `Checker` options."""
    flags = list(_flags())
    own = [p for p in inspect.signature(command).parameters.values() if p.name != "scoring"]

    @wraps(command)
    def flagged(**arguments: Any) -> None:
        given = {flag.name: arguments.pop(flag.name) for flag in flags}
        command(**arguments, scoring=_options(given, arguments.get("base_url")))

    parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in own] + flags
    flagged.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    flagged.__annotations__ = {p.name: p.annotation for p in parameters}
    return flagged


def _flags() -> Iterator[inspect.Parameter]:
    for option in fields(Options):
        about = option.metadata
        if about["flag"] is None:
            continue
        name = option.name.replace("_", "-")
        metavar = "|".join(about["choices"]) or about["metavar"]
        if about["flag"] is bool:
            yield _flag(option.name, bool, f"--{name}/--no-{name}", about["help"], None)
        else:
            shown = "" if option.default is None else f" Default: {option.default}."
            yield _flag(option.name, about["flag"], f"--{name}", about["help"] + shown, metavar)
    for role, name, purpose in _LLM_ROLES:
        yield _flag(role, str, f"--{name}", purpose, "MODEL")
        yield _flag(f"{role}_url", str, f"--{name}-url", f"The endpoint of --{name}.", "URL")
    limits = "Raise a limit: samples, characters, claims, pairs, bytes or depth."
    yield _flag("limit", list[str], "--limit", limits, "NAME=N")


def _flag(name: str, kind: Any, flag: str, help: str, metavar: str | None) -> inspect.Parameter:
    option = typer.Option(flag, help=help, metavar=metavar, show_default=False)
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=None,
        annotation=Annotated[kind | None, option],
    )


def _options(given: dict[str, Any], base_url: str | None) -> dict[str, Any]:
    for role, name, _ in _LLM_ROLES:
        url = given.pop(f"{role}_url")
        if given[role] is not None:
            from samesay._llm import LLM

            given[role] = LLM(given[role], base_url=url or base_url)
        elif url:
            raise SetupError(f"--{name}-url needs --{name} MODEL", "bad-option")
    given["limit"] = dict(map(_limit, given["limit"] or ())) or None
    return {name: value for name, value in given.items() if value is not None}


def _limit(setting: str) -> tuple[str, int]:
    name, _, value = setting.partition("=")
    try:
        return name, int(value)
    except ValueError:
        raise SetupError(f"--limit takes NAME=NUMBER, not {setting!r}", "bad-option") from None
