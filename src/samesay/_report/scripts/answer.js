// The text of a long answer, shaded claim by claim.

import { button, card, hint, html, words } from "./dom.js";
import { whoSays } from "./evidence.js";
import { spanCutter } from "./format.js";
import { levelOf } from "./risk.js";

export function answerCard(row, selection) {
  const { claims } = row.samesay;
  const length = Array.from(row.response).length;
  const isPlaced = ({ start, end }) => start !== null && 0 <= start && start < end && end <= length;
  // An abstention drops every claim, which says nothing of any one.
  const isTrimmed = row.samesay.decision?.action === "trim";
  const numbered = claims.map((claim, index) => ({
    ...claim,
    index,
    dropped: isTrimmed && !claim.keep,
  }));
  const placed = numbered.filter(isPlaced);
  const unplaced = numbered.filter((claim) => !isPlaced(claim));
  const text = words("div", shadedText(row.response, length, placed, selection), "answer");
  const key = ["low", "medium", "high"].map((level) => [
    html("span", { class: `shade ${level}` }, `${level} risk`),
    " ",
  ]);
  if (isTrimmed) {
    key.push(html("span", { class: "shade dropped" }, "dropped"), " ");
  }
  return card(
    "The answer",
    "answer-card",
    text,
    unplaced.length > 0 && [
      html("h4", {}, "Claims that are not in the answer word for word"),
      html(
        "ul",
        { class: "unplaced" },
        unplaced.map((claim) =>
          html(
            "li",
            { dir: "auto" },
            claimButton(claim, selection),
            html("span", {}, shade(claim.text, [claim], selection)),
          ),
        ),
      ),
    ],
    hint(key, `Choose a claim to see what ${whoSays(row)}.`),
  );
}

// Claims may overlap, so the text is cut wherever one starts or ends.
function shadedText(response, length, claims, selection) {
  const cut = spanCutter(response);
  const edges = new Set([0, length, ...claims.flatMap(({ start, end }) => [start, end])]);
  const sorted = [...edges].sort((a, b) => a - b);
  return sorted.slice(1).map((end, position) => {
    const start = sorted[position];
    const covering = claims.filter((claim) => claim.start <= start && end <= claim.end);
    if (covering.length === 0) return cut(start, end);
    const opening = covering.filter((claim) => claim.start === start);
    return [
      opening.map((claim) => html("span", { class: "glued" }, claimButton(claim, selection))),
      shade(withDoubts(cut, start, end, covering), covering, selection),
    ];
  });
}

// The text from `start` to `end`, with the doubted words of its weak claims marked.
function withDoubts(cut, start, end, claims) {
  const weak = claims.filter((claim) => claim.dropped || levelOf(claim.risk) === "high");
  const doubts = weak.flatMap((claim) => claim.doubts).sort((a, b) => a.start - b.start);
  const parts = [];
  let at = start;
  for (const doubt of doubts) {
    const [from, to] = [Math.max(doubt.start, at), Math.min(doubt.end, end)];
    if (from >= to) continue;
    parts.push(cut(at, from), html("mark", { class: "doubted" }, cut(from, to)));
    at = to;
  }
  return [...parts, cut(at, end)];
}

function shade(text, claims, selection) {
  const worst = claims.reduce((a, b) => (b.risk > a.risk ? b : a));
  const className = `shade ${levelOf(worst.risk)} ${worst.dropped ? "dropped" : ""}`;
  const onclick = () => selection.choose(worst.index);
  const span = html("span", { class: className, onclick }, text);
  selection.watch((chosen) => {
    span.classList.toggle(
      "chosen",
      claims.some((claim) => claim.index === chosen),
    );
  });
  return span;
}

// The claim's number: the handle by which a keyboard or a screen reader chooses it.
export function claimButton(claim, selection) {
  const level = levelOf(claim.risk);
  const handle = button(claim.index + 1, () => selection.choose(claim.index), {
    class: `number ${level}`,
    "aria-label": `Claim ${claim.index + 1}, ${level} risk: ${claim.text}`,
  });
  selection.watch((chosen) => handle.setAttribute("aria-pressed", chosen === claim.index));
  return handle;
}
