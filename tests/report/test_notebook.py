import pytest
from scored_rows import RESPONSE, long_result, short_result

expect = pytest.importorskip("playwright.sync_api").expect


def test_a_long_answer_is_shaded_and_its_weak_claims_are_explained(page):
    page.set_content(long_result()._repr_html_())
    expect(page.locator("p")).to_have_text(["Risk 0.50, high from 3 samples", RESPONSE])
    expect(page.get_by_title("risk 0.90")).to_have_text("Brandt designed it.")
    expect(page.get_by_title("risk 0.90")).to_have_css("text-decoration-style", "wavy")
    expect(page.locator("td:last-child")).to_have_text(
        ["3 contradict “Keller designed it.” ×2 “Moser drew it.”", "3 silent"]
    )


def test_a_short_answer_shows_its_groups(page):
    page.set_content(short_result()._repr_html_())
    expect(page.locator("tr")).to_have_text(["3× Canberra", "1× Sydney ← this answer"])
