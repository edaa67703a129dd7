"""One result, as a person reads it in a terminal."""

import sys
from collections.abc import Iterator

from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from samesay._printable import printable
from samesay._report.marks import level, said_instead, stretches, tally, weak_claims
from samesay._results import Result

_COLOURS = {"low": "green", "medium": "yellow", "high": "red"}
_WIDEST = 100
_BAR = 10
# A file has many rows, so each gets its worst few; the report has the rest.
_MOST_NOTES = 5
_MOST_QUOTES = 2
_MOST_GROUPS = 5
_LONGEST_QUOTE = 200
_IN_ASCII = str.maketrans({"█": "#", "░": ".", "·": "|", "×": "x", "…": "...", "“": '"', "”": '"'})


def print_result(result: Result, *, title: str | None = None, question: str | None = None) -> None:
    """Print the risk, the answer with its weak claims marked, and what the samples said instead."""
    console = Console(highlight=False, emoji=False, markup=False)
    console.width = min(console.width, _WIDEST)
    body = Table.grid(padding=(0, 2), pad_edge=False)
    body.add_column(style="dim", justify="right", width=8, no_wrap=True)
    body.add_column(overflow="fold")
    for label, content in _lines(result, question):
        body.add_row(label, content)
    with console.capture() as captured:
        console.print(_heading(result, title))
        console.print(body)
    shown = "".join(line.rstrip(" ") + "\n" for line in captured.get().split("\n"))
    if console.options.ascii_only:
        shown = shown.translate(_IN_ASCII)
    sys.stdout.write(shown.encode(console.encoding, "backslashreplace").decode(console.encoding))
    sys.stdout.flush()


def _heading(result: Result, title: str | None) -> Text:
    parts = [Text(_one_line(title), "bold")] if title else []
    if result.risk is None:
        parts.append(Text("failed", "bold red") if result.error else Text("no risk score", "bold"))
    else:
        name = level(result.risk)
        filled = round(result.risk * _BAR)
        bar = "█" * filled + "░" * (_BAR - filled)
        parts.append(Text(f"risk {result.risk:.2f} {bar} {name}", f"bold {_COLOURS[name]}"))
        if result.form == "long":
            weak = len(weak_claims(result))
            parts.append(Text(f"{weak} of {_count(len(result.claims), 'claim')} weak"))
        parts.append(Text(_count(result.samples_used, "sample")))
    return Text(" · ").join(parts)


def _lines(result: Result, question: str | None) -> Iterator[tuple[str, RenderableType]]:
    if question:
        yield "question", Text(_one_line(question), "italic")
    if result.error:
        yield "error", Text(printable(result.error.message), "red")
    elif result.response and result.response.strip():
        yield from _answer(result)
    if result.groups:
        yield "meanings", _groups(result)
    if result.scores:
        scores = (f"{_one_line(name)}={score:.2f}" for name, score in result.scores.items())
        yield "scores", Text("  ".join(scores), "dim")
    if decision := result.decision:
        action = Text(decision.action, "bold")
        if decision.probability is not None:
            action.append(f" (calibrated risk {decision.probability:.2f})", "not bold")
        yield "decision", action
        if decision.action != "answer" and decision.text:
            yield "shown", Text(printable(decision.text))
    for warning in result.warnings:
        yield "warning", Text(printable(warning.message), "yellow")


def _answer(result: Result) -> Iterator[tuple[str, RenderableType]]:
    claims = result.claims
    # The groups of a short answer say all that a note on its one claim would.
    weak = [] if result.groups else weak_claims(result)
    noted = sorted(weak[:_MOST_NOTES])
    numbers = {index: number for number, index in enumerate(noted, 1)}
    yield "answer", _marked(result, set(weak), numbers)
    for index, number in numbers.items():
        claim = claims[index]
        note = Text.assemble((f"{claim.risk:.2f} ", "bold red"), _one_line(claim.text))
        if claim.evidence:
            note.append(f"\n     samples: {tally(claim)}", "dim")
        yield f"^{number}", note
        for quote, count in said_instead(result, claim)[:_MOST_QUOTES]:
            times = f" ×{count}" if count > 1 else ""
            said = Text(f"“{_one_line(quote)}”{times}", "cyan")
            yield "", _columns([(Text("     instead:", "dim"), said)])
    if rest := len(weak) - len(noted):
        yield "", Text(f"and {_count(rest, 'more weak claim')}: see `samesay report`", "dim")


def _marked(result: Result, weak: set[int], numbers: dict[int, int]) -> Text:
    """The response with its weak claims in brackets, so that the marks outlive colour."""
    text = Text()
    for stretch in stretches(result):
        here = [index for index in stretch.claims if index in weak]
        opening = {result.claims[i].end for i in here if result.claims[i].start == stretch.start}
        closing = [i for i in here if result.claims[i].end == stretch.end]
        text.append("[" * len(opening), "bold red")
        text.append(printable(stretch.text), "red underline" if here else "")
        text.append("]" * len({result.claims[i].start for i in closing}), "bold red")
        text.append("".join(f"^{numbers[i]}" for i in closing if i in numbers), "bold red")
    text.rstrip()
    return text[len(text) - len(text.plain.lstrip()) :]


def _groups(result: Result) -> Table:
    total = sum(group.count for group in result.groups)
    shown = [g for i, g in enumerate(result.groups) if i < _MOST_GROUPS or g.has_response]
    rows = []
    for group in shown:
        text = Text(_one_line(group.text))
        if group.has_response:
            text.append("  <- this answer", "bold")
        share = f"{group.count:>{len(str(total))}}/{total}"
        bar = "█" * max(1, round(_BAR * group.count / max(total, 1)))
        rows.append((Text.assemble(f"{share} ", (bar, "cyan")), text))
    if rest := len(result.groups) - len(shown):
        rows.append((Text(), Text(f"and {rest} more", "dim")))
    return _columns(rows)


def _columns(rows: list[tuple[Text, Text]]) -> Table:
    table = Table.grid(padding=(0, 1))
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    for row in rows:
        table.add_row(*row)
    return table


def _one_line(text: str) -> str:
    line = " ".join(printable(text).split())
    return line if len(line) <= _LONGEST_QUOTE else line[: _LONGEST_QUOTE - 1] + "…"


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
