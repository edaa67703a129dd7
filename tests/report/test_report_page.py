"""The overview and the view of one row, in a browser."""

import pytest
from scored_rows import RESPONSE, long_result, row_of, short_result
from support import ROOT, read_jsonl

from samesay import Checker, Claim, Decision, Notice, Result

expect = pytest.importorskip("playwright.sync_api").expect

# Of the 3 × 2 pairs of a right and a wrong answer, only (0.57, 0.3) is ranked the wrong way round.
RISKS_AND_LABELS = [(0.1, 1), (0.9, 0), (0.3, 0), (0.57, 1), (0.2, 1)]
ROWS = [
    *(
        row_of(short_result(risk), id=f"s{risk}", prompt=f"Question {risk}?", correct=label)
        for risk, label in RISKS_AND_LABELS
    ),
    row_of(long_result(decision=Decision("trim", "It is in Velden.")), id="bridge"),
    row_of(Result(error=Notice("no-samples", "samples are needed")), id="broken"),
]


def names(page):
    return page.locator(".rows tbody a")


def test_the_overview_counts_the_file_and_lists_the_worst_first(open_report):
    page = open_report(ROWS)
    expect(page.locator(".tiles b")).to_have_text(["7", "3", "0.43", "1"])
    expect(page.locator(".decision")).to_have_text("Under the policy: 1 trimmed.")
    expect(names(page)).to_have_text(["s0.9", "s0.57", "bridge", "s0.3", "s0.2", "s0.1", "broken"])
    bars = page.locator(".summary rect title").all_text_contents()
    assert sum(int(bar.split()[0]) for bar in bars) == 6
    assert bars[18] == "1 row from 0.90 to 0.95"

    page.get_by_label("Sort by").select_option("lowest risk")
    page.get_by_label("Show").select_option("labelled wrong")
    expect(names(page)).to_have_text(["s0.3", "s0.9"])
    page.get_by_label("Show").select_option("all rows")
    page.get_by_label("Search").fill("MOSER velden")
    expect(names(page)).to_have_text(["bridge"])
    page.get_by_label("Search").fill("absent")
    expect(page.get_by_role("status").last).to_have_text("No row matches.")


def test_the_slider_shows_answered_against_wrong(open_report):
    page = open_report(ROWS)
    expect(page.get_by_role("img", name="ROC curve, area 0.833")).to_be_visible()
    for threshold, says in [
        ("0.57", "80.0% answered (4 of 5), with 25.0% wrong (1) among them."),
        ("0.56", "60.0% answered (3 of 5), with 33.3% wrong (1) among them."),
        ("0.05", "0.0% answered (0 of 5). With no threshold: 40.0% wrong."),
    ]:
        page.get_by_label("Threshold").fill(threshold)
        expect(page.locator("output")).to_contain_text(says)


def test_claim_labels_are_evaluated_by_answer_and_by_claim(open_report):
    result = long_result()
    claims = [claim.text for claim in result.claims]
    page = open_report([row_of(result, claims=claims, claim_labels=[1, 1, 0, None])])
    for position, says in enumerate(["33.3% false claims", "100.0% wrong", "(2 of 3), with 0.0%"]):
        page.get_by_label("Labelled").select_option(index=position)
        expect(page.locator("output")).to_contain_text(says)
    assert "NaN" not in page.locator("main").inner_html()


def test_a_long_answer_by_mouse(open_report):
    page = open_report(ROWS)
    page.get_by_role("link", name="bridge").click()
    shaded = page.locator(".answer .shade")
    expect(shaded).to_have_text(
        ["The bridge is in Velden.", "It opened in 1958.", "Brandt designed it."]
    )
    underlines = shaded.evaluate_all("all => all.map(s => getComputedStyle(s).borderBottomStyle)")
    assert underlines == ["none", "dotted", "solid"]
    expect(page.locator(".contradicts blockquote")).to_have_text(
        ["Keller designed it. samples 1, 3", "Moser drew it. sample 4"]
    )
    shaded.first.click()
    expect(page.locator(".supports .quote")).to_have_text(
        ["The bridge is in Velden.", "It stands in Velden."]
    )
    page.locator(".unplaced").get_by_text("The bridge won a prize.").click()
    expect(page.locator(".evidence")).to_contain_text("Not found in 3 samples")
    assert "".join(page.locator(".grid td.cell").all_text_contents()) == "✓–✓–✓–✕✕✕–––"
    expect(page.locator(".transport")).to_contain_text("--detail")
    expect(page.locator(".decision")).to_contain_text("It is in Velden.")


