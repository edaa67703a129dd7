// GAUSS's picture: the claim graphs of the answer and of one sample, and the plan between them.

import { claimButton } from "./answer.js";
import { claimsAsRead } from "./calls.js";
import { card, fill, hint, html, menu, svg, words } from "./dom.js";

const GAUSS_TITLE = "How GAUSS matches the claims";

export function transportCard(row, selection) {
  const { detail } = row.samesay;
  if (!detail?.samples?.length) {
    const how = ["Score with ", html("code", {}, "--detail")];
    return card(GAUSS_TITLE, "transport", hint(how, " to see the two claim graphs here."));
  }
  const picture = html("div", { class: "graphs" });
  let drawn;
  const show = (position) => {
    drawn = drawMatch(picture, row, detail.samples[position], selection);
    drawn.highlight(selection.chosen);
    drawn.connect();
  };
  // A box is as tall as its claim, so the lines are drawn only once the boxes are measured.
  new ResizeObserver(() => drawn.connect()).observe(picture);
  const choices = detail.samples.map(({ sample, cost }, position) => [
    position,
    `sample ${sample + 1}, cost ${cost.toFixed(2)}`,
  ]);
  show(0);
  selection.watch((chosen) => drawn.highlight(chosen));
  return card(
    GAUSS_TITLE,
    "transport",
    menu("Compare with", choices, show),
    html(
      "p",
      { class: "hint cost" },
      html("b", {}, "Cost"),
      " is how far a sample is from the answer. It is 0 if they make the same claims, and grows ",
      "as claims find no close match, lack the sample's support, or relate to one another ",
      "differently. The GAUSS score is the mean cost over the samples. It is not the risk above.",
    ),
    hint(
      "Arcs join claims of one text that are close in meaning. Bands are the transport plan: ",
      "the wider, the more of a claim is moved there. Every claim must go somewhere, so a band ",
      "is the cheapest match, not proof of support.",
    ),
    picture,
  );
}

// `connect` draws the lines between the boxes, and `highlight` brings out one claim's bands.
function drawMatch(picture, row, match, selection) {
  const { claims, detail } = row.samesay;
  if (match.claims.length === 0) {
    fill(picture, hint("This sample makes no claims, so it supports none."));
    return { connect() {}, highlight() {} };
  }
  const ours = claims.map((claim, index) =>
    graphNode(claimButton({ ...claim, index }, selection), claim.text, () =>
      selection.choose(index),
    ),
  );
  const theirs = claimsAsRead(match.claims).map((claim) => graphNode(null, claim.text));
  const heaviest = Math.max(...match.plan.map(([, , mass]) => mass));
  const bands = match.plan.map(([, , mass]) =>
    svg("path", { "stroke-width": Math.max(1, (14 * mass) / heaviest) }),
  );
  const ourArcs = strip("arcs", "Close claims of the answer");
  const theirArcs = strip("arcs", "Close claims of the sample");
  fill(
    picture,
    html("h4", { class: "ours" }, "The answer"),
    html("h4", { class: "theirs" }, `Sample ${match.sample + 1}`),
    ourArcs,
    html("ol", {}, ours),
    strip("plan", "The transport plan", bands),
    html("ol", {}, theirs),
    theirArcs,
  );
  return {
    connect() {
      if (picture.offsetHeight === 0) return;
      const [left, right] = [centresOf(ours), centresOf(theirs)];
      match.plan.forEach(([from, to], at) => {
        const [a, b] = [left[from], right[to]];
        bands[at].setAttribute("d", `M0 ${a} C50 ${a} 50 ${b} 100 ${b}`);
      });
      fill(ourArcs, arcs(detail.edges, left, 100, -1));
      fill(theirArcs, arcs(match.edges, right, 0, 1));
    },
    highlight(chosen) {
      const reached = new Set(match.plan.filter(([from]) => from === chosen).map(([, to]) => to));
      ours.forEach((node, index) => node.classList.toggle("chosen", index === chosen));
      theirs.forEach((node, index) => node.classList.toggle("chosen", reached.has(index)));
      bands.forEach((band, at) => band.classList.toggle("chosen", match.plan[at][0] === chosen));
    },
  };
}

// The middle of each box, in hundredths of their column's height.
function centresOf(nodes) {
  const column = nodes[0].parentElement.getBoundingClientRect();
  return nodes.map((node) => {
    const { top, height } = node.getBoundingClientRect();
    return (100 * (top + height / 2 - column.top)) / column.height;
  });
}

function graphNode(handle, text, onchoice) {
  const onclick = onchoice && ((event) => event.target.closest("button") || onchoice());
  return html("li", { onclick }, handle, words("span", text));
}

function arcs(edges, centres, side, outward) {
  const reach = ([from, to]) => Math.abs(from - to);
  const furthest = Math.max(1, ...edges.map(reach));
  return edges.map((edge) => {
    const [from, to, cost] = edge;
    const bulge = side + outward * (25 + (100 * reach(edge)) / furthest);
    const [a, b] = [centres[from], centres[to]];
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
