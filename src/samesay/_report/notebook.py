"""A result as it displays itself in a notebook."""

import re

from samesay._printable import printable
from samesay._report.marks import (
    best_words,
    doubted_words,
    held_against,
    level,
    passages,
    risk_any_words,
    said_instead,
    segments,
    unsaid,
    verdict_counts,
    weak_claims,
)
from samesay._report.page import template
from samesay._results import Result

# A Markdown table or a code block lines up only in a fixed-width font.
_ALIGNED_LINE = re.compile(r"^ {0,3}(\||```)", re.MULTILINE)


def notebook_html(result: Result) -> str:
    """An HTML fragment that needs no script and no style sheet."""
    claims = result.claims
    page = template("notebook").render(
        result=result,
        segments=segments(result),
        level=level,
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
        is_aligned=_ALIGNED_LINE.search(result.response or ""),
        largest_group=max((group.count for group in result.groups), default=1),
    )
    return printable(page)
