// What the documents say of a claim, and the documents in full.

import { fold, hint, html, words } from "./dom.js";
import { counted } from "./format.js";
import { quoteOf } from "./quote.js";
import { VERDICTS, verdictSign } from "./risk.js";

export function documentsOf(row) {
  return row.samesay.basis === "samples" ? [] : [row.context ?? []].flat();
}

// A claim that no passage bears on has the verdict of a silent sample.
export function contextVerdict({ sources }) {
  const found = Object.keys(VERDICTS).find((name) => sources.some((s) => s.verdict === name));
  return found ?? "silent";
}

export function passageLists(row, claim) {
  if (claim.sources.length === 0) return verdictBox("silent", "the context");
  const documents = documentsOf(row);
  return Object.keys(VERDICTS).map((verdict) => {
    const found = claim.sources.filter((source) => source.verdict === verdict);
    const quotes = found.map((source) =>
      quoteOf(documents[source.document] ?? "", null, source, `document ${source.document + 1}`),
    );
    return found.length > 0 && verdictBox(verdict, counted(found.length, "passage"), quotes);
  });
}

export function verdictBox(verdict, subject, ...children) {
  const heading = html("h4", {}, verdictSign(verdict), `${VERDICTS[verdict].heading} ${subject}`);
  return html("div", { class: `verdict ${verdict}` }, heading, children);
}

export function contextFold(row) {
  const items = documentsOf(row).map(
    (text, index) => text.trim() && html("li", { value: index + 1 }, words("div", text)),
  );
  if (items.length === 0) return null;
  return fold(
    "The context in full",
    html("ol", { class: "samples" }, items.filter(Boolean)),
    hint("An answer that is faithful to these documents is only as true as they are."),
  );
}
