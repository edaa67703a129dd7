"""Statuses, doubts and passages; the evidence on a phone; GAUSS's picture; files of 0.1.0."""

import re

import pytest
from scored_rows import context_result, doubted_result, long_result, row_of
from support import ROOT, read_jsonl

from samesay import Claim

expect = pytest.importorskip("playwright.sync_api").expect

PHONE = {"width": 360, "height": 640}


def test_each_status_is_a_word_and_each_doubt_is_explained(open_report):
    rows = [row_of(doubted_result()), row_of(context_result(), context=context_result().context)]
    page = open_report(rows, view="#row-1")
    expect(page.locator("header .status")).to_have_text(["1 contradicted", "2 unverified"])
    statuses = ["supported", "unverified", "contradicted", "unverified"]
    expect(page.locator(".grid .status")).to_have_text(statuses)
    expect(page.locator(".doubt")).to_have_text("Brandt → Keller")
    page.locator(".answer").get_by_label("Claim 2, high risk, unverified").press("Enter")
    expect(page.locator(".doubt")).to_have_text("1958 → few or no samples mention this")

    page.get_by_role("link", name="Next").click()
    page.get_by_role("button", name="document 2").press("Enter")
    expect(page.locator(".passages .in-place")).to_have_text(context_result().context[1])
    expect(page.locator(".passages mark")).to_have_text("Keller designed the bridge.")
    page.locator(".answer").get_by_text("1958").click()
    expect(page.locator(".doubt")).to_have_text("1958 → the context does not say this")


def biography(count=14):
    """Claims of very different lengths, each matched with the sample's in reverse order."""
    texts = [f"In year {n} she {'went far and ' * (n * 5 % 19)}came home." for n in range(count)]
    response = " ".join(texts)
    starts = map(response.index, texts)
    claims = tuple(
        Claim(text, at, at + len(text), 0.3) for text, at in zip(texts, starts, strict=True)
    )
    plan = [[n, count - 1 - n, 1 / count] for n in range(count)]
    nodes = [{"text": text} for text in texts]
    match = {"sample": 0, "cost": 0.4, "claims": nodes, "edges": [], "plan": plan}
    detail = {"format": 1, "edges": [[0, 1, 0.2]], "samples": [match]}
    return row_of(long_result(response=response, claims=claims, detail=detail))


def test_on_a_phone_a_tapped_line_and_its_evidence_are_both_in_view(open_report, page):
    page.set_viewport_size(PHONE)
    open_report([biography()], view="#row-1")
    line, evidence = page.locator(".grid tbody tr").nth(12), page.locator(".evidence")
    line.evaluate("line => line.scrollIntoView({block: 'end'})")
    line.click()
    expect(evidence.locator(".claim-text")).to_contain_text("In year 12")
    expect(evidence).to_be_in_viewport(ratio=0.99)
    place = line.bounding_box()
    assert 0 <= place["y"] < place["y"] + place["height"] <= evidence.bounding_box()["y"]
    evidence.get_by_role("button", name="Close").click()
    expect(evidence).not_to_be_in_viewport()
    assert line.bounding_box()["y"] == pytest.approx(place["y"], abs=1)
    expect(line.get_by_role("button")).to_be_focused()
    page.keyboard.press("Enter")
    expect(evidence).to_be_in_viewport(ratio=0.99)
    page.keyboard.press("Escape")
    expect(evidence).not_to_be_in_viewport()


# How far each band's two ends are from the middle of their boxes, at most, in pixels.
MISSED_BY = """() => {
  const middle = (box) => box.getBoundingClientRect().top + box.offsetHeight / 2;
  const [ours, theirs] = [...document.querySelectorAll(".graphs ol")].map((ol) => [...ol.children]);
  return Math.max(...[...document.querySelectorAll(".plan path")].flatMap((band, n) => {
    const y = (at) => band.getPointAtLength(at).matrixTransform(band.getScreenCTM()).y;
    return [y(0) - middle(ours[n]), y(band.getTotalLength()) - middle(theirs.at(-1 - n))];
  }).map(Math.abs));
}"""


def test_the_picture_shows_whole_claims_and_explains_cost(open_report):
    page = open_report([biography()], view="#row-1")
    expect(page.locator(".cost")).to_contain_text("Cost is how far a sample is from the answer.")
    for size in ({"width": 1280, "height": 800}, PHONE):
        page.set_viewport_size(size)
        page.evaluate("new Promise((go) => requestAnimationFrame(() => setTimeout(go)))")
        boxes = page.locator(".graphs li, .graphs .words")
        assert boxes.evaluate_all("all => all.every((e) => e.scrollHeight <= e.clientHeight)")
        assert page.evaluate(MISSED_BY) < 2


@pytest.mark.parametrize("name", ["detailed.jsonl", "scored.jsonl", "scored.csv"])
def test_files_of_the_first_release(open_report, name):
    folder = ROOT / "tests" / "release" / "fixtures" / "0.1.0"
    page = open_report(folder / name)
    expect(page.get_by_label("Sort by")).not_to_contain_text("risk_any")
    page.evaluate("location.hash = 'row-1'")
    first = read_jsonl(folder / name.replace(".csv", ".jsonl"))[0]["samesay"]
    expect(page.locator(".headline b")).to_have_text(f"{first['risk']:.2f}")
    expect(page.locator(".answer .number")).to_have_count(len(first["claims"]))
    expect(page.locator(".status")).to_have_count(0)
    expect(page.locator("main")).not_to_contain_text(re.compile(r"undefined|null|NaN"))
