// GAUSS's picture: the claim graphs of the answer and of one sample, and the plan between them.

import { claimButton } from "./answer.js";
import { card, fill, hint, html, menu, svg, words } from "./dom.js";

const GAUSS_TITLE = "How GAUSS matches the claims";

export function transportCard(row, selection) {
  const { detail } = row.samesay;
  if (!detail?.samples?.length) {
    const how = ["Score with ", html("code", {}, "--detail")];
    return card(GAUSS_TITLE, "transport", hint(how, " to see the two claim graphs here."));
  }
  const picture = html("div", { class: "graphs" });
  let highlight;
  const show = (position) => {
    highlight = drawMatch(picture, row, detail.samples[position], selection);
    highlight(selection.chosen);
  };
  const choices = detail.samples.map(({ sample, cost }, position) => [
    position,
    `sample ${sample + 1}, cost ${cost.toFixed(2)}`,
  ]);
  show(0);
  selection.watch((chosen) => highlight(chosen));
  return card(
    GAUSS_TITLE,
    "transport",
    menu("Compare with", choices, show),
    picture,
    hint(
      "Arcs join claims of one text that are close in meaning. Bands are the transport plan: ",
      "the wider, the more of a claim is moved there. Every claim must go somewhere, so a band ",
      "is the cheapest match, not proof of support.",
    ),
  );
}

// Returns a function that brings out one claim's bands.
function drawMatch(picture, row, match, selection) {
  const { claims, detail } = row.samesay;
  if (match.claims.length === 0) {
    fill(picture, hint("This sample makes no claims, so it supports none."));
    return () => {};
  }
  const centre = (count) => (index) => (100 * (index + 0.5)) / count;
  const [left, right] = [centre(claims.length), centre(match.claims.length)];
  const ours = claims.map((claim, index) =>
    graphNode(claimButton({ ...claim, index }, selection), claim.text, () =>
      selection.choose(index),
    ),
  );
  const theirs = match.claims.map((claim) => graphNode(null, claim.text));
  const heaviest = Math.max(...match.plan.map(([, , mass]) => mass));
  const bands = match.plan.map(([from, to, mass]) =>
    svg("path", {
      d: `M0 ${left(from)} C50 ${left(from)} 50 ${right(to)} 100 ${right(to)}`,
      "stroke-width": Math.max(1, (14 * mass) / heaviest),
    }),
  );
  fill(
    picture,
    html("h4", { class: "ours" }, "The answer"),
    html("h4", { class: "theirs" }, `Sample ${match.sample + 1}`),
    strip("arcs", "Close claims of the answer", arcs(detail.edges, left, 100, -1)),
    html("ol", {}, ours),
    strip("plan", "The transport plan", bands),
    html("ol", {}, theirs),
    strip("arcs", "Close claims of the sample", arcs(match.edges, right, 0, 1)),
  );
  return (chosen) => {
    const reached = new Set(match.plan.filter(([from]) => from === chosen).map(([, to]) => to));
    ours.forEach((node, index) => node.classList.toggle("chosen", index === chosen));
    theirs.forEach((node, index) => node.classList.toggle("chosen", reached.has(index)));
    bands.forEach((band, at) => band.classList.toggle("chosen", match.plan[at][0] === chosen));
  };
}

function graphNode(handle, text, onchoice) {
  const onclick = onchoice && ((event) => event.target.closest("button") || onchoice());
  return html("li", { title: text, onclick }, handle, words("span", text));
}

function arcs(edges, centreOf, side, outward) {
  const reach = ([from, to]) => Math.abs(from - to);
  const furthest = Math.max(1, ...edges.map(reach));
  return edges.map((edge) => {
    const [from, to, cost] = edge;
    const bulge = side + outward * (25 + (100 * reach(edge)) / furthest);
    const [a, b] = [centreOf(from), centreOf(to)];
    return svg("path", {
      d: `M${side} ${a} C${bulge} ${a} ${bulge} ${b} ${side} ${b}`,
      "stroke-width": 0.6 + 2.4 * Math.max(0, 1 - cost) ** 2,
    });
  });
}

// Stretches to its cell, so the picture fits any width while the text keeps its size.
function strip(className, label, paths) {
  const box = { viewBox: "0 0 100 100", preserveAspectRatio: "none" };
  return svg("svg", { class: className, role: "img", "aria-label": label, ...box }, paths);
}
