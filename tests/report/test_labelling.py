import json
from dataclasses import replace

import pytest
from scored_rows import long_result, row_of, short_result
from support import ROOT, read_jsonl, run_samesay, write_jsonl
from typer.testing import CliRunner

from samesay import Best, Decision, Policy, Result
from samesay._cli import build_app

expect = pytest.importorskip("playwright.sync_api").expect


def download(page, tmp_path):
    with page.expect_download() as pending:
        page.get_by_role("button", name="Download labels").click()
    pending.value.save_as(tmp_path / "labels.jsonl")
    return read_jsonl(tmp_path / "labels.jsonl")


def calibrated(tmp_path, *flags):
    """The policy that the command fits to the download, in this process to spare a start-up."""
    policy = tmp_path / "policy.json"
    arguments = ["calibrate", tmp_path / "labels.jsonl", *flags, "-o", policy]
    run = CliRunner().invoke(build_app(("calibrate",)), list(map(str, arguments)))
    assert run.exit_code == 0, run.exception
    return Policy.load(policy)


def test_the_sample_is_seeded_and_comes_from_the_whole_file(open_report, tmp_path):
    rows = [row_of(short_result(n / 400), id=n) for n in range(400)]
    rows += [row_of(Result(response="No idea."), id="refusal")] * 100

    def sample(*flags):
        page = open_report(rows, "--max-rows", 10, *flags, view="#label")
        return [row["id"] for row in download(page, tmp_path)]

    drawn = sample("--label-rows", 100)
    assert len(set(drawn)) == 100
    # Four standard errors: neither the worst rows nor the first are favoured.
    assert sum(drawn) / 100 == pytest.approx(200, abs=40)
    assert sample("--label-rows", 20) == drawn[:20]
    assert sample("--label-rows", 20, "--seed", 1) != drawn[:20]


def test_nothing_of_the_scores_is_shown(open_report):
    result = long_result(risk=0.57, decision=Decision("abstain", "Withheld."))
    page = open_report([row_of(result, correct=0, references=["Keller's bridge"])], view="#label")
    shown = page.locator(".to-label").inner_html()
    assert "Keller's bridge" in shown
    for hidden in ["0.57", "0.9", "risk", "shade", "Moser", "Withheld", 'aria-pressed="true"']:
        assert hidden not in shown


def test_labels_survive_a_reload_and_untouched_items_are_null(open_report, tmp_path):
    result = long_result()
    claims = [claim.text for claim in result.claims]
    earlier = {"claims": claims, "claim_labels": [0] * 4, "correct": 1, "factuality": 0}
    kept = {"id": 2**64 + 1, "cost": 1.0}
    page = open_report([row_of(result, **kept, **earlier)], view="#label")
    for key in "rsw":
        page.keyboard.press(key)
    prize = page.get_by_role("group", name="The bridge won a prize.")
    for _ in ("mark", "clear"):
        prize.get_by_role("button", name="Wrong").click()
    page.reload()
    expect(page.get_by_role("button", pressed=True)).to_have_text(["✓ Right", "✕ Wrong"])
    expect(page.get_by_role("status")).to_have_text("0 of 1 labelled, 1 unfinished")
    expected = row_of(result, **kept, correct=None, claims=claims, claim_labels=[1, None, 0, None])
    [row] = download(page, tmp_path)
    assert json.dumps(row, sort_keys=True) == json.dumps(expected, sort_keys=True)

    page = open_report([row_of(long_result(response="Another answer."))], view="#label")
    expect(page.get_by_role("status")).to_have_text("0 of 1 labelled")


def test_marks_that_the_first_release_stored_still_open(open_report, tmp_path):
    # As that release's page stored them for this file. The null is a skip.
    key = "samesay-labels-1:00e8950ce5cd52df3acebb1e8a362b6b"
    stored = '{"1":{"answer":1},"7":{"0":0,"1":1,"2":0,"3":1},"11":{"0":1,"1":0,"answer":null}}'
    page = open_report(ROOT / "tests/release/fixtures/0.1.0/scored.jsonl", view="#label")
    page.evaluate(f"localStorage.setItem('{key}', '{stored}')")
    page.reload()
    expect(page.get_by_role("status")).to_have_text("1 of 9 labelled, 2 unfinished")
    rows = download(page, tmp_path)[:4]
    assert [(row["id"], row["correct"], row.get("claim_labels")) for row in rows] == [
        ("json", None, [1, 0]),
        ("synthetic-1", 1, None),
        ("synthetic-7", None, [0, 1, 0, 1]),
        ("synthetic-2", None, None),
    ]


