"""Keeps Typer from importing Pydantic, which takes a tenth of a second, to check plain text."""

from functools import partial
from typing import Any, get_args, get_type_hints

from typer.core import TyperCommand, TyperGroup


class Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _take_as_given(self, ctx)
        return super().parse_args(ctx, args)


class Group(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _take_as_given(self, ctx)
        return super().parse_args(ctx, args)


def _take_as_given(command: Command | Group, context: Any) -> None:
    """A missing option, text and a flag need no converting. Typer still does the numbers."""
    kinds = {"help": bool, **get_type_hints(command.callback)}
    for parameter in command.get_params(context):
        kind = kinds[str(parameter.name)]
        vars(parameter)["process_value"] = partial(_processed, parameter, (kind, *get_args(kind)))


def _processed(parameter: Any, kinds: tuple[Any, ...], context: Any, value: Any) -> Any:
    if value is None:
        is_ready = not parameter.required
    elif isinstance(value, list | tuple):
        is_ready = bool(value) and list[str] in kinds
    else:
        is_ready = type(value) in (str, bool) and type(value) in kinds
    if not is_ready:
        return type(parameter).process_value(parameter, context, value)
    return parameter.callback(context, parameter, value) if parameter.callback else value
