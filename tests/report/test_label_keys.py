"""A key marks only what is on screen, no mark changes unasked, and progress is honest."""

import random

import pytest
from scored_rows import long_result, row_of, short_result, span

from samesay import Claim

expect = pytest.importorskip("playwright.sync_api").expect

LAPTOP, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 700}
CLAIMS = 16


def long_row(answer):
    texts = [f"Claim {n} of answer {answer}{' goes on' * 12}." for n in range(CLAIMS)]
    response = "\n\n".join(texts)
    claims = tuple(Claim(text, *span(response, text), 0.5) for text in texts)
    return row_of(long_result(response=response, claims=claims))


LONG_ROWS = [long_row(answer) for answer in range(3)]
SHORT_ROWS = [row_of(short_result(response=f"City {n}")) for n in range(8)]

# Asks what the browser draws at the top and the bottom of the element's text.
IS_SEEN = """(element) => {
  const { left, top, bottom } = element.getBoundingClientRect();
  const at = (y) => element.contains(document.elementFromPoint(left + 10, y));
  return at(top + 10) && at(bottom - 10);
}"""


def marks(page):
    """The stored marks, by row number and item."""
    stored = page.evaluate("JSON.parse(Object.values(localStorage)[0] ?? '{}')")
    items = ((row, item, label) for row, of in stored.items() for item, label in of.items())
    return {(row, item): label for row, item, label in items if label is not None}


def current(page):
    return page.locator(".item[aria-current=true]")


def choice(page, index, name):
    return page.locator(".item").nth(index).get_by_role("button", name=name)


def pressed(page):
    return page.get_by_role("button", pressed=True)


def title(page):
    return page.locator(".reading h3").first


@pytest.mark.parametrize("size", [LAPTOP, PHONE])
def test_the_next_answer_opens_at_its_top(open_report, page, size):
    page.set_viewport_size(size)
    open_report(LONG_ROWS, view="#label")
    for _ in range(CLAIMS):
        assert current(page).evaluate(IS_SEEN)
        page.keyboard.press("r")
    # The page has followed the claims down the answer.
    expect(title(page)).not_to_be_in_viewport()
    page.keyboard.press("r")
    expect(title(page)).to_have_text("Answer 2 of 3")
    expect(current(page)).to_contain_text("Claim 0 of")
    assert title(page).evaluate(IS_SEEN) and current(page).evaluate(IS_SEEN)
    assert len(marks(page)) == CLAIMS + 1


@pytest.mark.parametrize("size", [LAPTOP, PHONE])
def test_a_key_only_brings_back_an_item_that_was_scrolled_away(open_report, page, size):
    page.set_viewport_size(size)
    open_report(LONG_ROWS, view="#label")
    page.locator(".item").last.scroll_into_view_if_needed()
    assert not current(page).evaluate(IS_SEEN)
    page.keyboard.press("w")
    assert marks(page) == {} and current(page).evaluate(IS_SEEN)
    expect(page.get_by_text("Press the key again.")).to_be_visible()
    page.keyboard.press("w")
    assert [(item, label) for (_, item), label in marks(page).items()] == [("0", 0)]


def test_keys_do_nothing_in_another_view(open_report):
    page = open_report(SHORT_ROWS, view="#label")
    page.get_by_role("link", name="Overview").click()
    expect(page.locator(".labelling")).to_have_count(0)
    page.keyboard.type("rw")
    assert marks(page) == {}


@pytest.mark.parametrize(("key", "added"), [("s", []), ("w", [0])])
def test_a_reload_resumes_at_the_first_unmarked_answer(open_report, key, added):
    page = open_report(SHORT_ROWS, view="#label")
    page.keyboard.type("rrrrr")
    before = marks(page)
    page.reload()
    expect(title(page)).to_have_text("Answer 6 of 8")
    page.keyboard.press(key)
    assert before.items() <= marks(page).items()
    assert sorted(marks(page).values()) == added + [1] * 5


def test_a_reload_resumes_at_the_first_unmarked_claim_and_passes_marked_ones(open_report):
    page = open_report(LONG_ROWS, view="#label")
    page.keyboard.type("r" * 12 + "srr")
    page.reload()
    expect(current(page)).to_contain_text("Claim 12 of")
    assert current(page).evaluate(IS_SEEN)
    expect(page.locator(".pointed")).to_be_in_viewport()
    page.keyboard.press("w")
    expect(current(page)).to_contain_text("Claim 15 of")


