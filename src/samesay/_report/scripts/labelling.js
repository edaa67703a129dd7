// Labelling a random sample. No risk, sample or earlier label is shown: they would sway the reader.

import { contextFold } from "./context.js";
import { entryByNumber, report, rowOf } from "./data.js";
import { button, card, fill, fold, hint, html, notice, words } from "./dom.js";
import { counted, whole } from "./format.js";
import { Labels, WHOLE_ANSWER, claimsToLabel } from "./labels.js";
import { bar } from "./risk.js";

const LABEL_KEYS = { r: 1, w: 0, s: null };
const STEP_KEYS = { n: 1, p: -1 };

export class Labelling {
  constructor() {
    this.sample = report.sample.map((number) => entryByNumber.get(number));
    this.labels = new Labels();
    this.progress = html("div", { class: "progress", role: "status" });
    this.page = html("div", { class: "to-label" });
    const heading = html("h2", { tabindex: -1 }, "Label a random sample");
    this.element = html("div", { class: "labelling" }, heading);
    if (this.sample.length === 0) {
      this.element.append(hint("No row has a risk, so there is nothing to label."));
      return;
    }
    const download = button("Download labels", () => this.labels.download(this.sample), {
      class: "primary",
    });
    this.element.append(
      this.introduction(),
      html("div", { class: "card controls" }, this.progress, download),
      this.page,
    );
    document.addEventListener("keydown", (event) => this.onKey(event));
    const resumeAt = this.sample.findLastIndex((entry) => this.labels.isTouched(entry));
    this.show(Math.max(resumeAt, 0));
  }

  introduction() {
    return hint(
      `${counted(this.sample.length, "answer")} drawn at random from the whole file, with seed `,
      `${report.seed}. Go in order and stop when you like: labels on the worst rows alone would `,
      "void the bound. Then download them and run ",
      html("code", {}, "samesay calibrate labels.jsonl --max-error 0.2 -o policy.json"),
      ".",
    );
  }

  show(position) {
    this.position = position;
    const entry = this.sample[position];
    const row = rowOf(entry);
    const claims = claimsToLabel(row);
    const references = [row.references ?? []].flat().map(readable);
    const prompt = readable(row.prompt ?? "");
    // Here a label says whether the answer is faithful, which cannot be told without them.
    const documents = contextFold(row);
    if (documents) documents.open = true;
    const stepper = (label, step) =>
      button(label, () => this.step(step), { disabled: !this.sample[position + step] });
    this.items = [
      ...claims.map((claim, index) => this.item(entry, index, claim.text)),
      this.item(entry, WHOLE_ANSWER, "The answer as a whole"),
    ];
    fill(
      this.page,
      card(
        `Answer ${whole(position + 1)} of ${whole(this.sample.length)}`,
        "",
        entry.question ? words("p", entry.question, "question") : null,
        words("div", row.response, "answer"),
        references.length > 0 && [
          html("h4", {}, "References"),
          html(
            "ul",
            { class: "references" },
            references.map((text) => words("li", text)),
          ),
        ],
        html(
          "div",
          { class: "items" },
          this.items.map((item) => item.element),
        ),
        html(
          "div",
          { class: "controls" },
          stepper("← Previous", -1),
          stepper("Next →", 1),
          keyHint(),
        ),
      ),
      documents,
      prompt !== "" && prompt !== entry.question && fold("The whole prompt", words("div", prompt)),
    );
    this.showProgress();
  }

  item(entry, key, text) {
    const choices = [
      ["✓ Right", 1, "low"],
      ["✕ Wrong", 0, "high"],
    ].map(([name, label, tone]) => {
      const toggle = () => mark(this.labels.get(entry, key) === label ? null : label);
      return { label, control: button(name, toggle, { class: `choice ${tone}` }) };
    });
    const refresh = () => {
      for (const { label, control } of choices) {
        control.setAttribute("aria-pressed", this.labels.get(entry, key) === label);
      }
    };
    const mark = (label) => {
      this.labels.set(entry, key, label);
      refresh();
      this.showProgress();
    };
    refresh();
    const className = key === WHOLE_ANSWER ? "item overall" : "item";
    const element = html(
      "div",
      { class: className, role: "group", "aria-label": text, tabindex: -1 },
      words("span", text),
      choices.map(({ control }) => control),
    );
    return { element, mark };
  }

  showProgress() {
    const done = this.sample.filter((entry) => this.labels.isTouched(entry)).length;
    fill(
      this.progress,
      html("span", {}, `${whole(done)} of ${whole(this.sample.length)} labelled`),
      bar(done / this.sample.length),
      !this.labels.isSaved &&
        notice(
          "warning",
          "Not saved.",
          "This browser refuses to store labels: download them before you leave.",
        ),
    );
  }

  step(by) {
    if (!this.sample[this.position + by]) return;
    this.show(this.position + by);
    this.items[0].element.focus({ preventScroll: true });
    this.page.scrollIntoView({ block: "nearest" });
  }

  onKey(event) {
    const isPlain = !(event.ctrlKey || event.metaKey || event.altKey || event.repeat);
    if (!this.element.isConnected || !isPlain) return;
    const key = event.key.toLowerCase();
    if (key in STEP_KEYS) this.step(STEP_KEYS[key]);
    if (!(key in LABEL_KEYS)) return;
    const focused = this.items.findIndex(({ element }) => element.contains(document.activeElement));
    const current = Math.max(focused, 0);
    this.items[current].mark(LABEL_KEYS[key]);
    if (current + 1 < this.items.length) this.items[current + 1].element.focus();
    else this.step(1);
  }
}

function keyHint() {
  const keys = { R: "right", W: "wrong", S: "skip", N: "next", P: "previous" };
  const parts = Object.entries(keys).map(([key, does]) => [html("kbd", {}, key), ` ${does} `]);
  return html("p", { class: "hint keys" }, parts);
}

function readable(value) {
  return typeof value === "string" ? value : JSON.stringify(value, null, 1);
}
