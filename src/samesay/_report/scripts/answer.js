// The text of a long answer, shaded claim by claim.

import { button, card, hint, html, words } from "./dom.js";
import { whoSays } from "./evidence.js";
import { answerText, marking, runsOf } from "./layout.js";
import { levelOf, riskFigure } from "./risk.js";

// Anything longer is left to the evidence, where it has room.
const LONGEST_INSTEAD = 40;

export function answerCard(row, selection) {
  const { claims } = row.samesay;
  const length = Array.from(row.response).length;
  const runs = runsOf(row.layouts?.response ?? [[0, length]]);
  const isSpan = ({ start, end }) => start !== null && 0 <= start && start < end && end <= length;
  const isPlaced = (claim) =>
    isSpan(claim) && runs.some(([start, end]) => claim.start < end && start < claim.end);
  // An abstention drops every claim, which says nothing of any one.
  const isTrimmed = row.samesay.decision?.action === "trim";
  const numbered = claims.map((claim, index) => ({
    ...claim,
    index,
    dropped: isTrimmed && !claim.keep,
  }));
  const placed = numbered.filter(isPlaced);
  const unplaced = numbered.filter((claim) => !isPlaced(claim));
  const text = joinShades(answerText(row, shading(placed, selection)));
  const key = ["low", "medium", "high"].map((level) => [
    html("span", { class: `shade ${level}` }, `${level} risk`),
    " ",
  ]);
  if (text.querySelector(".doubted")) {
    const example = text.querySelector("[data-instead]") && "said instead";
    key.push(html("span", { class: "key-doubted", "data-instead": example }, "doubted"), " ");
  }
  if (isTrimmed) {
    key.push(html("span", { class: "shade dropped" }, "dropped"), " ");
  }
  return card(
    "The answer",
    "answer-card",
    finalAnswer(row),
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

export function finalAnswer({ samesay: { final_answer } }) {
  if (final_answer === null) return null;
  return html("p", { class: "final" }, "Final answer: ", words("b", final_answer));
}

// A `decorate` for the answer. Claims may overlap, so a run is cut wherever one starts or ends.
function shading(claims, selection) {
  const unnumbered = new Set(claims);
  const agreed = new Set(claims.filter(isOutvoted).flatMap((claim) => claim.doubts));
  const lastMarks = new Map();
  // The style sheet prints it after the doubt's last mark, so it is no part of the answer's text.
  const sayInstead = (mark, doubt) => {
    if (!agreed.has(doubt) || !doubt.instead || doubt.instead.length > LONGEST_INSTEAD) return;
    lastMarks.get(doubt)?.removeAttribute("data-instead");
    lastMarks.set(doubt, mark);
    mark.dataset.instead = doubt.instead;
  };
  return (runStart, runEnd, shown) => {
    const here = claims.filter(({ start, end }) => start < runEnd && runStart < end);
    const cuts = here.flatMap(({ start, end }) => [start, end]);
    const inside = cuts.filter((at) => runStart < at && at < runEnd);
    const edges = [...new Set([runStart, ...inside, runEnd])].sort((a, b) => a - b);
    return edges.slice(1).map((end, position) => {
      const start = edges[position];
      const covering = here.filter((claim) => claim.start <= start && end <= claim.end);
      if (covering.length === 0) return shown(start, end);
      const opening = covering.filter((claim) => unnumbered.delete(claim));
      const doubts = covering.filter(isWeak).flatMap((claim) => claim.doubts);
      return [
        opening.map((claim) => html("span", { class: "glued" }, claimButton(claim, selection))),
        shade(marking(doubts, "doubted", sayInstead)(start, end, shown), covering, selection),
      ];
    });
  };
}

// A claim is drawn run by run. Where only emphasis or code parts its runs, they become one shade.
function joinShades(answer) {
  for (const inline of [...answer.querySelectorAll("strong, em, s, code, .tex, .url")].reverse()) {
    while (inline.firstChild?.className === "glued") inline.before(inline.firstChild);
    const only = inline.childNodes.length === 1 && inline.firstChild;
    if (!only?.dataset?.claims) continue;
    inline.replaceWith(only);
    inline.append(...only.childNodes);
    only.append(inline);
  }
  for (const later of answer.querySelectorAll(".shade")) {
    const earlier = later.previousSibling;
    if (earlier?.dataset?.claims !== later.dataset.claims) continue;
    earlier.append(...later.childNodes);
    later.remove();
  }
  return answer;
}

// What a few samples say instead is too often noise to stand in the answer's text.
function isOutvoted({ evidence, sources }) {
  const against = (found) => found.filter(({ verdict }) => verdict === "contradicts").length;
  return against(sources) > 0 || 2 * against(evidence) > evidence.length;
}

function isWeak(claim) {
  return claim.dropped || levelOf(claim.risk) === "high";
}

function shade(text, claims, selection) {
  const worst = claims.reduce((a, b) => (b.risk > a.risk ? b : a));
  const className = `shade ${levelOf(worst.risk)} ${worst.dropped ? "dropped" : ""}`;
  const onclick = () => selection.choose(worst.index);
  const indexes = claims.map((claim) => claim.index).join(" ");
  const span = html("span", { class: className, "data-claims": indexes, onclick }, text);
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
  const status = claim.status ? `, ${claim.status}` : "";
  const handle = button(claim.index + 1, () => selection.choose(claim.index), {
    class: `number ${level}`,
    "aria-label": `Claim ${claim.index + 1}, ${level} risk${status}: ${claim.text}`,
    title: `risk ${riskFigure(claim.risk)}${status}`,
  });
  selection.watch((chosen) => handle.setAttribute("aria-pressed", chosen === claim.index));
  return handle;
}
