"""`samesay methods`."""

import json
from typing import Annotated

import typer

from samesay._printable import printable

_SHOWN = ("name", "form", "per_claim", "needs", "range", "paper", "summary")


def methods(
    as_json: Annotated[bool, typer.Option("--json", help="Print the list as JSON.")] = False,
) -> None:
    """List each method: its form, what it needs, its range and its paper."""
    from samesay._methods import all_methods

    found = all_methods()
    if as_json:
        print(json.dumps([{key: getattr(m, key) for key in _SHOWN} for m in found], indent=2))
        return
    rows = [("method", "form", "needs", "range", "paper")]
    for m in found:
        form = f"{m.form}, per claim" if m.per_claim else m.form
        rows.append((m.name, form, ", ".join(m.needs) or "-", m.range or "-", m.paper or "-"))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print(printable("  ".join(map(str.ljust, row, widths)).rstrip()))
    print(
        "\nHigher is always less trustworthy, and m counts the answers. --json adds summaries."
        "\nYour own: samesay score FILE --method MODULE:ATTRIBUTE"
    )
