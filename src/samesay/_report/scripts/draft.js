// The text in the paste page's form. Nothing that the reader wrote is lost: what a button takes
// away is set aside, and the tab keeps all of it through a reload. The token is no part of it.

import { button, fill, html } from "./dom.js";

const DRAFT_KEY = "samesay-draft-1";
const BLANK_DRAFT = { question: "", response: "", samples: [], context: [] };

export class Draft {
  // `examples` are drafts that need no keeping. `onchange` is called after every change.
  constructor(form, examples, onchange) {
    this.fields = form.elements;
    this.examples = examples;
    this.onchange = onchange;
    this.samples = new Boxes(this, "samples", "Sample", "sample", 3);
    this.context = new Boxes(this, "context", "Context document", "document", 1);
    const { shown, aside } = storedDrafts();
    this.aside = aside;
    this.write(shown);
    this.fields.undo.hidden = aside.length === 0;
    this.fields.undo.addEventListener("click", () => this.bringBack());
    form.addEventListener("input", ({ target }) => target.matches("textarea") && this.changed());
  }

  // Empty boxes are left out.
  read() {
    const { question, response } = this.fields;
    const lists = { samples: this.samples.texts(), context: this.context.texts() };
    return { question: question.value, response: response.value, ...lists };
  }

  write({ question, response, samples, context }) {
    this.fields.question.value = question;
    this.fields.response.value = response;
    this.samples.write(samples);
    this.context.write(context);
  }

  // Moves the empty boxes last, so that the others have the numbers that the result gives them.
  closeGaps() {
    this.samples.closeGaps();
    this.context.closeGaps();
  }

  replaceWith(draft) {
    this.setAside();
    this.write(draft);
    this.changed();
  }

  isWorthKeeping(draft) {
    const known = [BLANK_DRAFT, ...this.examples, ...this.aside];
    return !known.some((other) => JSON.stringify(other) === JSON.stringify(draft));
  }

  setAside() {
    const draft = this.read();
    if (this.isWorthKeeping(draft)) this.aside.push(draft);
  }

  // What it replaces goes to the back of the queue, so every draft comes round again.
  bringBack() {
    const shown = this.read();
    if (this.isWorthKeeping(shown)) this.aside.unshift(shown);
    this.write(this.aside.pop());
    this.changed();
    this.fields.response.focus();
  }

  changed() {
    this.fields.undo.hidden = this.aside.length === 0;
    storeDrafts({ shown: this.read(), aside: this.aside });
    this.onchange();
  }
}

// A numbered list of text boxes, which starts with at least `least`.
class Boxes {
  constructor(draft, id, title, noun, least) {
    Object.assign(this, { draft, title, noun, least });
    this.list = document.getElementById(id);
    this.adder = draft.fields[`add-${noun}`];
    this.adder.addEventListener("click", () => this.add("").focus());
  }

  texts() {
    const boxes = [...this.list.querySelectorAll("textarea")];
    return boxes.map((box) => box.value).filter((text) => text.trim());
  }

  write(texts) {
    fill(this.list);
    const count = Math.max(texts.length, this.least);
    for (let index = 0; index < count; index++) this.add(texts[index] ?? "");
  }

  add(text) {
    const box = html("textarea", { rows: 2, dir: "auto" }, text);
    const remove = () => {
      const hasText = box.value.trim() !== "";
      if (hasText) this.draft.setAside();
      item.remove();
      this.number();
      this.adder.focus();
      if (hasText) this.draft.changed();
    };
    const item = html("li", {}, html("div", {}, box, button("Remove", remove)));
    this.list.append(item);
    this.number();
    return box;
  }

  closeGaps() {
    const isEmpty = (item) => !item.querySelector("textarea").value.trim();
    this.list.append(...[...this.list.children].filter(isEmpty));
    this.number();
  }

  number() {
    [...this.list.children].forEach((item, index) => {
      item.querySelector("textarea").setAttribute("aria-label", `${this.title} ${index + 1}`);
      item.querySelector("button").setAttribute("aria-label", `Remove ${this.noun} ${index + 1}`);
    });
  }
}

function storedDrafts() {
  const none = { shown: BLANK_DRAFT, aside: [] };
  try {
    return JSON.parse(sessionStorage.getItem(DRAFT_KEY)) ?? none;
  } catch {
    return none;
  }
}

// If the browser refuses, as it does past a few megabytes, it asks before the page is left.
function storeDrafts(drafts) {
  try {
    // Were the new text refused, a reload would otherwise bring back the old.
    sessionStorage.removeItem(DRAFT_KEY);
    sessionStorage.setItem(DRAFT_KEY, JSON.stringify(drafts));
    window.onbeforeunload = null;
  } catch {
    window.onbeforeunload = (event) => event.preventDefault();
  }
}
