"""Writes an evaluation for a terminal, as Markdown, as CSV or as JSON."""

import csv
import io
import json
import re
import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from samesay._evaluation.comparison import METRICS
from samesay._evaluation.runs import COUNTS
from samesay._files.cells import escape_formula
from samesay._printable import printable

Stored = Mapping[str, Any]
_WIDTH = 100
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$]")


def as_text(stored: Stored) -> str:
    blocks = []
    for table in stored["tables"]:
        columns = [[_one_line(cell) for cell in column] for column in _columns(table, False)]
        blocks += [_wrapped([_heading(table)]), *_side_by_side(columns), _wrapped(_notes(table))]
    blocks.append(_wrapped(_footer(stored)))
    return "\n\n".join(block for block in blocks if block) + "\n"


def as_markdown(stored: Stored) -> str:
    blocks = []
    for table in stored["tables"]:
        # Only the names come from outside.
        names, *estimates = _columns(table, True)
        header, *rows = zip(map(_escaped, names), *estimates, strict=True)
        lines = (f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))
        blocks += [f"### {_heading(table)}", "\n".join(lines), _bullets(_notes(table))]
    blocks += ["### Rows and settings", _bullets(_footer(stored))]
    return "\n\n".join(block for block in blocks if block) + "\n"


def as_csv(stored: Stored) -> str:
    records = [record for table in stored["tables"] for record in _records(table, stored["counts"])]
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(records[0])
    for record in records:
        writer.writerow(
            escape_formula(_one_line(v)) if isinstance(v, str) else v for v in record.values()
        )
    return text.getvalue()


def as_json(stored: Stored) -> str:
    return json.dumps(stored, indent=2, allow_nan=False) + "\n"


FORMATS: dict[str, Callable[[Stored], str]] = {
    "table": as_text,
    "markdown": as_markdown,
    "csv": as_csv,
    "json": as_json,
}


def count_line(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{name}: {counts[name]:,}" for name in COUNTS)


def with_interval(value: float | None, interval: Sequence[float] | None, sign: str = "") -> str:
    if value is None:
        return "-"
    ends = f" [{interval[0]:{sign}z.3f}, {interval[1]:{sign}z.3f}]" if interval else ""
    return f"{value:{sign}z.3f}{ends}"


def _columns(table: Stored, all_intervals: bool) -> list[list[str]]:
    """The ranking metric and the gap to the best come first, and empty columns are left out."""
    methods, first = table["methods"], table["ranked_by"]
    columns = [["method", *methods]]
    for metric in sorted(METRICS, key=lambda metric: metric != first):
        if all(estimates[metric] is None for estimates in methods.values()):
            continue
        shown = all_intervals or metric == first
        cells = (
            with_interval(estimates[metric], estimates["intervals"].get(metric) if shown else None)
            for estimates in methods.values()
        )
        columns.append([METRICS[metric].heading, *cells])
        if metric == first:
            gaps = (_gap(estimates, name == table["best"]) for name, estimates in methods.items())
            columns.append(["versus best", *gaps])
    return columns


def _gap(estimates: Stored, is_best: bool) -> str:
    gap = estimates["versus_best"]
    mark = " worse" if gap["worse"] else ""
    return "best" if is_best else with_interval(gap["difference"], gap["interval"], "+") + mark


def _side_by_side(columns: list[list[str]]) -> Iterator[str]:
    """Columns that do not fit the width go on in a block below, beside the names again."""
    names, *rest = ([cell.ljust(max(map(len, column))) for cell in column] for column in columns)
    blocks = [[names]]
    for column in rest:
        width = sum(len(cells[0]) + 2 for cells in blocks[-1]) + len(column[0])
        if width > _WIDTH and len(blocks[-1]) > 2:
            blocks.append([names])
        blocks[-1].append(column)
    for block in blocks:
        yield "\n".join("  ".join(row).rstrip() for row in zip(*block, strict=True))


def _heading(table: Stored) -> str:
    size = f"{table['n']:,}" + (f" in {table['rows']:,} rows" if table["level"] == "claims" else "")
    heading = f"{table['title'].capitalize()}: {size}"
    if table["accuracy"] is None:
        return heading
    return f"{heading}, base accuracy {table['accuracy']:.3f}, Oracle AUARC {table['oracle']:.3f}"


def _notes(table: Stored) -> list[str]:
    return [f"Note: {note}" for note in table["notes"]]


def _footer(stored: Stored) -> list[str]:
    counts, settings = stored["counts"], stored["settings"]
    lines = [count_line(counts).capitalize() + "."]
    if counts["labelled_claims"]:
        labelled, unlabelled = counts["labelled_claims"], counts["unlabelled_claims"]
        lines.append(f"Claims labelled: {labelled:,}, unlabelled: {unlabelled:,}.")
    if counts["refusals"]:
        fate = "are skipped" if settings["refusals"] == "skip" else "rank riskiest, if labelled"
        lines.append(f"Refusals and answers with no claim {fate}.")
    if settings["against"] == "samples":
        lines.append("The answers' accuracy, AUARC and PRR are by the mean of sample_correct.")
    if settings["draws"]:
        lines.append(
            f"Intervals are {settings['confidence'] * 100:g}%, from {settings['draws']:,} "
            "bootstrap draws of rows. Negative correlations are good. length is a control."
        )
    return lines + [f"{run['label'] or 'Signature'} = {run['signature']}" for run in stored["runs"]]


def _records(table: Stored, counts: Mapping[str, int]) -> Iterator[dict[str, Any]]:
    for name, estimates in table["methods"].items():
        record = {"level": table["level"], "form": table["form"], "method": name, "n": table["n"]}
        gap = estimates["versus_best"]
        measured = {
            metric: (estimates[metric], estimates["intervals"].get(metric)) for metric in METRICS
        }
        measured["versus_best"] = (gap["difference"], gap["interval"])
        for metric, (value, interval) in measured.items():
            low, high = interval or (None, None)
            record |= {metric: value, f"{metric}_low": low, f"{metric}_high": high}
        record |= {key: table[key] for key in ("ranked_by", "accuracy", "oracle", "left_out")}
        yield (
            record
            | {count: counts[count] for count in COUNTS}
            | {"signature": estimates["signature"]}
        )


def _one_line(text: str) -> str:
    return " ".join(printable(text).split())


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", _one_line(text))


def _bullets(lines: list[str]) -> str:
    return "\n".join(f"- {_escaped(line)}" for line in lines)


def _wrapped(lines: list[str]) -> str:
    wrapper = textwrap.TextWrapper(
        _WIDTH, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    )
    return "\n".join(wrapper.fill(_one_line(line)) for line in lines)
