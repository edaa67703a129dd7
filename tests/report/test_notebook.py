import pytest
from scored_rows import RESPONSE, doubted_result, long_result, short_result

expect = pytest.importorskip("playwright.sync_api").expect


def test_a_long_answer_is_shaded_and_its_weak_claims_are_explained(page):
    page.set_content(long_result()._repr_html_())
    expect(page.locator("p")).to_have_text(["Risk 0.50, high from 3 samples", RESPONSE])
    expect(page.get_by_title("risk 0.90")).to_have_text("Brandt designed it.")
    expect(page.get_by_title("risk 0.90")).to_have_css("text-decoration-style", "wavy")
    expect(page.locator("td:last-child")).to_have_text(
        ["3 contradict “Keller designed it.” ×2 “Moser drew it.”", "3 silent"]
    )


def test_doubted_words_stand_out_and_are_explained(page):
    page.set_content(doubted_result()._repr_html_())
    heading = "Risk 0.50, high 93% chance that something is false from 3 samples"
    expect(page.locator("p")).to_have_text([heading, RESPONSE])
    expect(page.locator("mark")).to_have_text(["1958", "Brandt"])
    expect(page.locator("mark").first).to_have_css("text-decoration-style", "wavy")
    expect(page.locator("p span").last).to_have_css("text-decoration-line", "none")
    statuses = ["0.90 contradicted", "0.70 unverified", "0.60 unverified"]
    expect(page.locator("td:first-child")).to_have_text(statuses)
    expect(page.locator("td:last-child")).to_contain_text(
        ["“Brandt” → “Keller”", "3 silent", "“1958” → few or no samples mention this"]
    )


def test_a_short_answer_shows_its_groups(page):
    page.set_content(short_result()._repr_html_())
    expect(page.locator("tr")).to_have_text(["3× Canberra", "1× Sydney ← this answer"])
