"""A result as it displays itself in a notebook."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from samesay._printable import printable
from samesay._report.marks import (
    Segment,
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
from samesay._report.page import template
from samesay._results import Result

if TYPE_CHECKING:
    from samesay._report.layout import Node


def notebook_html(result: Result) -> str:
    """An HTML fragment that needs no script and no style sheet."""
    # The terminal view loads this package, and starts sooner without the Markdown reader.
    from samesay._report.layout import layout_of

    claims = result.claims
    page = template("notebook").render(
        result=result,
        layout_of=partial(layout_of, is_code=result.kind == "code"),
        segments_in=partial(_segments_in, list(segments(result))),
        level=level,
        risk_figure=risk_figure,
        claim_words=claim_words,
        risk_any_words=risk_any_words,
        doubted_words=doubted_words,
        unsaid=unsaid,
        best_words=best_words,
        held_against=held_against,
        passages=passages,
        verdict_counts=verdict_counts,
        said_instead=said_instead,
        weak=[claims[index] for index in weak_claims(result)],
        riskiest=lambda indexes: max((claims[i] for i in indexes), key=lambda claim: claim.risk),
        largest_group=max((group.count for group in result.groups), default=1),
    )
    return printable(page)


def _segments_in(whole: list[Segment], run: "Node") -> Iterator[Segment]:
    """The parts of the response's segments that lie in one run of its layout."""
    start, end, *shown = run
    for segment in whole[bisect_right(whole, start, key=lambda segment: segment.end) :]:
        if segment.start >= end:
            return
        if shown:
            yield replace(segment, text=shown[0])
            return
        inside = slice(max(0, start - segment.start), end - segment.start)
        yield replace(segment, text=segment.text[inside])
