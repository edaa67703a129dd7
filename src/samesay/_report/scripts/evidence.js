// What each sample says of the chosen claim.

import { card, fill, hint, html, words } from "./dom.js";
import { counted, spanCutter } from "./format.js";
import { VERDICTS, labelTag, riskMeter, tag, verdictSign } from "./risk.js";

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
        claim.keep === false && tag("dropped by the policy", "high"),
        labelTag(claimsWrong?.[chosen]),
      ),
      Object.keys(VERDICTS).map((verdict) => verdictList(row, claim, verdict)),
    );
  });
  return card("What the samples say", "evidence", body);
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
  const heading = `${VERDICTS[verdict].heading} ${counted(found.length, "sample")}`;
  return html(
    "div",
    { class: `verdict ${verdict}` },
    html("h4", {}, verdictSign(verdict), heading),
    quotes.map(([quote, numbers]) => {
      const source = `sample${numbers.length > 1 ? "s" : ""} ${numbers.join(", ")}`;
      if (!quote) return hint(source);
      return html("blockquote", {}, words("span", quote, "quote"), " ", html("cite", {}, source));
    }),
  );
}
