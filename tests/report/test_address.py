"""The list's search, filter and order live in the page's address."""

import pytest
from scored_rows import long_result, row_of, short_result

expect = pytest.importorskip("playwright.sync_api").expect

ROWS = [
    row_of(long_result(risk=0.2, risk_any=0.95), id="a & é?"),
    row_of(long_result(risk=0.6, risk_any=0.7), id="b"),
    row_of(short_result(0.8, risk_any=0.8), id="c"),
    row_of(long_result(risk=0.9), id="recipe 1"),
]


def listed(page, *names):
    expect(page.locator(".rows tbody a")).to_have_text(list(names))


def test_settings_survive_a_reload_a_row_and_the_history(open_report):
    page = open_report(ROWS)
    page.get_by_label("Sort by").select_option("highest risk_any")
    listed(page, "a & é?", "c", "b", "recipe 1")
    expect(page.locator(".rows .any")).to_have_text(["risk_any 95%", "risk_any 70%"])
    page.get_by_label("Show").select_option("long answers")
    page.get_by_label("Search").press_sequentially("& é?")
    listed(page, "a & é?")
    address = "#overview?search=%26+%C3%A9%3F&show=long&sort=risk_any"
    expect(page).to_have_url(page.url.partition("#")[0] + address)
    page.reload()
    listed(page, "a & é?")
    expect(page.get_by_label("Search")).to_have_value("& é?")

    page.go_back()  # over the whole search, and not one key of it
    listed(page, "a & é?", "b", "recipe 1")
    page.go_back()
    expect(page.get_by_label("Show")).to_have_value("all")
    page.go_forward()
    page.get_by_role("link", name="a & é?").click()
    page.reload()
    page.get_by_role("link", name="Next").click()
    expect(page.locator("h2")).to_have_text("b")
    page.get_by_role("link", name="Label", exact=True).click()
    page.get_by_role("link", name="Overview").click()
    listed(page, "a & é?", "b", "recipe 1")


def test_shared_links_old_links_and_unknown_settings(open_report):
    page = open_report(ROWS, view="#overview?sort=risk_any-ascending")
    listed(page, "b", "c", "a & é?", "recipe 1")
    for address, heading in [("row-3", "c"), ("label", "Label a"), ("overview", "Overview")]:
        page.evaluate("address => location.hash = address", address)
        expect(page.locator("h2")).to_contain_text(heading)
    listed(page, "recipe 1", "c", "b", "a & é?")
    page.evaluate("location.hash = 'row-9?show=constructor&sort=file&other=%'")
    expect(page.locator(".notice")).to_have_text("Row 9 is not in this page.")
    listed(page, "a & é?", "b", "c", "recipe 1")
