// The report's first view: the whole file at a glance.

import { RISK_AXIS, axisUpTo, chart } from "./chart.js";
import { report } from "./data.js";
import { fold, hint, html, notice, svg } from "./dom.js";
import { evaluationCard } from "./evaluation.js";
import { counted, percent, whole } from "./format.js";
import { levelOf } from "./risk.js";

export function overviewView(list) {
  const { overview } = report;
  const listed = list.entries.length;
  const actions = { answer: "answered", trim: "trimmed", abstain: "abstained" };
  const decisions = breakdown(overview.counts, actions);
  return html(
    "div",
    {},
    html("h2", { tabindex: -1 }, "Overview"),
    listed < overview.rows &&
      notice(
        "cut",
        `This page lists ${whole(listed)} of ${counted(overview.rows, "row")}.`,
        "It keeps the riskiest, and the first few without a score. The figures, the plots and ",
        "the sample to label come from the whole file. For more rows, raise ",
        html("code", {}, "--max-rows"),
        " and ",
        html("code", {}, "--max-megabytes"),
        ".",
      ),
    overview.setups > 1 &&
      notice(
        "warning",
        "Mixed set-ups.",
        "These rows were scored in different ways, so their risks may not compare.",
      ),
    html("div", { class: "summary" }, tiles(overview), histogram(overview.histogram)),
    decisions !== "" && notice("decision", "Under the policy:", `${decisions}.`),
    overview.evaluations.length > 0 && evaluationCard(overview.evaluations),
    list.element,
    fold(
      "Set-up",
      overview.signatures.map((signature) => hint(html("code", {}, signature))),
    ),
  );
}

// As in "3 short, 2 long". `names` has the word for each count.
function breakdown(counts, names) {
  return Object.entries(names)
    .filter(([key]) => counts[key])
    .map(([key, word]) => `${whole(counts[key])} ${word}`)
    .join(", ");
}

function tiles({ rows, mean_risk, counts }) {
  const tile = (name, value, note) =>
    html(
      "div",
      { class: "card" },
      html("dt", {}, name),
      html("dd", {}, html("b", {}, value), note),
    );
  const [high, failed, empty] = ["high", "failed", "no-score"].map((key) => counts[key] ?? 0);
  const causes = breakdown(counts, { failed: "failed", "no-score": "refused or blank" });
  return html(
    "dl",
    { class: "tiles" },
    tile("Rows", whole(rows), breakdown(counts, { short: "short", long: "long" })),
    tile("High risk", whole(high), `${percent(high / rows)} of rows`),
    tile("Mean risk", mean_risk?.toFixed(2) ?? "–", "a ranking, until calibrated"),
    tile("Not scored", whole(failed + empty), causes || "every row has a risk"),
  );
}

function histogram(counts) {
  const width = matchMedia("(max-width: 600px)").matches ? 340 : 620;
  const options = {
    title: "The spread of risk",
    width,
    height: 190,
    x: { ...RISK_AXIS, label: "risk" },
    y: { ...axisUpTo(Math.max(...counts), 1), format: whole, label: "rows" },
  };
  const figure = chart(options, (x, y) =>
    counts.map((count, bin) => {
      const [from, to] = [bin / counts.length, (bin + 1) / counts.length];
      const box = {
        x: x(from) + 1,
        width: x(to) - x(from) - 2,
        y: y(count),
        height: y(0) - y(count),
      };
      const says = `${counted(count, "row")} from ${from.toFixed(2)} to ${to.toFixed(2)}`;
      return svg("rect", { class: levelOf(from), rx: 2, ...box }, svg("title", {}, says));
    }),
  );
  return html("div", { class: "card" }, figure);
}
