"""The page at the root of a real server."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from gated_method import FLAGS, waiting_for
from support import ROOT, importing_from

expect = pytest.importorskip("playwright.sync_api").expect
pytest.importorskip("fastapi")

from serving import serving, wait_until  # noqa: E402

TOKEN = "a-token-for-this-test-only"
MARKUP = "<img src=x.png onerror=alert(1)>"
LIMITS = ("--limit", "characters=500", "--limit", "bytes=5000", "--queue", 1)


@pytest.fixture(scope="module")
def server():
    with serving(*FLAGS, *LIMITS, "--token", TOKEN, env=importing_from(ROOT / "tests")) as running:
        running.client.headers["Authorization"] = f"Bearer {TOKEN}"
        yield running


def press(page, name):
    page.get_by_role("button", name=name).click()


def check(page):
    press(page, "Check")


def box(page, name):
    return page.get_by_role("textbox", name=name)


def texts(page):
    every = page.locator("textarea").evaluate_all("(boxes) => boxes.map((box) => box.value)")
    return [text for text in every if text]


def refused(page, words):
    check(page)
    expect(page.get_by_role("alert")).to_contain_text(words)


def wait_for_requests(server, count):
    wait_until(lambda: server.metric("samesay_requests_accepted") == count)


@pytest.fixture
def admitted(page, server):
    """The page, once it has been refused and given the token."""
    page.goto(server.url)
    expect(page.get_by_label("Token")).to_be_hidden()
    press(page, "Fill in an example")
    refused(page, "This server needs a token.")
    expect(page.get_by_label("Token")).to_be_focused()
    page.keyboard.insert_text(f" {TOKEN} ")
    return page


def test_the_examples_with_the_default_models_and_then_a_stopped_server(page):
    with serving() as running:
        page.goto(running.url)
        press(page, "Fill in an example")
        check(page)
        expect(page.locator(".claim-text")).to_have_text("It was completed in 1925.")
        expect(page.locator(".evidence .contradicts h4")).to_contain_text("3 samples")
        expect(page.locator(".doubt")).to_contain_text("1889")
        expect(page.locator(".answer .shade.high").first).to_contain_text("completed")
        page.locator(".answer .shade").first.click()
        expect(page.locator(".evidence .supports h4")).to_contain_text("3 samples")
        expect(page.locator(".evidence .meter .level")).to_have_text("low")
        expect(page.locator(".answer .shade.medium")).to_have_count(0)

        press(page, "Example with a context")
        check(page)
        expect(page.locator(".doubt")).to_contain_text("30 days")
        expect(page.locator(".passages .contradicts cite")).to_have_text("document 1")
        page.locator(".answer .shade").last.click()
        expect(page.locator(".passages .supports cite")).to_have_text("document 2")
        expect(page.locator(".evidence .meter .level")).to_have_text("low")
        paths = {request.removeprefix(running.url).split("?")[0] for request in page.seen.requests}
        assert paths == {"/", "/v1/score"}
    before = texts(page)
    refused(page, "The server did not answer. It may have stopped")
    assert texts(page) == before


def test_pasted_markup_stays_text(admitted):
    box(admitted, "Question").fill(MARKUP)
    box(admitted, "Answer to check").fill(f"Sydney {MARKUP}")
    for _ in range(3):
        press(admitted, "Remove sample 1")
    refused(admitted, "No samples.")
    press(admitted, "Add a sample")
    admitted.keyboard.insert_text(f"Canberra {MARKUP}")
    check(admitted)
    expect(admitted.locator(".question")).to_have_text(MARKUP)
    expect(admitted.locator(".samples li")).to_have_text([f"Canberra {MARKUP}"])
    expect(admitted.locator("img")).to_have_count(0)


def test_markdown_is_rendered_and_only_the_page_gets_its_layout(admitted, server):
    answer = "## Towers\n\n| Tower | City |\n| --- | --- |\n| Eiffel | **Paris** |"
    box(admitted, "Answer to check").fill(answer)
    check(admitted)
    expect(admitted.locator(".answer td strong")).to_have_text("Paris")
    row = {"response": answer, "samples": [answer]}
    assert server.score(row).json().keys() == {*row, "samesay"}
    assert server.score([], params={"layouts": ""}).json() == []


def test_every_change_of_the_text_takes_the_result_away(admitted):
    changes = [
        lambda: box(admitted, "Answer to check").press("a"),
        lambda: box(admitted, "Question").press("a"),
        lambda: box(admitted, "Sample 1").press("a"),
        lambda: box(admitted, "Context document 1").fill("The tower is in Paris."),
        lambda: press(admitted, "Remove sample 2"),
        lambda: press(admitted, "Fill in an example"),
        lambda: press(admitted, "Bring back my text"),
    ]
    for change in changes:
        check(admitted)
        expect(admitted.locator(".result")).to_be_visible()
        change()
        expect(admitted.locator("#outcome")).to_be_empty()


def test_an_edit_cancels_the_check_that_is_under_way(admitted, server, tmp_path):
    box(admitted, "Question").fill(waiting_for(tmp_path / "gate")["prompt"])
    check(admitted)
    wait_for_requests(server, 1)
    box(admitted, "Question").fill("Another question?")
    wait_for_requests(server, 0)
    expect(admitted.locator("#outcome")).to_be_empty()
    check(admitted)
    expect(admitted.locator(".question")).to_have_text("Another question?")


def test_pasted_text_outlives_examples_removals_and_reloads(page, server):
    page.goto(server.url)
    mine = {"Question": "Q", "Answer to check": "A\nB", "Sample 2": "S", "Context document 1": "D"}
    for name, text in mine.items():
        box(page, name).fill(text)
    page.reload()
    assert texts(page) == list(mine.values())
    press(page, "Remove document 1")
    press(page, "Bring back my text")
    assert texts(page) == list(mine.values())

    press(page, "Fill in an example")
    press(page, "Example with a context")
    box(page, "Answer to check").fill("An edit of the example.")
    edited = texts(page)
    page.reload()
    press(page, "Bring back my text")
    assert texts(page) == list(mine.values())
    brought = []
    for _ in range(2):
        press(page, "Bring back my text")
        brought.append(texts(page))
    assert edited in brought


def test_the_token_is_never_stored(admitted):
    box(admitted, "Question").fill("Where?")
    stored = admitted.evaluate("JSON.stringify([{ ...sessionStorage }, { ...localStorage }])")
    assert "Where?" in stored and TOKEN not in stored


def test_empty_boxes_are_left_out_and_the_numbers_match_the_form(admitted):
    box(admitted, "Sample 1").fill(" \n")
    check(admitted)
    shown = admitted.locator(".samples li")
    expect(shown).to_have_text([box(admitted, f"Sample {n}").input_value() for n in (1, 2)])
    expect(admitted.locator(".notice")).to_have_count(0)
    box(admitted, "Answer to check").fill(" ")
    refused(admitted, "No answer. Paste the answer to check.")
    expect(box(admitted, "Answer to check")).to_be_focused()


def test_a_bad_token_is_explained(admitted):
    causes = {
        f"“{TOKEN}”": "That token has a curly quote",
        f"Bearer {TOKEN}": "That token has a space",
        f"{TOKEN}\u200b": "That token has an unusual character",
        "another": "That token was refused.",
    }
    for token, words in causes.items():
        admitted.get_by_label("Token").fill(token)
        refused(admitted, words)
        expect(admitted.get_by_label("Token")).to_be_focused()


def test_too_much_text_is_explained_in_the_forms_words(admitted):
    box(admitted, "Sample 2").fill("word " * 200)
    refused(admitted, "Sample 2 has 1,000 characters, past the limit of 500: shorten it")
    box(admitted, "Answer to check").fill("word " * 120)
    refused(admitted, "The answer has 600 characters")
    box(admitted, "Context document 1").fill("word " * 2000)
    refused(admitted, "That is more text than this server takes.")


def test_a_busy_server_says_when_to_come_back(admitted, server, tmp_path):
    with ThreadPoolExecutor(1) as pool:
        pool.submit(server.score, waiting_for(tmp_path / "gate"))
        try:
            wait_for_requests(server, 1)
            refused(admitted, "The server is busy. Check again in ")
        finally:
            (tmp_path / "gate").touch()
    check(admitted)
    expect(admitted.locator(".result")).to_be_visible()


def test_a_reply_that_is_not_the_servers_is_explained(admitted):
    admitted.route("**/v1/score*", lambda route: route.fulfill(status=502, body="<h1>Bad gateway"))
    refused(admitted, "The server gave no result. The reply, with status 502")


def test_documents_stand_in_for_samples(admitted):
    for _ in range(3):
        press(admitted, "Remove sample 1")
    box(admitted, "Answer to check").fill("Refunds are given within 30 days.")
    for text in ["Hats are red.", "Refunds are given within 30 days."]:
        press(admitted, "Add a document")
        admitted.keyboard.insert_text(text)
    check(admitted)
    expect(admitted.locator(".passages cite")).to_have_text("document 2")
    expect(box(admitted, "Context document 2")).to_have_value("Refunds are given within 30 days.")


def test_a_server_that_reads_the_prompt_counts_the_question_as_a_document(page):
    with serving("--preset", "fast", "--context-from", "prompt") as running:
        page.goto(running.url)
        box(page, "Question").fill("Refunds are given within 30 days. How long do they take?")
        box(page, "Answer to check").fill("Refunds are given within 30 days.")
        box(page, "Context document 1").fill("Hats are red.")
        check(page)
        expect(page.locator(".result .facts").first).to_contain_text("2 documents")


def test_a_server_that_ignores_the_context_says_so(page):
    with serving("--preset", "fast", "--recipe", 1) as running:
        page.goto(running.url)
        press(page, "Example with a context")
        refused(page, "against samples only")
        box(page, "Sample 1").fill("You can return it within 30 days.")
        check(page)
        expect(page.locator("#outcome")).to_contain_text("The context was not used.")
