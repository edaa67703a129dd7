"""Passages, final answers and the best answer, in each view."""

from dataclasses import replace

import pytest
from scored_rows import context_result, row_of, short_result

from samesay import Best
from samesay._cli.view import print_result

WORKING = short_result(response="It is not Perth. The answer is Sydney.", final_answer="Sydney")
CHOSEN = replace(WORKING, best=Best(1, 0.25))


def without_samples():
    claims = tuple(replace(claim, evidence=()) for claim in context_result().claims)
    return context_result(basis="context", samples=(), samples_used=0, claims=claims)


def shown(capsys, result):
    print_result(result)
    return " ".join(capsys.readouterr().out.split())


def test_the_terminal_quotes_passages_apart_from_samples(capsys):
    text = shown(capsys, context_result())
    assert "something is unfaithful 3 of 4 claims weak · 2 documents and 3 samples" in text
    assert "document 2 contradicts: “Keller designed the bridge.” samples: 3 contradict" in text
    alone = shown(capsys, without_samples())
    assert "“1958” → the context does not say this" in alone
    assert "sample" not in alone
    assert "final Sydney" in (chosen := shown(capsys, CHOSEN))
    assert "best sample 2, with risk 0.25 Canberra" in chosen


def test_the_notebook_gives_the_context_a_column():
    page = context_result()._repr_html_()
    assert page.index("Keller designed the bridge.") < page.index("3 contradict")
    assert ">The context</th>" in page
    assert "sample" not in without_samples()._repr_html_()
    assert "Final answer: <b>Sydney</b>" in CHOSEN._repr_html_()
    assert "Best: sample 2, with risk 0.25" in CHOSEN._repr_html_()


def test_the_report_shows_passages_and_the_labeller_sees_the_documents(open_report):
    expect = pytest.importorskip("playwright.sync_api").expect
    documents = [{"text": text} for text in context_result().context]
    rows = [row_of(result, contexts=documents) for result in (context_result(), without_samples())]
    page = open_report([*rows, row_of(CHOSEN)], view="#row-1")
    expect(page.locator(".passages .quote")).to_have_text(["Keller designed the bridge."])
    expect(page.locator(".evidence > div > .contradicts h4")).to_contain_text("3 samples")
    expect(page.locator(".answer .doubted")).to_have_text(["1958", "Brandt"])
    expect(page.locator(".grid td.context")).to_have_text(["✓", "–", "✕", "–"])
    page.get_by_text("The context in full").click()
    expect(page.get_by_text("It is <b>long</b>.")).to_be_visible()
    page.evaluate("location.hash = '#row-3'")
    expect(page.locator(".final")).to_have_text("Final answer: Sydney")
    expect(page.locator(".best")).to_contain_text("Canberra")
    page = open_report(rows[1:], "--overwrite", view="#label")
    expect(page.get_by_text("It is <b>long</b>.")).to_be_visible()
