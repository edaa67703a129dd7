// How well risk matches the file's labels, and what any threshold would have done.

import { RISK_AXIS, SHARE_AXIS, axisUpTo, chart, curve } from "./chart.js";
import { card, fill, hint, html, menu, svg } from "./dom.js";
import { percent, whole } from "./format.js";

const DIAGONAL = [
  [0, 0],
  [1, 1],
];

// For each kind of labelled item: its name in the menu, then the words for its figures.
const SUBJECTS = {
  short: { name: "short answers", passed: "answered", wrong: "wrong" },
  long: { name: "long answers, right or wrong", passed: "answered", wrong: "wrong" },
  share: { name: "long answers, by false claims", passed: "answered", wrong: "false claims" },
  claims: { name: "claims", passed: "kept", wrong: "false" },
};

export function evaluationCard(evaluations) {
  const body = html("div");
  const show = (position) => fill(body, evaluationView(evaluations[position]));
  const choices = evaluations.map(({ subject, count }, position) => [
    position,
    `${whole(count)} ${SUBJECTS[subject].name}`,
  ]);
  show(0);
  return card(
    "Risk against the labels",
    "evaluation",
    menu("Labelled", choices, show),
    body,
    hint(
      "These figures describe the labelled rows, and promise nothing of new ones. ",
      "For a threshold with a guarantee, run ",
      html("code", {}, "samesay calibrate"),
      ".",
    ),
  );
}

function evaluationView(evaluation) {
  const { count, wrong, auroc, reliability } = evaluation;
  const names = SUBJECTS[evaluation.subject];
  const points = evaluation.thresholds.map(([threshold, passed, errors]) => ({
    threshold,
    passed,
    errors,
    share: passed / count,
    rate: passed ? errors / passed : null,
    roc: [1 - (passed - errors) / (count - wrong), 1 - errors / wrong],
  }));
  const plots = [errorPlot(points, names), auroc !== null && rocPlot(points, auroc)].filter(
    Boolean,
  );
  const readout = html("output", { for: "threshold" });
  const move = (threshold) => {
    const point = points.findLast((candidate) => candidate.threshold <= threshold);
    for (const plot of plots) plot.mark(point);
    fill(readout, thresholdSentence(threshold, point, evaluation, names));
  };
  const oninput = (event) => move(Number(event.target.value));
  const range = { type: "range", min: 0, max: 1, step: 0.01, value: 0.5 };
  move(range.value);
  return [
    html(
      "div",
      { class: "threshold" },
      html("label", { for: "threshold" }, "Threshold"),
      html("input", { id: "threshold", oninput, ...range }),
      readout,
    ),
    html(
      "div",
      { class: "charts" },
      plots.map((plot) => plot.figure),
      reliability && reliabilityPlot(reliability, names),
    ),
  ];
}

function thresholdSentence(threshold, point, { subject, count, wrong }, names) {
  const errors = subject === "share" ? "" : ` (${whole(point.errors)})`;
  return [
    `At risk ${threshold.toFixed(2)} or less: `,
    html("b", {}, `${percent(point.share)} ${names.passed}`),
    ` (${whole(point.passed)} of ${whole(count)})`,
    point.rate !== null && [
      ", with ",
      html("b", {}, `${percent(point.rate)} ${names.wrong}`),
      `${errors} among them`,
    ],
    `. With no threshold: ${percent(wrong / count)} ${names.wrong}.`,
  ];
}

// A curve with a dot that follows the slider. `place` gives null where a point has no place.
function markedPlot(options, points, place, guide) {
  const dot = svg("circle", { class: "dot", r: 5.5 });
  let scales;
  const figure = chart(options, (x, y) => {
    scales = { x, y };
    return [curve(guide, x, y, "guide"), curve(points.map(place).filter(Boolean), x, y), dot];
  });
  const mark = (point) => {
    const [across, up] = place(point) ?? [0, 0];
    dot.setAttribute("cx", scales.x(across));
    dot.setAttribute("cy", scales.y(up));
  };
  return { figure, mark };
}

function errorPlot(points, names) {
  const overall = points.at(-1).rate;
  const highest = Math.max(...points.map((point) => point.rate ?? 0));
  const options = {
    title: `Errors among those ${names.passed}`,
    x: { ...SHARE_AXIS, label: names.passed },
    y: { ...SHARE_AXIS, ...axisUpTo(highest, 0.01), label: names.wrong },
  };
  const place = ({ share, rate }) => (rate === null ? null : [share, rate]);
  return markedPlot(options, points, place, [
    [0, overall],
    [1, overall],
  ]);
}

function rocPlot(points, auroc) {
  const options = {
    title: `ROC curve, area ${auroc.toFixed(3)}`,
    x: { ...SHARE_AXIS, label: "right ones held back" },
    y: { ...SHARE_AXIS, label: "wrong ones held back" },
  };
  return markedPlot(options, [{ roc: [1, 1] }, ...points], (point) => point.roc, DIAGONAL);
}

function reliabilityPlot(bins, names) {
  const options = {
    title: "Is risk a probability?",
    x: { ...RISK_AXIS, label: "mean risk" },
    y: { ...SHARE_AXIS, label: names.wrong },
  };
  const fullest = Math.max(...bins.map(([, , count]) => count));
  return chart(options, (x, y) => [
    curve(DIAGONAL, x, y, "guide"),
    curve(bins, x, y),
    bins.map(([risk, rate, count]) =>
      svg(
        "circle",
        { class: "bin", cx: x(risk), cy: y(rate), r: 2 + 4 * Math.sqrt(count / fullest) },
        svg("title", {}, `${whole(count)} at about ${risk.toFixed(2)}: ${percent(rate)}`),
      ),
    ),
  ]);
}
