"""Markup in any field is shown as it was written, and nothing is fetched."""

import pytest
from scored_rows import long_result, row_of, short_result
from support import write_jsonl

from samesay import Claim, Decision, Doubt, Evidence, Group, Notice, Result

expect = pytest.importorskip("playwright.sync_api").expect


def markup(field):
    return f"</script><!--<script><img src=x.png onerror=alert(1)>\"'{{{{7*7}}}}&lt;<i>{field}</i>"


SAMPLE = markup("sample")
NODES = {"claims": [{"text": markup("node")}], "edges": [], "plan": [[0, 0, 1.0]]}
LONG = long_result(
    response=markup("response"),
    samples=(SAMPLE, "a lone \ud800, a \u2028, a \r and a \x00"),
    claims=(
        Claim(
            markup("claim"),
            0,
            9,
            0.9,
            evidence=(Evidence(0, 0, len(SAMPLE), "contradicts"),),
            status="contradicted",
            doubts=(Doubt(2, 30, markup("instead")),),
        ),
    ),
    risk_any=0.9,
    scores={markup("method"): 0.5},
    decision=Decision("abstain", markup("decision")),
    warnings=(Notice(markup("code"), markup("warning")),),
    signature=markup("signature"),
    detail={"format": 1, "edges": [], "samples": [{"sample": 0, "cost": 0.5, **NODES}]},
)
SHORT = short_result(groups=(Group(markup("group"), 1, True),))
FAILED = Result(error=Notice("bad-row", markup("error")))


def test_in_the_report(open_report, tmp_path):
    own = {field: markup(field) for field in ["id", "question", "prompt", "references"]}
    name = "<img src=x.png>&lt;.jsonl"
    source = write_jsonl(tmp_path / name, [row_of(r, **own) for r in (LONG, SHORT, FAILED)])
    page = open_report(source)
    assert page.title() == f"{name} · samesay"
    fields_by_view = {
        "overview": "id question response code error signature",
        "row-1": "id question sample claim node method decision warning signature",
        "row-2": "group",
        "row-3": "error",
        "label": "question prompt references response claim",
    }
    address = page.url
    for view, fields in fields_by_view.items():
        page.goto(f"{address}#{view}")
        for field in fields.split():
            expect(page.locator("main")).to_contain_text(markup(field))
        expect(page.locator("img, i")).to_have_count(0)
    assert page.seen.requests == [address]


@pytest.mark.parametrize(
    ("result", "fields"),
    [(LONG, "response claim sample instead decision warning"), (SHORT, "group"), (FAILED, "error")],
)
def test_in_a_notebook(page, result, fields):
    page.set_content(result._repr_html_())
    for field in fields.split():
        expect(page.locator("body")).to_contain_text(markup(field))
    expect(page.locator("img, script, style")).to_have_count(0)
    assert page.seen.requests == []
