// Every claim against the context and every sample.

import { claimButton } from "./answer.js";
import { contextVerdict } from "./context.js";
import { card, hint, html, words } from "./dom.js";
import { VERDICTS, riskMeter, statusTag, verdictSign } from "./risk.js";

export function gridCard(row, selection) {
  const { claims, basis } = row.samesay;
  const hasContext = basis !== "samples";
  const heard = claims.flatMap((claim) => claim.evidence.map(({ sample }) => sample));
  const samples = [...new Set(heard)].sort((a, b) => a - b);
  const heading = html(
    "tr",
    {},
    html("th", { scope: "col" }, "Claim"),
    html("th", { scope: "col" }, "Risk"),
    hasContext && html("th", { scope: "col", class: "cell context" }, "Context"),
    samples.map((sample) =>
      html("th", { scope: "col", class: "cell", "aria-label": `Sample ${sample + 1}` }, sample + 1),
    ),
  );
  const lines = claims.map((claim, index) =>
    gridLine({ ...claim, index }, hasContext, samples, selection),
  );
  const table = html("table", {}, html("thead", {}, heading), html("tbody", {}, lines));
  return card(
    { samples: "Claims × samples", context: "Claims", both: "Claims × context and samples" }[basis],
    "grid",
    html("div", { class: "scroll" }, table),
    hint(Object.keys(VERDICTS).map((verdict) => [verdictSign(verdict), ` ${verdict} `])),
  );
}

function gridLine(claim, hasContext, samples, selection) {
  const verdicts = new Map(claim.evidence.map(({ sample, verdict }) => [sample, verdict]));
  const name = html("div", {}, claimButton(claim, selection), words("span", claim.text));
  const line = html(
    "tr",
    { onclick: (event) => event.target.closest("button") || selection.choose(claim.index) },
    html("th", { scope: "row" }, name),
    html("td", {}, html("div", {}, riskMeter(claim.risk), statusTag(claim.status))),
    hasContext && html("td", { class: "cell context" }, verdictSign(contextVerdict(claim))),
    samples.map((sample) =>
      html("td", { class: "cell" }, verdicts.has(sample) && verdictSign(verdicts.get(sample))),
    ),
  );
  selection.watch((chosen) => line.classList.toggle("chosen", chosen === claim.index));
  return line;
}
