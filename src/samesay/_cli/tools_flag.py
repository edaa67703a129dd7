"""The `--tools` flag of the commands that sample."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from samesay._errors import SetupError

Tools = Annotated[
    str | None,
    typer.Option(metavar="FILE", help="Offer the model these tools: a JSON file, or JSON itself."),
]


def read_tools(given: str | None) -> Any:
    """The list of tools, which may stand alone or in the body of a request."""
    if given is None:
        return None
    try:
        is_json = given.lstrip().startswith(("[", "{"))
        tools = json.loads(given if is_json else Path(given).read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        raise SetupError(f"--tools must be JSON, or a file of it: {error}", "bad-option") from None
    return tools.get("tools", [tools]) if isinstance(tools, dict) else tools
