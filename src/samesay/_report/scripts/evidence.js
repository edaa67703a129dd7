// What the documents and each sample say of the chosen claim.

import { passageLists, verdictBox } from "./context.js";
import { card, fill, hint, html, words } from "./dom.js";
import { counted, spanCutter } from "./format.js";
import { VERDICTS, labelTag, riskMeter, tag } from "./risk.js";

const STATUS_TONES = { supported: "low", unverified: "medium", contradicted: "high" };
const SPEAKERS = {
  samples: "the samples say",
  context: "the context says",
  both: "the context and the samples say",
};

export function whoSays(row) {
  return SPEAKERS[row.samesay.basis];
}

export function evidenceCard(row, claimsWrong, selection) {
  const body = html("div", { "aria-live": "polite" });
  selection.watch((chosen) => {
    const claim = row.samesay.claims[chosen];
    fill(
      body,
      words("p", claim.text, "claim-text"),
      html(
        "p",
        { class: "facts" },
        tag(`claim ${chosen + 1}`),
        riskMeter(claim.risk),
        claim.status && tag(claim.status, STATUS_TONES[claim.status]),
        claim.keep === false && tag("dropped by the policy", "high"),
        labelTag(claimsWrong?.[chosen]),
      ),
      claim.doubts.map((doubt) => doubtLine(row, doubt)),
      row.samesay.basis !== "samples" &&
        html("div", { class: "passages" }, passageLists(row, claim)),
      Object.keys(VERDICTS).map((verdict) => verdictList(row, claim, verdict)),
    );
  });
  return card(`What ${whoSays(row)}`, "evidence", body);
}

function doubtLine(row, { start, end, instead }) {
  const doubted = words("mark", spanCutter(row.response)(start, end), "doubted");
  return html("p", { class: "doubt" }, doubted, instead ? [" → ", words("b", instead)] : " is in doubt");
}

function verdictList(row, claim, verdict) {
  const found = claim.evidence.filter((evidence) => evidence.verdict === verdict);
  if (found.length === 0) return null;
  const samplesByQuote = new Map();
  for (const { sample, start, end } of found) {
    const quote = start === null ? "" : spanCutter(row.samples[sample])(start, end);
    samplesByQuote.set(quote, [...(samplesByQuote.get(quote) ?? []), sample + 1]);
  }
  const quotes = [...samplesByQuote].sort((a, b) => b[1].length - a[1].length);
  return verdictBox(
    verdict,
    counted(found.length, "sample"),
    quotes.map(([quote, numbers]) => {
      const source = `sample${numbers.length > 1 ? "s" : ""} ${numbers.join(", ")}`;
      if (!quote) return hint(source);
      return html("blockquote", {}, words("span", quote, "quote"), " ", html("cite", {}, source));
    }),
  );
}
