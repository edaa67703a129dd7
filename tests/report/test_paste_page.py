"""The page at the root of a real server."""

import pytest

expect = pytest.importorskip("playwright.sync_api").expect
pytest.importorskip("fastapi")

from serving import serving  # noqa: E402

TOKEN = "a-token-for-this-test-only"
MARKUP = "<img src=x.png onerror=alert(1)>"


@pytest.fixture(scope="module")
def server():
    with serving("--preset", "fast", "--limit", "characters=500", "--token", TOKEN) as running:
        yield running


def check(page):
    page.get_by_role("button", name="Check").click()


@pytest.fixture
def admitted(page, server):
    """The page, once it has been refused and given the token."""
    page.goto(server.url)
    expect(page.get_by_label("Token")).to_be_hidden()
    page.get_by_role("button", name="Fill in an example").click()
    check(page)
    expect(page.get_by_role("alert")).to_contain_text("This server needs a token.")
    expect(page.get_by_label("Token")).to_be_focused()
    page.keyboard.type(TOKEN)
    return page


def test_the_example_is_scored_and_its_evidence_opens(admitted, server):
    check(admitted)
    expect(admitted.locator(".claim-text")).to_contain_text("1925")
    admitted.locator(".answer .shade").first.click()
    expect(admitted.locator(".supports .quote").first).to_contain_text("Paris")
    assert set(admitted.seen.requests) == {f"{server.url}/", f"{server.url}/v1/score"}


def test_pasted_markup_stays_text(admitted):
    admitted.get_by_label("Question").fill(MARKUP)
    admitted.get_by_label("Answer to check").fill(f"Sydney {MARKUP}")
    for _ in range(3):
        admitted.get_by_label("Remove sample 1").click()
    check(admitted)
    expect(admitted.get_by_role("alert")).to_contain_text("No samples.")
    admitted.get_by_role("button", name="Add a sample").click()
    admitted.keyboard.insert_text(f"Canberra {MARKUP}")
    check(admitted)
    expect(admitted.locator(".question")).to_have_text(MARKUP)
    expect(admitted.locator(".samples li")).to_have_text([f"Canberra {MARKUP}"])
    expect(admitted.locator("img")).to_have_count(0)


def test_refusals_are_shown_with_their_cause(admitted):
    admitted.get_by_label("Answer to check").fill("word " * 200)
    check(admitted)
    expect(admitted.get_by_role("alert")).to_contain_text("past the limit of 500")
    admitted.get_by_label("Token").fill("another")
    check(admitted)
    expect(admitted.get_by_role("alert")).to_contain_text("That token was refused.")


def test_a_context_stands_in_for_samples(admitted):
    admitted.reload()
    admitted.get_by_label("Answer to check").fill("Refunds are given within 30 days.")
    admitted.get_by_label("Context").fill("Hats are red. Refunds are given within 30 days.")
    check(admitted)
    admitted.get_by_label("Token").fill(TOKEN)
    check(admitted)
    expect(admitted.locator(".passages .quote")).to_contain_text("30 days")
