"""Markdown and tool calls in a browser: the report, and the notebook's view."""

import pytest
from scored_rows import long_result, row_of, short_result, span

from samesay import Best, Claim, Decision, Doubt, Evidence, Group
from samesay._completions import message_text

expect = pytest.importorskip("playwright.sync_api").expect

ANSWER = "\r\n".join(
    [
        "## 🌉 The 🌉 bridge",
        "- It is **in *old* Velden** today.",
        "  1. Built by Eder &amp; Sons for 5\\* hotels.",
        "",
        "| Part | Length | Maker | Year | Colour | Load |",
        "|---|---|---|---|---|---|",
        "| Deck | `412 m` | Eder | 1958 | grey | 40 t |",
        "",
        "```python",
        f"toll = 9  # {'a long remark ' * 9}",
        "print(toll)",
        "```",
        "See [the plan](javascript:alert(1)), ![a view](view.png) and <img src=x.png>.",
    ]
)
SAMPLE = "🌉 Facts:\n\n| Part | Length |\n|--|--|\n| Deck | **214 m** |"
# Each claim and its doubt, as they were written and as they must read on the page.
WRITTEN = [
    ("It is **in *old* Velden** today.", "old* Velden"),
    ("Eder &amp; Sons for 5\\* hotels", "&amp; Sons for 5\\*"),
    ("Deck | `412 m`", "412"),
    ("toll = 9", "= 9"),
]
SHADED = ["It is in old Velden today.", "Eder & Sons for 5* hotels", "Deck412 m", "toll = 9"]
DOUBTED = ["old Velden", "& Sons for 5*", "412", "= 9"]
AGAINST = (Evidence(0, *span(SAMPLE, "Deck | **214 m**"), "contradicts"),)


def markdown_result(**changes):
    claims = tuple(
        Claim(
            SHADED[index],
            *span(ANSWER, source),
            0.9,
            evidence=AGAINST,
            status="contradicted",
            doubts=(Doubt(*span(ANSWER, doubt), f"other {index}"),),
        )
        for index, (source, doubt) in enumerate(WRITTEN)
    )
    return long_result(response=ANSWER, samples=(SAMPLE,), claims=claims, **changes)


def joined(locator):
    return "".join(locator.all_text_contents())


def test_marks_land_on_their_words_and_nothing_is_active(open_report):
    page = open_report([row_of(markdown_result())], view="#row-1")
    answer = page.locator(".answer")
    expect(answer.locator("h4")).to_have_text("🌉 The 🌉 bridge")
    expect(answer.locator("ul > li > ol > li")).to_have_count(1)
    for index, shown in enumerate(SHADED):
        shades = answer.locator(f"[data-claims='{index}']")
        assert joined(shades) == shown
        assert joined(shades.locator("mark")) == DOUBTED[index]
        said = shades.locator("[data-instead]")
        assert f"other {index}" in said.evaluate("e => getComputedStyle(e, '::after').content")
    expect(answer.locator("strong em")).to_have_text("old")
    expect(answer.locator("td code mark")).to_have_text("412")
    expect(answer.locator("> p")).to_have_text(
        "See the plan (javascript:alert(1)), ![a view](view.png) and <img src=x.png>."
    )
    expect(page.locator(".result").locator("a, img")).to_have_count(0)
    assert len(page.seen.requests) == 1

    expect(page.locator(".doubt")).to_have_text("old Velden → other 0")
    expect(page.locator(".quote")).to_have_text("Deck | 214 m")
    page.get_by_role("button", name="sample 1").press("Enter")
    expect(page.locator(".in-place td mark")).to_have_text(["Deck", "214 m"])
    expect(page.locator(".samples td strong")).to_have_text("214 m")
    page.get_by_role("link", name="All rows").click()
    expect(page.locator(".said")).to_contain_text("🌉 The 🌉 bridge It is in old Velden today.")


def test_tables_and_code_scroll_on_a_phone(open_report, page):
    page.set_viewport_size({"width": 360, "height": 700})
    open_report([row_of(markdown_result())], view="#row-1")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    for name in ("Table", "Code"):
        box = page.locator(".answer").get_by_role("group", name=name)
        box.press("ArrowRight")
        expect(box).not_to_have_js_property("scrollLeft", 0)


def test_the_notebook_marks_the_same_words(page):
    result = markdown_result(best=Best(0, 0.1), decision=Decision("trim", "- **Left**\n- over"))
    page.set_content(markdown_result()._repr_html_())
    assert joined(page.locator("mark")) == "".join(DOUBTED)
    assert joined(page.locator("[title^=risk]")) == "".join(SHADED)
    expect(page.locator("td code mark")).to_have_text("412")
    expect(page.locator("a, img")).to_have_count(0)
    expect(page.locator("td > div > b:first-child")).to_have_text([f"“{d}”" for d in DOUBTED])
    page.set_content(result._repr_html_())
    expect(page.locator("td > strong")).to_have_text("214 m")
    expect(page.locator("li > strong").last).to_have_text("Left")


def test_plain_text_code_reasoning_and_a_trimmed_answer(open_report):
    plain = "2*3*4 is my_own_sum,\n  and $a_1 * b_1$ &amp; <b>more</b>."
    opening = "def f(x):\n    '''Doc.\n\n    More.'''\n"
    programs = (
        Group(f"{opening}    return x", 1, True),
        Group(f"{opening}    return -x", 3, False),
    )
    results = [
        short_result(response=plain),
        short_result(response=programs[0].text, kind="code", groups=programs),
        short_result(response="<think>Perth?</think>\n\nSydney"),
        markdown_result(decision=Decision("trim", "- **Left**\n- over")),
    ]
    page = open_report([row_of(result) for result in results], view="#row-1")
    assert page.locator(".answer").inner_text() == plain
    page.evaluate("location.hash = '#row-2'")
    expect(page.locator(".groups .words")).to_have_text(["return x", "return -x"])
    assert page.locator(".answer pre").inner_text() == programs[0].text
    page.evaluate("location.hash = '#row-3'")
    expect(page.locator(".answer > p")).to_have_text("Sydney")
    page.get_by_text("Reasoning").click()
    expect(page.get_by_text("<think>Perth?</think>")).to_be_visible()
    page.evaluate("location.hash = '#row-4'")
    expect(page.locator(".decision li")).to_have_text(["Left", "over"])


def test_a_tool_call_shows_its_wrong_argument(open_report):
    def refund(amount):
        call = {"function": {"name": "refund", "arguments": f'{{"order": 7, "amount": {amount}}}'}}
        return {"role": "assistant", "content": "One **moment**.", "tool_calls": [call]}

    row = {"response": refund(500), "samples": [refund(50)]}
    text, sample = message_text(refund(500)), message_text(refund(50))
    claim = Claim(
        "tool_calls[0].arguments.amount is 500",
        *span(text, '"amount": 500'),
        0.95,
        evidence=(Evidence(0, *span(sample, '"amount": 50'), "contradicts"),),
        doubts=(Doubt(*span(text, "500"), "50"),),
    )
    page = open_report([{**row, "samesay": long_result(claims=(claim,)).to_dict()}], view="#row-1")
    expect(page.locator(".answer .tool")).to_have_text("Tool call refund")
    expect(page.locator(".answer td")).to_have_text(["7", "500"])
    expect(page.locator(".answer .shade")).to_have_text(["amount", "500"])
    expect(page.locator(".doubt")).to_have_text("500 → 50")
    expect(page.locator(".quote")).to_have_text("amount: 50")
