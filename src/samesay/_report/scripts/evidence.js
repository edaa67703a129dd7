// What the documents and each sample say of the chosen claim.

import { contextVerdict, passageLists, verdictBox } from "./context.js";
import { card, fill, hint, html, words } from "./dom.js";
import { counted, spanCutter } from "./format.js";
import { excerpt } from "./layout.js";
import { quoteOf } from "./quote.js";
import { VERDICTS, labelTag, riskMeter, statusTag, tag } from "./risk.js";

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
  const evidence = card(`What ${whoSays(row)}`, "evidence", body);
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
        statusTag(claim.status),
        claim.keep === false && tag("dropped by the policy", "high"),
        labelTag(claimsWrong?.[chosen]),
      ),
      claim.doubts.map((doubt) => doubtLine(row, claim, doubt)),
      row.samesay.basis !== "samples" &&
        html("div", { class: "passages" }, passageLists(row, claim)),
      Object.keys(VERDICTS).map((verdict) => verdictList(row, claim, verdict)),
    );
    evidence.scrollTop = 0;
  });
  return evidence;
}

function doubtLine(row, claim, { start, end, instead }) {
  const doubted = words("mark", excerpt(row.response, row.layouts?.response, start, end), "doubted");
  const said = instead ? words("b", instead) : unsaid(row.samesay.basis, claim);
  return html("p", { class: "doubt" }, doubted, " → ", said);
}

// In the words of the terminal and the notebook: `unsaid` in marks.py.
function unsaid(basis, claim) {
  if (basis !== "samples") {
    const verdict = contextVerdict(claim);
    if (verdict === "contradicts") return "the context says otherwise";
    if (basis === "context" || verdict === "silent") return "the context does not say this";
  }
  if (claim.status === "contradicted") return "the samples say otherwise";
  return "few or no samples mention this";
}

function verdictList(row, claim, verdict) {
  const found = claim.evidence.filter((evidence) => evidence.verdict === verdict);
  if (found.length === 0) return null;
  const byQuote = new Map();
  for (const evidence of found) {
    const { sample, start, end } = evidence;
    const quote = start === null ? "" : spanCutter(row.samples[sample])(start, end);
    byQuote.set(quote, [...(byQuote.get(quote) ?? []), evidence]);
  }
  const quotes = [...byQuote].sort((a, b) => b[1].length - a[1].length);
  return verdictBox(
    verdict,
    counted(found.length, "sample"),
    quotes.map(([quote, alike]) => {
      const numbers = alike.map(({ sample }) => sample + 1);
      const source = `sample${numbers.length > 1 ? "s" : ""} ${numbers.join(", ")}`;
      if (!quote) return hint(source);
      const [{ sample }] = alike;
      return quoteOf(row.samples[sample], row.layouts?.samples[sample], alike[0], source);
    }),
  );
}
