"""One result, as a person reads it in a terminal."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from samesay._printable import printable
from samesay._report.marks import (
    best_words,
    claim_words,
    doubted_words,
    held_against,
    level,
    passages,
    risk_any_words,
    risk_figure,
    said_instead,
    segments,
    unsaid,
    verdict_counts,
    weak_claims,
)
from samesay._results import Claim, Result

_COLOURS = {"low": "green", "medium": "yellow", "high": "red"}
_STATUS_COLOURS = {"supported": "green", "unverified": "yellow", "contradicted": "red"}
_WIDEST = 100
_BAR = 10
# A file has many rows, so each gets its worst few; the report has the rest.
_MOST_NOTES = 5
_MOST_QUOTES = 2
_MOST_GROUPS = 5
_LONGEST_QUOTE = 200
_IN_ASCII = str.maketrans(
    {"█": "#", "░": ".", "·": "|", "×": "x", "…": "...", "“": '"', "”": '"'}
    | {"→": "->", "«": "<<", "»": ">>"}
)


def print_result(result: Result, *, title: str | None = None, question: str | None = None) -> None:
    """Print the risk, the answer with its weak claims marked, and what its sources say instead."""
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
    first_line: list[Text] = []
    parts = [Text(_one_line(title), "bold")] if title else []
    if result.risk is None:
        parts.append(Text("failed", "bold red") if result.error else Text("no risk score", "bold"))
    else:
        name = level(result.risk)
        filled = round(result.risk * _BAR)
        bar = "█" * filled + "░" * (_BAR - filled)
        figure = risk_figure(result.risk)
        parts.append(Text(f"risk {figure} {bar} {name}", f"bold {_COLOURS[name]}"))
        if result.form == "long":
            if result.risk_any is not None:
                style = f"bold {_COLOURS[level(result.risk_any)]}"
                parts.append(Text(risk_any_words(result), style))
                first_line, parts = [Text(" · ").join(parts)], []
            weak = len(weak_claims(result))
            parts.append(Text(f"{weak} of {_count(len(result.claims), 'claim')} weak"))
        parts.append(Text(held_against(result)))
    return Text("\n").join([*first_line, Text(" · ").join(parts)])


def _lines(result: Result, question: str | None) -> Iterator[tuple[str, RenderableType]]:
    if question:
        yield "question", Text(_one_line(question), "italic")
    if result.error:
        yield "error", Text(printable(result.error.message), "red")
    elif result.response and result.response.strip():
        yield from _answer(result)
    if result.final_answer is not None:
        yield "final", Text(_one_line(result.final_answer), "bold")
    if result.groups:
        yield "meanings", _groups(result)
    if best := result.best:
        yield "best", Text(best_words(best), "bold")
        if best.sample is not None:
            yield "", Text(printable(result.best_answer or "").strip())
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
    # The groups of a short answer say all that a note on its one claim would.
    weak = [] if result.groups and result.basis == "samples" else weak_claims(result)
    noted = sorted(weak[:_MOST_NOTES])
    numbers = {index: number for number, index in enumerate(noted, 1)}
    yield "answer", _marked(result, set(weak), numbers)
    if any(result.claims[index].status for index in noted):
        yield "", Text()
    for index, number in numbers.items():
        yield f"^{number}", _note(result, result.claims[index])
    if rest := len(weak) - len(noted):
        yield "", Text(f"and {_count(rest, 'more weak claim')}: see `samesay report`", "dim")


def _note(result: Result, claim: Claim) -> RenderableType:
    """Why a claim is weak: its doubted words, the passages, and what the samples say."""
    risk = Text(risk_figure(claim.risk), "bold red")
    text = Text(_one_line(claim_words(result, claim)))
    if claim.status:
        text = Text.assemble((f"{claim.status}: ", f"bold {_STATUS_COLOURS[claim.status]}"), text)
    lines: list[RenderableType] = [text]
    doubts = doubted_words(result, claim)
    for words, instead in doubts:
        said = (f"“{_one_line(instead)}”", "bold cyan") if instead else unsaid(result, claim)
        lines.append(Text.assemble((f"“{_one_line(words)}”", "bold red"), " → ", said))
    for source, quote in passages(result, claim)[:_MOST_QUOTES]:
        cited = Text(f"document {source.document + 1} {source.verdict}:", "dim")
        lines.append(Text.assemble(cited, " ", (f"“{_one_line(quote)}”", "cyan")))
    if result.basis != "samples" and not claim.sources and not doubts:
        lines.append(Text("no passage of the context says this", "dim"))
    if claim.evidence:
        lines.append(Text(f"samples: {verdict_counts(claim)}", "dim"))
    # Whole sentences would only repeat the words that a doubt has picked out of them.
    if not any(instead for _, instead in doubts):
        for quote, count in said_instead(result, claim)[:_MOST_QUOTES]:
            times = f" ×{count}" if count > 1 else ""
            quoted = Text(f"“{_one_line(quote)}”{times}", "cyan")
            lines.append(_columns([(Text("instead:", "dim"), quoted)]))
    return _columns([(risk, Group(*lines))])


def _marked(result: Result, weak: set[int], numbers: dict[int, int]) -> Text:
    """The response, with marks that need no colour.

    Doubted words stand in «guillemets». A weak claim stands in [brackets] if it has none, or if a
    policy trimmed it away.
    """
    claims, is_trimmed = result.claims, result.decision and result.decision.action == "trim"
    whole = {i for i in weak if is_trimmed or not doubted_words(result, claims[i])}

    def references(indexes: Iterable[int]) -> str:
        return "".join(f"^{numbers[i]}" for i in sorted(indexes) if i in numbers)

    text = Text()
    for is_doubted, grouped in groupby(segments(result), lambda s: not weak.isdisjoint(s.doubted)):
        run = list(grouped)
        for segment in run:
            here = [i for i in segment.claims if i in whole]
            opening = {claims[i].end for i in here if claims[i].start == segment.start}
            closing = [i for i in here if claims[i].end == segment.end]
            style = "bold red reverse" if is_doubted else "red underline" if here else ""
            text.append("[" * len(opening), "bold red")
            text.append("«" * (is_doubted and segment is run[0]), style)
            text.append(printable(segment.text), style)
            if is_doubted and segment is run[-1]:
                text.append("»", style)
                text.append(references({i for s in run for i in s.doubted} - whole), "bold red")
            text.append("]" * len({claims[i].start for i in closing}), "bold red")
            text.append(references(closing), "bold red")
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


def _columns(rows: Sequence[tuple[Text, RenderableType]]) -> Table:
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