def test_overlapping_claims_leave_the_text_whole(open_report):
    claims = (Claim("a", 2, 30, 0.1), Claim("b", 6, 12, 0.9), Claim("c", 20, 999, 0.9))
    page = open_report([row_of(long_result(claims=claims))], view="#row-1")
    page.locator(".answer .number").evaluate_all("all => all.forEach(number => number.remove())")
    assert page.locator(".answer").text_content() == RESPONSE
    expect(page.locator(".answer .shade.high")).to_have_text(["bridge"])
    expect(page.locator(".unplaced .shade")).to_have_text(["c"])


def test_the_keyboard_reaches_a_claim_and_comes_back(open_report):
    page = open_report(ROWS)
    page.get_by_label("Search").fill("velden")
    for key in ["Tab", "Tab", "Tab", "Enter"]:
        page.keyboard.press(key)
    expect(page.get_by_role("heading", name="bridge")).to_be_focused()
    for key in ["Tab", "Tab", "Tab", "Space"]:
        page.keyboard.press(key)
    expect(page.locator(".claim-text")).to_have_text("It opened in 1958.")
    page.go_back()
    expect(page.get_by_role("link", name="bridge")).to_be_focused()
    expect(names(page)).to_have_count(1)


def test_a_short_answer_and_a_failed_row(open_report):
    page = open_report(ROWS, view="#row-2")
    expect(page.locator(".groups li")).to_have_text(["3 of 4Canberra", "1 of 4Sydney this answer"])
    page.get_by_role("link", name="Next").click()
    expect(page.locator(".question")).to_have_text("Question 0.57?")
    page.goto(page.url.replace("#row-4", "#row-7"))
    expect(page.locator(".notice.error")).to_have_text("Not scored. samples are needed")


def test_the_first_sample_may_serve_as_the_answer_and_numbers_keep_their_digits(open_report):
    scores = short_result(response_index=0).to_dict()
    page = open_report([{"samples": [2**64 + 1, 1.0], "samesay": scores}], view="#row-1")
    expect(page.locator(".answer")).to_have_text("18446744073709551617")
    expect(page.locator(".samples .words").last).to_have_text("1.0")


def test_the_picture_draws_the_real_plan(open_report):
    row = read_jsonl(ROOT / "examples" / "answers.jsonl")[0]
    result = Checker(detail=True, max_samples=2).score_row(row)
    match = result.detail["samples"][1]
    page = open_report([row_of(result)], view="#row-1")
    page.get_by_label("Compare with").select_option(index=1)
    page.locator(".graphs li").first.click()
    expect(page.locator(".graphs .plan path")).to_have_count(len(match["plan"]))
    expect(page.locator(".graphs .arcs").last.locator("path")).to_have_count(len(match["edges"]))
    reached = [match["claims"][to]["text"] for start, to, _ in match["plan"] if start == 0]
    expect(page.locator(".graphs li.chosen .words")).to_have_text([result.claims[0].text, *reached])


def test_past_the_size_limit_it_keeps_the_overview_and_the_worst_rows(open_report):
    rows = [row_of(short_result(n * 7 % 200 / 200), id=n * 7 % 200) for n in range(200)]
    page = open_report([*rows, ROWS[-1]], "--max-rows", 60)
    expect(page.locator(".notice.cut")).to_contain_text("This page lists 60 of 201 rows.")
    expect(page.locator(".tiles b").nth(1)).to_have_text("100")
    page.get_by_role("button", name="Show more").click()
    expect(names(page)).to_have_text([*map(str, range(199, 140, -1)), "broken"])

    page = open_report([{**row, "notes": "x" * 300_000} for row in rows[:9]], "--max-megabytes", 1)
    expect(names(page)).to_have_text(["56", "49", "42"])


def test_it_fits_a_phone_in_the_dark(open_report, page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme="dark")
    wide = row_of(short_result(response="x" * 300), id="y" * 300, prompt="z" * 300)
    for view in ["", "#row-6", "#row-8", "#label"]:
        open_report([*ROWS, wide], view=view)
        expect(page.locator("body")).to_have_css("background-color", "rgb(17, 21, 28)")
        assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.parametrize(("other", "warnings"), [("gate:a|version:2", 0), ("gate:b|version:1", 1)])
def test_another_version_alone_is_no_mixed_set_up(open_report, other, warnings):
    rows = [row_of(short_result(0.5), id=name) for name in "ab"]
    rows[0]["samesay"]["signature"], rows[1]["samesay"]["signature"] = "gate:a|version:1", other
    page = open_report(rows)
    expect(names(page)).to_have_count(2)
    expect(page.get_by_text("Mixed set-ups.")).to_have_count(warnings)
