// Labelling a random sample, by pointer or by key.
//
// A key marks the current item, and only while that item is on screen. The page itself moves on to
// unmarked items alone, so a mark changes only if the reader went back to it.

import { claimsAsRead } from "./calls.js";
import { entryByNumber, report, rowOf } from "./data.js";
import { button, fill, hint, html, notice, words } from "./dom.js";
import { counted, whole } from "./format.js";
import { BEST_SAMPLE, Labels, WHOLE_ANSWER, claimsToLabel, itemsOf } from "./labels.js";
import { SECOND_ANSWER, readingPane } from "./reading.js";
import { bar } from "./risk.js";

// An item's padding. With no more than this hidden, all of its text can be read.
const ITEM_PADDING = 8;

export class Labelling {
  constructor() {
    this.sample = report.sample.map((number) => entryByNumber.get(number));
    this.labels = new Labels();
    const heading = html("h2", { tabindex: -1 }, "Label a random sample");
    this.element = html("div", { class: "labelling" }, heading);
    if (this.sample.length === 0) {
      this.element.append(hint("No row has a risk, so there is nothing to label."));
      return;
    }
    this.progress = html("div", { class: "progress", role: "status" });
    const download = button("Download labels", () => this.labels.download(this.sample), {
      class: "primary",
    });
    this.top = html("div", { class: "card controls" }, this.progress, download);
    this.page = html("div", { class: "to-label" });
    this.element.append(this.introduction(), this.top, this.page);
    document.addEventListener("keydown", (event) => this.onKey(event));
    this.labels.watch(() => this.onOtherTab());
    this.show(Math.max(this.nextUnfinished(0), 0));
    this.setCurrent(this.nextUnmarked(0));
    // The view is put in the page after this, and again each time that the reader comes back to it.
    const reveal = () => {
      if (!this.element.isConnected) return;
      this.revealAnswer();
      this.revealCurrent();
    };
    queueMicrotask(reveal);
    addEventListener("hashchange", reveal);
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
    this.entry = this.sample[position];
    const row = rowOf(this.entry);
    const claims = claimsAsRead(claimsToLabel(row));
    const title = `Answer ${whole(position + 1)} of ${whole(this.sample.length)}`;
    this.reading = readingPane(row, this.entry.question, title);
    this.items = itemsOf(this.entry).map((key, index) => this.item(key, index, claims[index]));
    this.count = html("span", { class: "hint" });
    this.note = html("p", { class: "hint note", "aria-live": "polite", tabindex: -1 });
    const asked = `Is it ${row.samesay.basis === "samples" ? "right" : "faithful to the context"}?`;
    const stepper = (label, by) =>
      button(label, () => this.step(by), { disabled: !this.sample[position + by] });
    const pane = html(
      "section",
      { class: "card marking" },
      html("h3", {}, asked, this.count),
      html(
        "div",
        { class: "items" },
        this.items.map((item) => item.element),
      ),
      this.note,
      html(
        "div",
        { class: "controls" },
        stepper("← Previous", -1),
        stepper("Next →", 1),
        button("First unmarked", () => this.resume()),
      ),
      keyHint(),
    );
    fill(this.page, this.reading.element, pane);
    this.refresh();
  }

  item(key, index, claim) {
    const choices = [
      ["✓ Right", 1, "low"],
      ["✕ Wrong", 0, "high"],
    ].map(([name, label, tone]) => ({
      label,
      control: button(name, (event) => this.onChoice(event, index, label), {
        class: `choice ${tone}`,
        // The focus would make this item the current one, even on a click that is ignored.
        onmousedown: (event) => event.preventDefault(),
      }),
    }));
    const text = claim?.text ?? (key === WHOLE_ANSWER ? "The answer as a whole" : SECOND_ANSWER);
    const element = html(
      "div",
      {
        class: claim ? "item" : "item overall",
        role: "group",
        "aria-label": text,
        tabindex: -1,
        onfocusin: () => index !== this.current && this.setCurrent(index),
      },
      words("span", text),
      choices.map(({ control }) => control),
    );
    return { key, claim, choices, element };
  }

  refresh() {
    for (const item of this.items) {
      item.label = this.labels.get(this.entry, item.key);
      for (const { label, control } of item.choices) {
        control.setAttribute("aria-pressed", String(item.label === label));
      }
    }
    const marked = this.items.filter((item) => item.label !== null).length;
    fill(this.count, this.items.length > 1 && `${marked} of ${this.items.length} marked`);
    const { finished, unfinished } = this.labels.progress(this.sample);
    const counts = [`${whole(finished)} of ${whole(this.sample.length)} labelled`];
    if (unfinished > 0) counts.push(`${whole(unfinished)} unfinished`);
    fill(
      this.progress,
      html("span", {}, counts.join(", ")),
      bar(finished / this.sample.length),
      !this.labels.isSaved &&
        notice(
          "warning",
          "Not saved.",
          "This browser refuses to store labels: download them before you leave.",
        ),
    );
  }

  // These two give -1 if there is none from `start` on.
  nextUnmarked(start) {
    return this.items.findIndex((item, index) => index >= start && item.label === null);
  }

