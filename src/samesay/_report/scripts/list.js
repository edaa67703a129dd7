// The table of rows, with its search, filter and order.

import { addressOf } from "./address.js";
import { fieldsOf, report, rowOf } from "./data.js";
import { button, card, fill, html, menu, words } from "./dom.js";
import { chance, counted, whole } from "./format.js";
import { excerpt, runsOf } from "./layout.js";
import { labelTag, levelOf, riskMeter, tag } from "./risk.js";

const PAGE_SIZE = 50;
const PREVIEW = 400; // characters

const hasLevel = (level) => (entry) => entry.risk !== null && levelOf(entry.risk) === level;
// The keys stand in addresses, which people keep and share, so they must not change.
const FILTERS = {
  all: ["all rows", () => true],
  high: ["high risk", hasLevel("high")],
  medium: ["medium risk", hasLevel("medium")],
  low: ["low risk", hasLevel("low")],
  short: ["short answers", (entry) => entry.form === "short"],
  long: ["long answers", (entry) => entry.form === "long"],
  wrong: ["labelled wrong", (entry) => entry.wrong === true],
  right: ["labelled right", (entry) => entry.wrong === false],
  answered: ["answered", (entry) => entry.action === "answer"],
  trimmed: ["trimmed", (entry) => entry.action === "trim"],
  abstained: ["abstained", (entry) => entry.action === "abstain"],
  warnings: ["with warnings", (entry) => entry.warned],
  unscored: ["no score", (entry) => entry.risk === null && !entry.failed],
  failed: ["failed", (entry) => entry.failed],
};
// Rows without the figure come last either way.
const highest = (name) => (a, b) => (b[name] ?? -1) - (a[name] ?? -1);
const lowest = (name) => (a, b) => (a[name] ?? 2) - (b[name] ?? 2);
const ORDERS = {
  risk: ["highest risk", highest("risk")],
  "risk-ascending": ["lowest risk", lowest("risk")],
  risk_any: ["highest risk_any", highest("risk_any")],
  "risk_any-ascending": ["lowest risk_any", lowest("risk_any")],
  file: ["file order", (a, b) => a.number - b.number],
};
const LIST_DEFAULTS = { search: "", show: "all", sort: "risk" };

export class RowList {
  // `onchange(isSameStep)` is told when the reader changes the list.
  constructor(onchange) {
    this.entries = report.entries.filter((entry) => entry.listed);
    this.onchange = onchange;
    this.body = html("tbody");
    this.status = html("p", { class: "hint", role: "status" });
    this.more = button("Show more", () => this.showMore().querySelector("a").focus());
    const headings = ["Row", "Risk", "Question and answer", "Notes"];
    const head = html(
      "tr",
      {},
      headings.map((name) => html("th", { scope: "col" }, name)),
    );
    const table = html("table", {}, html("thead", {}, head), this.body);
    this.element = card("Rows", "rows", this.controls(), this.status, table, this.more);
  }

  controls() {
    const hasRiskAny = this.entries.some((entry) => entry.risk_any !== null);
    const named = (table, isOffered) =>
      Object.entries(table)
        .filter(([key]) => isOffered(key))
        .map(([key, [name]]) => [key, name]);
    const filters = named(FILTERS, (key) => this.entries.some(FILTERS[key][1]));
    const orders = named(ORDERS, (key) => hasRiskAny || !key.startsWith("risk_any"));
    const search = html("input", {
      type: "search",
      placeholder: "ids, questions, answers and samples",
      oninput: () => this.changed(true),
      onchange: () => (this.isTyping = false),
    });
    const show = menu("Show", filters, () => this.changed(false));
    const sort = menu("Sort by", orders, () => this.changed(false));
    this.fields = { search, show: show.control, sort: sort.control };
    const searching = html("label", { class: "field wide" }, html("span", {}, "Search"), search);
    return html("div", { class: "controls" }, searching, show, sort);
  }

  // The keys of one search are one step of the browser's history.
  changed(isTyping) {
    this.update();
    this.onchange(isTyping && this.isTyping);
    this.isTyping = isTyping;
  }

  // Sets the list as an address says. A choice that is not on offer gives the default.
  restore(query) {
    for (const [name, field] of Object.entries(this.fields)) {
      field.value = query.get(name) ?? "";
      field.value ||= LIST_DEFAULTS[name];
    }
    this.isTyping = false;
    this.update();
  }

  update() {
    const state = Object.entries(this.fields).map(([name, field]) => [name, field.value]);
    const query = new URLSearchParams(state.filter(([name, value]) => value !== LIST_DEFAULTS[name]));
    // A reader who comes back from a row finds the list as long as they left it.
    if (String(query) === this.query?.toString()) return;
    this.query = query;
    const { search, show, sort } = Object.fromEntries(state);
    const terms = search.toLowerCase().split(/\s+/).filter(Boolean);
    const matches = (entry) => terms.every((term) => searchText(entry).includes(term));
    this.found = this.entries.filter(FILTERS[show][1]).filter(matches).sort(ORDERS[sort][1]);
    fill(this.body);
    this.showMore();
  }

  // Returns the first of the lines that it added.
  showMore() {
    const before = this.body.children.length;
    const lines = this.found
      .slice(before, before + PAGE_SIZE)
      .map((entry) => listLine(entry, this.query));
    this.body.append(...lines);
    const [shown, found] = [before + lines.length, this.found.length];
    this.more.hidden = shown === found;
    fill(
      this.status,
      found ? `Showing ${whole(shown)} of ${counted(found, "row")}.` : "No row matches.",
    );
    return lines[0];
  }
}

function searchText(entry) {
  if (entry.searchText === undefined) {
    const { response, samples, samesay } = fieldsOf(entry);
    const texts = [entry.name, entry.question, response, samesay.error?.message, ...samples];
    entry.searchText = texts.join("\n").toLowerCase();
  }
  return entry.searchText;
}

function listLine(entry, query) {
  const { response, samesay, layouts } = rowOf(entry);
  const href = addressOf(`row-${entry.number}`, query);
  const link = html("a", { href, dir: "auto" }, entry.name);
  const onclick = (event) => event.target === link || String(getSelection()) || link.click();
  const start = (text) => text.slice(0, PREVIEW);
  // The answer may come after a long block of reasoning.
  const blocks = layouts?.response?.filter(([kind]) => kind !== "reasoning");
  const from = runsOf(blocks ?? [])[0]?.[0] ?? 0;
  const said = samesay.error?.message ?? excerpt(response, blocks, from, from + PREVIEW);
  const hasTwoRisks = entry.form === "long" && entry.risk_any !== null;
  return html(
    "tr",
    { onclick },
    html("th", { scope: "row" }, link),
    html(
      "td",
      {},
      riskMeter(entry.risk, entry.failed),
      hasTwoRisks && html("div", { class: "any" }, `risk_any ${chance(entry.risk_any)}`),
    ),
    html(
      "td",
      { class: "texts" },
      words("div", start(entry.question), "asked"),
      words("div", said, "said"),
    ),
    html(
      "td",
      { class: "notes" },
      labelTag(entry.wrong),
      entry.action && tag(entry.action),
      [...new Set(samesay.warnings.map(({ code }) => code))].map((code) => tag(code, "medium")),
    ),
  );
}