def test_a_phone_opens_with_the_answer_and_the_start_of_a_tall_claim_in_view(open_report, page):
    page.set_viewport_size({"width": 375, "height": 667})
    text = f"It {'goes on and ' * 40}ends."
    result = long_result(response=text, claims=(Claim(text, 0, len(text), 0.5),))
    open_report([row_of(result, prompt="Does it end?")], view="#label")
    assert page.locator(".question").evaluate(IS_SEEN)
    item, items = current(page).bounding_box(), page.locator(".items").bounding_box()
    assert item["height"] > items["height"] and item["y"] == pytest.approx(items["y"], abs=2)
    page.keyboard.press("r")
    assert marks(page) == {("1", "0"): 1}


def test_skip_erases_nothing_and_a_mark_changes_only_on_going_back(open_report):
    page = open_report(SHORT_ROWS, view="#label")
    page.keyboard.type("rrps")
    assert list(marks(page).values()) == [1, 1]
    page.keyboard.type("ppw")
    assert sorted(marks(page).values()) == [0, 1]
    expect(title(page)).to_have_text("Answer 3 of 8")


def test_keys_past_the_end_change_nothing(open_report):
    page = open_report(SHORT_ROWS, view="#label")
    page.keyboard.type("s" + "r" * 7 + "ww")
    expect(page.get_by_text("Some items before it have no mark.")).to_be_visible()
    page.keyboard.type("urww")
    page.reload()
    expect(page.get_by_text("Every answer is labelled.")).to_be_visible()
    page.keyboard.type("wsw")
    assert list(marks(page).values()) == [1] * 8


def test_a_key_after_a_click_marks_the_next_item(open_report):
    page = open_report([row_of(long_result())], view="#label")
    choice(page, 0, "Right").click()
    page.keyboard.press("w")
    choice(page, 4, "Right").click()
    page.keyboard.press("w")
    assert marks(page) == {("1", "0"): 1, ("1", "1"): 0, ("1", "answer"): 1}
    page.keyboard.type("kkkjw")
    assert marks(page)["1", "3"] == 0


def test_a_double_click_is_one_mark_even_if_the_list_moves_under_it(open_report, page):
    page.set_viewport_size(PHONE)
    open_report(LONG_ROWS, view="#label")
    for index in range(3):
        choice(page, index, "Wrong").dblclick()
    assert [item for _, item in marks(page)] == ["0", "1", "2"]


def test_a_partly_marked_answer_is_unfinished(open_report):
    page = open_report(LONG_ROWS, view="#label")
    page.keyboard.type("rnrnr")
    expect(page.get_by_role("status")).to_have_text("0 of 3 labelled, 3 unfinished")
    expect(page.locator(".marking h3")).to_contain_text("1 of 17 marked")
    page.keyboard.type("r" * CLAIMS)
    expect(page.get_by_role("status")).to_have_text("1 of 3 labelled, 2 unfinished")


def test_a_second_tab_neither_loses_nor_flips_a_mark(open_report):
    page = open_report([row_of(long_result())], view="#label")
    other = page.context.new_page()
    other.goto(page.url)
    other.keyboard.press("r")
    expect(pressed(page)).to_have_count(1)
    page.keyboard.press("w")
    assert marks(page) == {("1", "0"): 1, ("1", "1"): 0}


def test_no_run_of_keys_scrolls_and_reloads_changes_a_mark_or_marks_the_unseen(open_report, page):
    page.set_viewport_size(LAPTOP)
    open_report([*LONG_ROWS[:1], *SHORT_ROWS[:3], row_of(long_result())], view="#label")
    draws = random.Random(0)
    before = {}
    for step in draws.choices(["r", "w", "s", "u", "scroll", "reload"], [6, 6, 4, 1, 5, 1], k=60):
        is_seen = current(page).count() and current(page).evaluate(IS_SEEN)
        if step == "reload":
            page.reload()
        elif step == "scroll":
            move = "(list, y) => { list.scrollTop = y; scrollTo(0, y); }"
            page.locator(".items").evaluate(move, draws.randrange(900))
        else:
            page.keyboard.press(step)
        after = marks(page)
        assert before.items() <= after.items()
        assert len(after) - len(before) <= (is_seen and step in "rw")
        before = after
    assert len(before) > 10
