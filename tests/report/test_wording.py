"""The page, the terminal and the notebook print a risk and a claim in the same words."""

import pytest
from scored_rows import long_result, row_of
from support import read_jsonl

from samesay import Claim
from samesay._cli.view import print_result

expect = pytest.importorskip("playwright.sync_api").expect

FIGURES = {0.2449: "0.24", 0.2499: "0.24", 0.25: "0.25", 0.256: "0.26", 0.495001: "0.49"}
FIGURES |= {0.5: "0.50", 0.999: "1.00"}
CALL_CLAIMS = [
    {
        "tool_calls[0].name is refund": "The model calls refund",
        "tool_calls[0].arguments.amount is 500": "refund: amount is 500",
        "tool_calls[0].arguments.items[0].name is A-1": "refund: items[0].name is A-1",
        "tool_calls[1].name is ping": "The model calls ping",
        "tool_calls[1].arguments is {}": "ping: arguments is {}",
    },
    {
        "tool_calls[0].name is pay": "The model calls pay (call 1)",
        "tool_calls[1].name is pay": "The model calls pay (call 2)",
        "tool_calls[1].arguments.note is a\nb": "pay (call 2): note is a b",
        "tool_calls[2].arguments.to is Ann": "call 3: to is Ann",
        "Read tool_calls[0].name is what it says.": "Read tool_calls[0].name is what it says.",
    },
]


def in_terminal(capsys, result):
    print_result(result)
    return " ".join(capsys.readouterr().out.split())


def test_a_risk_is_not_rounded_up_into_the_next_level(open_report, capsys):
    claims = tuple(Claim("A claim.", None, None, risk) for risk in FIGURES)
    result = long_result(risk=0.2499, claims=claims)
    page = open_report([row_of(result)], view="#row-1")
    expect(page.locator(".headline")).to_have_text("Risk 0.24low")
    expect(page.locator(".grid .meter b")).to_have_text([*FIGURES.values()])
    assert "Risk 0.24, low" in result._repr_html_()
    for risk, figure in FIGURES.items():
        assert in_terminal(capsys, long_result(risk=risk)).startswith(f"risk {figure} ")


@pytest.mark.parametrize("wording", CALL_CLAIMS)
def test_a_claim_on_a_tool_call_names_the_tool(open_report, capsys, wording):
    result = long_result(claims=tuple(Claim(text, None, None, 0.9) for text in wording))
    shown = [*wording.values()]
    page = open_report([row_of(result)], view="#row-1")
    expect(page.locator(".grid tbody .words")).to_have_text(shown)
    expect(page.locator(".claim-text")).to_have_text(shown[0])
    page.get_by_role("link", name="Label").click()
    expect(page.locator(".item:not(.overall) .words")).to_have_text(shown)
    with page.expect_download() as pending:
        page.get_by_role("button", name="Download labels").click()
    assert read_jsonl(pending.value.path())[0]["claims"] == [*wording]

    printed, notebook = in_terminal(capsys, result), " ".join(result._repr_html_().split())
    for words in shown:
        assert f"0.90 {words} " in f"{printed} "
        assert f">{words}</td>" in notebook
