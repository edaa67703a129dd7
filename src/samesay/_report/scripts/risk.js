// How a risk and a verdict look. Each has a word or a shape, so colour is never the only sign.

import { html } from "./dom.js";

const LEVELS = Object.entries(JSON.parse(document.documentElement.dataset.levels)).sort(
  (a, b) => b[1] - a[1],
);

export const VERDICTS = {
  contradicts: { sign: "✕", heading: "Contradicted by" },
  supports: { sign: "✓", heading: "Supported by" },
  silent: { sign: "–", heading: "Not found in" },
};

const STATUS_TONES = { contradicted: "high", unverified: "medium", supported: "low" };

export function levelOf(risk) {
  return LEVELS.find(([, least]) => risk >= least)?.[0] ?? "low";
}

// To two places, but never rounded up into the next level, as "0.25 low" would be.
export function riskFigure(risk) {
  const rounded = Number(risk.toFixed(2));
  return (levelOf(rounded) === levelOf(risk) ? rounded : rounded - 0.01).toFixed(2);
}

export function bar(share, className = "") {
  const filled = html("span", { style: { width: `${100 * share}%` } });
  return html("span", { class: `bar ${className}`, "aria-hidden": "true" }, filled);
}

export function riskMeter(risk, failed = false) {
  if (risk === null) return html("span", { class: "meter none" }, failed ? "failed" : "no score");
  const level = levelOf(risk);
  return html(
    "span",
    { class: `meter ${level}` },
    html("b", {}, riskFigure(risk)),
    bar(risk),
    html("span", { class: "level" }, level),
  );
}

export function verdictSign(verdict) {
  const attributes = { class: `sign ${verdict}`, role: "img", "aria-label": verdict };
  return html("span", attributes, VERDICTS[verdict].sign);
}

export function tag(text, className = "") {
  return html("span", { class: `tag ${className}` }, text);
}

// Recipe 1 gives a claim no status.
export function statusTag(status, text = status) {
  return status && tag(text, `status ${STATUS_TONES[status]}`);
}

// `wrong` is true, false, or null where there is no label.
export function labelTag(wrong) {
  if (wrong === null || wrong === undefined) return null;
  return wrong ? tag("✕ labelled wrong", "high") : tag("✓ labelled right", "low");
}
