// The table of rows, with its search, filter and order.

import { report, rowOf } from "./data.js";
import { button, card, fill, html, menu, words } from "./dom.js";
import { counted, whole } from "./format.js";
import { labelTag, levelOf, riskMeter, tag } from "./risk.js";

const PAGE_SIZE = 50;

const hasLevel = (level) => (entry) => entry.risk !== null && levelOf(entry.risk) === level;
const FILTERS = {
  "all rows": () => true,
  "high risk": hasLevel("high"),
  "medium risk": hasLevel("medium"),
  "low risk": hasLevel("low"),
  "short answers": (entry) => entry.form === "short",
  "long answers": (entry) => entry.form === "long",
  "labelled wrong": (entry) => entry.wrong === true,
  "labelled right": (entry) => entry.wrong === false,
  answered: (entry) => entry.action === "answer",
  trimmed: (entry) => entry.action === "trim",
  abstained: (entry) => entry.action === "abstain",
  "with warnings": (entry) => entry.warned,
  "no score": (entry) => entry.risk === null && !entry.failed,
  failed: (entry) => entry.failed,
};
// Rows without a risk come last either way.
const ORDERS = {
  "highest risk": (a, b) => (b.risk ?? -1) - (a.risk ?? -1),
  "lowest risk": (a, b) => (a.risk ?? 2) - (b.risk ?? 2),
  "file order": (a, b) => a.number - b.number,
};

export class RowList {
  constructor() {
    this.entries = report.entries.filter((entry) => entry.listed);
    this.state = { search: "", filter: "all rows", order: "highest risk" };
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
    this.update({});
  }

  controls() {
    const pairs = (names) => names.map((name) => [name, name]);
    const filters = Object.keys(FILTERS).filter((name) => this.entries.some(FILTERS[name]));
    const search = html("input", {
      type: "search",
      placeholder: "ids, questions, answers and samples",
      oninput: (event) => this.update({ search: event.target.value }),
    });
    return html(
      "div",
      { class: "controls" },
      html("label", { class: "field wide" }, html("span", {}, "Search"), search),
      menu("Show", pairs(filters), (filter) => this.update({ filter })),
      menu("Sort by", pairs(Object.keys(ORDERS)), (order) => this.update({ order })),
    );
  }

  update(change) {
    const { search, filter, order } = Object.assign(this.state, change);
    const terms = search.toLowerCase().split(/\s+/).filter(Boolean);
    const matches = (entry) => terms.every((term) => searchText(entry).includes(term));
    this.found = this.entries.filter(FILTERS[filter]).filter(matches).sort(ORDERS[order]);
    fill(this.body);
    this.showMore();
  }

  // Returns the first of the lines that it added.
  showMore() {
    const before = this.body.children.length;
    const lines = this.found.slice(before, before + PAGE_SIZE).map(listLine);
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
    const { response, samples, samesay } = rowOf(entry);
    const texts = [entry.name, entry.question, response, samesay.error?.message, ...samples];
    entry.searchText = texts.join("\n").toLowerCase();
  }
  return entry.searchText;
}

function listLine(entry) {
  const { response, samesay } = rowOf(entry);
  const link = html("a", { href: `#row-${entry.number}`, dir: "auto" }, entry.name);
  const onclick = (event) => event.target === link || String(getSelection()) || link.click();
  const start = (text) => text.slice(0, 400);
  return html(
    "tr",
    { onclick },
    html("th", { scope: "row" }, link),
    html("td", {}, riskMeter(entry.risk, entry.failed)),
    html(
      "td",
      { class: "texts" },
      words("div", start(entry.question), "asked"),
      words("div", start(samesay.error?.message ?? response ?? ""), "said"),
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