def test_the_answer_is_rendered_and_the_current_claim_is_pointed_at(open_report, fast_checker):
    response = "## Bridge\n\nIt opened in **1958**.\n\n- Brandt designed it.\n- It is in Velden."
    call = {
        "id": "1",
        "type": "function",
        "function": {"name": "book", "arguments": '{"to": "Graz"}'},
    }
    calling = {"role": "assistant", "content": None, "tool_calls": [call]}
    written, called = (
        row_of(fast_checker.score_row({"response": answer, "samples": [answer]}))
        for answer in (response, calling)
    )
    page = open_report([written], view="#label")
    expect(page.locator(".reading .answer strong")).to_have_text("1958")
    page.keyboard.press("r")
    expect(page.locator(".reading .answer li .pointed")).to_have_text("Brandt designed it.")
    page = open_report([called], view="#label")
    expect(page.locator(".reading .call")).to_contain_text("Graz")


def test_the_prompts_turns_and_tool_calls_and_an_unscored_context_are_shown(open_report):
    call = {"id": "1", "function": {"name": "find_capital", "arguments": "{}"}}
    prompt = [
        {"role": "user", "content": [{"type": "text", "text": "The capital?\nBe brief."}]},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "content": "It is Canberra."},
    ]
    page = open_report([row_of(short_result(), prompt=prompt)], view="#label")
    expect(page.locator(".turn h4")).to_have_text(["user", "assistant", "tool"])
    expect(page.get_by_text("find_capital")).to_be_visible()
    expect(page.get_by_text("It is Canberra.")).to_be_visible()

    row = row_of(short_result(), prompt="The capital?", context=["", "It is Canberra."])
    page = open_report([row], view="#label")
    expect(page.locator("summary")).to_have_text(["The context in full"])
    expect(page.get_by_text("It is Canberra.")).to_be_visible()


def test_a_browser_that_stores_nothing_says_so_and_still_exports(open_report, page, tmp_path):
    open_report([row_of(short_result())], view="#label")
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full'); } }")
    page.get_by_role("button", name="Wrong").click()
    expect(page.get_by_role("status")).to_contain_text("Not saved.")
    [row] = download(page, tmp_path)
    assert (row["correct"], "claims" in row) == (0, False)


@pytest.mark.parametrize(("level", "scored_as"), [("answer", "csv"), ("claim", "jsonl")])
def test_labels_go_into_calibrate_as_they_are(open_report, tmp_path, level, scored_as):
    rows = [
        # Under names of their own, and with a column of labels that the reader's must replace.
        {"said": row["response"], "samples": row["samples"], "verdict": 0}
        for row in read_jsonl(ROOT / "examples" / "labelled.jsonl")
        if ("claims" in row) == (level == "claim")
    ]
    source, scored = write_jsonl(tmp_path / "in.jsonl", rows[:24]), tmp_path / f"out.{scored_as}"
    columns = ["--column", "response=said", "--column", "correct=verdict"]
    assert run_samesay("score", source, "-o", scored, "--preset", "fast", *columns).returncode == 0
    page = open_report(scored, view="#label")
    for _ in range(20):
        page.keyboard.type("r" * page.locator(".item").count())
    expect(page.get_by_role("status")).to_have_text("20 of 24 labelled")
    assert [row["correct"] for row in download(page, tmp_path)] == [1] * 20 + [None] * 4

    policy = calibrated(tmp_path, "--max-error", 0.4, "--level", level)
    safest = min(read_jsonl(tmp_path / "labels.jsonl"), key=lambda row: row["samesay"]["risk"])
    assert policy.decide(Result.from_row(safest)).action == "answer"


def test_the_sample_that_best_chose_is_labelled_for_calibrate(open_report, tmp_path, fast_checker):
    scored = fast_checker.score("Sydney", ["Perth", "Canberra", "Canberra"])
    rows = [
        row_of(replace(scored, best=Best(1, 0.1)), prompt=f"Capital {n}?", sample_correct=[0] * 3)
        for n in range(12)
    ]
    page = open_report(rows, view="#label")
    expect(page.locator(".item .words")).to_have_text(["The answer as a whole", "A second answer"])
    expect(page.locator(".second .words")).to_have_text("Canberra")
    page.keyboard.type("wr" * 10 + "w")
    expect(page.get_by_role("status")).to_have_text("10 of 12 labelled, 1 unfinished")
    labels = [(row["correct"], row["sample_correct"]) for row in download(page, tmp_path)]
    assert labels == [(0, [None, 1, None])] * 10 + [(0, [None] * 3), (None, [None] * 3)]

    # Every first answer is wrong, so only the second ones can have earned this.
    policy = calibrated(tmp_path, "--max-error", 0.5)
    assert policy.decide(Result.from_row(rows[0])).action == "answer"

    # A mark is not carried over to another sample.
    page = open_report([{**row, "samples": ["Perth"] * 3} for row in rows], view="#label")
    expect(page.get_by_role("status")).to_have_text("0 of 12 labelled")
