"""A result as it displays itself in a notebook."""

from samesay._printable import printable
from samesay._report.marks import level, said_instead, stretches, tally, weak_claims
from samesay._report.page import template
from samesay._results import Result


def notebook_html(result: Result) -> str:
    """An HTML fragment that needs no script and no style sheet."""
    page = template("notebook").render(
        result=result,
        stretches=stretches(result),
        risk_of=lambda stretch: max(result.claims[index].risk for index in stretch.claims),
        weak=[result.claims[index] for index in weak_claims(result)],
        largest_group=max((group.count for group in result.groups), default=1),
        level=level,
        tally=tally,
        said_instead=said_instead,
    )
    return printable(page)
