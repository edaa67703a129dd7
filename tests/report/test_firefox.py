"""Firefox has rules of its own for a local file's storage and downloads."""

from firefox import firefox
from scored_rows import long_result, row_of, short_result
from support import read_jsonl, run_samesay, write_jsonl


def type_keys(browser, keys):
    browser.actions.sequence("key", "keyboard").send_keys(keys).perform()


def text_of(browser, selector):
    return [element.text for element in browser.find_elements("css selector", selector)]


def test_marks_survive_a_reload_and_a_restart_and_are_downloaded(tmp_path):
    rows = [row_of(long_result(), id=2**64 + 1), row_of(short_result(), id="short")]
    source, report = write_jsonl(tmp_path / "scored.jsonl", rows), tmp_path / "report.html"
    # With this seed the long answer comes first.
    assert run_samesay("report", source, "-o", report, "--seed", 0).returncode == 0
    address, saved = f"{report.as_uri()}#label", tmp_path / "labels.jsonl"

    with firefox(tmp_path) as browser:
        from marionette_driver import Wait

        browser.navigate(address)
        browser.find_element("css selector", ".choice.low").click()
        type_keys(browser, "w")
        browser.refresh()
        assert text_of(browser, "[aria-pressed=true]") == ["✓ Right", "✕ Wrong"]
        type_keys(browser, "srww")

        browser.restart()
        browser.navigate(address)
        assert text_of(browser, "[role=status]") == ["1 of 2 labelled, 1 unfinished"]
        assert text_of(browser, ".item[aria-current=true] .words") == ["Brandt designed it."]
        browser.find_element("css selector", "button.primary").click()
        Wait(browser, timeout=60).until(lambda _: saved.exists() and saved.stat().st_size)

    labels = [(row["id"], row["correct"], row.get("claim_labels")) for row in read_jsonl(saved)]
    assert labels == [(2**64 + 1, 0, [1, 0, None, 1]), ("short", 0, None)]
