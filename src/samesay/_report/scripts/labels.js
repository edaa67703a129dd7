// The reader's labels: kept in the browser, and written out for `samesay calibrate`.

import { report, rowOf } from "./data.js";
import { html } from "./dom.js";

// Readers have marks stored under this key, as {row number: {item: label}}, so neither may change.
const STORAGE_KEY = `samesay-labels-1:${report.digest}`;

export const WHOLE_ANSWER = "answer";
export const BEST_SAMPLE = "best";

export class Labels {
  constructor() {
    this.marks = {};
    this.isSaved = true;
    this.load();
  }

  load() {
    if (!this.isSaved) return;
    try {
      this.marks = JSON.parse(localStorage.getItem(STORAGE_KEY)) ?? {};
    } catch {
      this.isSaved = false;
    }
  }

  // An item is a claim's index, WHOLE_ANSWER or BEST_SAMPLE.
  // Its label is 1 for right, 0 for wrong, or null.
  get(entry, item) {
    return this.marks[entry.number]?.[item] ?? null;
  }

  set(entry, item, label) {
    // Another tab may have added labels since this one last looked.
    this.load();
    (this.marks[entry.number] ??= {})[item] = label;
    try {
      localStorage.setItem(STORAGE_KEY, JSON.stringify(this.marks));
    } catch {
      this.isSaved = false;
    }
  }

  // Calls `onchange` when another tab stores labels.
  watch(onchange) {
    addEventListener("storage", ({ key }) => {
      if (key !== STORAGE_KEY) return;
      this.load();
      onchange();
    });
  }

  unmarked(entry) {
    return itemsOf(entry).filter((item) => this.get(entry, item) === null);
  }

  // How many of the entries have a mark on every item, and how many on only some.
  progress(entries) {
    const begun = entries.filter((entry) =>
      Object.values(this.marks[entry.number] ?? {}).some((label) => label !== null),
    );
    const finished = begun.filter((entry) => this.unmarked(entry).length === 0).length;
    return { finished, unfinished: begun.length - finished };
  }

  download(entries) {
    this.load();
    const lines = entries.map((entry) => this.labelledLine(entry));
    const href = URL.createObjectURL(new Blob(lines, { type: "application/x-ndjson" }));
    html("a", { href, download: "labels.jsonl" }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }

  // The labels are joined to the row's own text: parsing it would round a long id.
  labelledLine(entry) {
    const added = { correct: this.get(entry, WHOLE_ANSWER) };
    const row = rowOf(entry);
    const claims = claimsToLabel(row);
    if (claims.length > 0) {
      added.claims = claims.map((claim) => claim.text);
      added.claim_labels = claims.map((_, index) => this.get(entry, index));
    }
    const best = sampleToLabel(row);
    if (best !== null) {
      const label = this.get(entry, BEST_SAMPLE);
      added.sample_correct = row.samples.map((_, index) => (index === best ? label : null));
    }
    return `${entry.line.slice(0, -1)},${JSON.stringify(added).slice(1)}\n`;
  }
}

export function claimsToLabel(row) {
  return row.samesay.form === "long" ? row.samesay.claims : [];
}

// A policy for --best decides on the answer that was chosen, so `calibrate` needs that one's label.
export function sampleToLabel(row) {
  return row.samesay.best?.sample ?? null;
}

// Kept on the entry, since progress is counted at every mark and a row can be large.
export function itemsOf(entry) {
  if (!entry.items) {
    const row = rowOf(entry);
    entry.items = [...claimsToLabel(row).keys(), WHOLE_ANSWER];
    if (sampleToLabel(row) !== null) entry.items.push(BEST_SAMPLE);
  }
  return entry.items;
}