  nextUnfinished(start) {
    return this.sample.findIndex(
      (entry, position) => position >= start && this.labels.unmarked(entry).length > 0,
    );
  }

  // With an index of -1, no item is current and a key marks nothing.
  setCurrent(index) {
    this.current = index;
    this.items.forEach(({ element }, i) => element.setAttribute("aria-current", `${i === index}`));
    this.reading.pointAt(this.items[index]?.claim, this.items[index]?.key === BEST_SAMPLE);
    fill(this.note, index < 0 && this.whatIsLeft());
  }

  whatIsLeft() {
    if (this.nextUnfinished(0) < 0) return "Every answer is labelled. Download the labels.";
    if (this.nextUnfinished(this.position + 1) >= 0) return "That is the end of this answer.";
    return "That is the end of the sample. Some items before it have no mark.";
  }

  moveTo(index) {
    this.setCurrent(index);
    (this.items[index]?.element ?? this.note).focus({ preventScroll: true });
    this.revealCurrent();
  }

  // The item after it comes into view too, so that the reader sees that there is more.
  revealCurrent() {
    if (this.current < 0) return;
    this.items[this.current + 1]?.element.scrollIntoView({ block: "nearest" });
    const { element } = this.items[this.current];
    element.scrollIntoView({ block: "nearest" });
    // An item that is taller than its list is read from its first line.
    const list = element.parentElement;
    const hidden = list.getBoundingClientRect().top - element.getBoundingClientRect().top;
    if (hidden > 0) list.scrollTop -= hidden;
  }

  // From its top, or from the claim at which the reader left off.
  revealAnswer() {
    // In one column, the items would cover an answer that began below the heading.
    if (getComputedStyle(this.page).display !== "grid") this.page.scrollIntoView();
    else if (this.top.getBoundingClientRect().top < 0) this.top.scrollIntoView();
    if (this.current > 0) this.reading.reveal();
  }

  open(position) {
    this.show(position);
    const index = Math.max(this.nextUnmarked(0), 0);
    this.setCurrent(index);
    this.revealAnswer();
    this.moveTo(index);
  }

  step(by) {
    if (this.sample[this.position + by]) this.open(this.position + by);
  }

  resume() {
    const position = this.nextUnfinished(0);
    if (position < 0) this.moveTo(-1);
    else this.open(position);
  }

  mark(index, label) {
    this.labels.set(this.entry, this.items[index].key, label);
    this.refresh();
  }

  // A click never turns the page, and the second of a double click would undo the first.
  onChoice(event, index, label) {
    if (event.detail > 1) return;
    const clears = this.items[index].label === label;
    this.mark(index, clears ? null : label);
    this.moveTo(clears ? index : this.nextUnmarked(index + 1));
  }

  onKey(event) {
    const isPlain = !(event.ctrlKey || event.metaKey || event.altKey || event.repeat);
    if (!this.element.isConnected || !isPlain) return;
    const last = this.items.length - 1;
    const actions = {
      r: () => this.markCurrent(1),
      w: () => this.markCurrent(0),
      s: () => this.markCurrent(null),
      j: () => this.current >= 0 && this.moveTo(Math.min(this.current + 1, last)),
      k: () => this.moveTo(this.current < 0 ? last : Math.max(this.current - 1, 0)),
      n: () => this.step(1),
      p: () => this.step(-1),
      u: () => this.resume(),
    };
    const action = actions[event.key.toLowerCase()];
    if (!action) return;
    // Firefox can be set to search the page for any letter that is typed.
    event.preventDefault();
    action();
  }

  // A null `label` skips the item, and leaves any mark that it has.
  markCurrent(label) {
    if (this.current < 0) return this.moveOn();
    if (bringIntoView(this.items[this.current].element)) {
      fill(this.note, "This was off screen. Press the key again.");
      return;
    }
    if (label !== null) this.mark(this.current, label);
    this.moveOn();
  }

  moveOn() {
    const index = this.current < 0 ? -1 : this.nextUnmarked(this.current + 1);
    const position = index < 0 ? this.nextUnfinished(this.position + 1) : -1;
    if (position < 0) this.moveTo(index);
    else this.open(position);
  }

  onOtherTab() {
    const item = this.items[this.current];
    const wasUnmarked = item?.label === null;
    this.refresh();
    if (wasUnmarked && item.label !== null) this.setCurrent(this.nextUnmarked(this.current));
  }
}

// True if any of the element's text was out of sight.
function bringIntoView(element) {
  const before = element.getBoundingClientRect().top;
  element.scrollIntoView({ block: "nearest" });
  return Math.abs(element.getBoundingClientRect().top - before) > ITEM_PADDING;
}

function keyHint() {
  const keys = {
    R: "right",
    W: "wrong",
    S: "skip",
    J: "down",
    K: "up",
    N: "next",
    P: "previous",
    U: "first unmarked",
  };
  const parts = Object.entries(keys).map(([key, does]) =>
    html("span", {}, html("kbd", {}, key), ` ${does}`),
  );
  return html("p", { class: "hint keys" }, parts);
}
