// What a labeller reads of a row. No risk or earlier label is shown, nor a sample unless it needs
// a label itself: those would sway them.

import { contextFold } from "./context.js";
import { card, fill, fold, html, words } from "./dom.js";
import { sampleToLabel } from "./labels.js";
import { answerText, marking, sampleText } from "./layout.js";

export const SECOND_ANSWER = "A second answer";

// `pointAt(claim)` highlights a claim's words in the answer, or nothing if there is no claim.
// `pointAt(null, true)` highlights the second answer, and `reveal()` scrolls to the highlight.
export function readingPane(row, question, title) {
  const answer = html("div", {}, answerText(row));
  const best = sampleToLabel(row);
  const second = best !== null && card(SECOND_ANSWER, "second", sampleText(row, best));
  const reveal = () => element.querySelector(".pointed")?.scrollIntoView({ block: "nearest" });
  const pointAt = (claim, isSecond) => {
    const before = answer.querySelector(".pointed")?.getBoundingClientRect();
    fill(answer, answerText(row, claim && marking([claim], "pointed")));
    if (second) second.classList.toggle("pointed", isSecond);
    // The page follows the highlight, unless the reader has left it, as to read the context.
    if (isSecond || (before && before.bottom > 0 && before.top < innerHeight)) reveal();
  };
  const references = [row.references ?? []].flat().map(readable);
  const element = html(
    "div",
    { class: "reading" },
    card(
      title,
      "",
      question ? words("p", question, "question") : null,
      answer,
      references.length > 0 && [
        html("h4", {}, "References"),
        html(
          "ul",
          { class: "references" },
          references.map((text) => words("li", text)),
        ),
      ],
    ),
    second,
    givenToModel(row, question),
  );
  return { element, pointAt, reveal };
}

// The first of these is open, since the answer often cannot be judged without it.
function givenToModel(row, question) {
  const folds = [contextFold(row) ?? unscoredContext(row), promptFold(row.prompt, question)];
  const found = folds.filter(Boolean);
  if (found.length > 0) found[0].open = true;
  return found;
}

// As in a row that recipe 1 scored.
function unscoredContext(row) {
  const texts = [row.context ?? []].flat().map((each) => readable(each ?? ""));
  const items = texts.filter((text) => text.trim()).map((text) => words("li", text));
  return items.length > 0 && fold("The context in full", html("ol", { class: "samples" }, items));
}

function promptFold(prompt, question) {
  const messages = [prompt ?? []].flat();
  const [first] = messages;
  if (messages.length < 2 && [question, ""].includes(first?.content ?? first ?? "")) return null;
  return fold("The whole prompt", messages.map(turnOf));
}

// Whatever a message has besides its text, such as tool calls, is shown as JSON.
function turnOf(message) {
  if (!message?.role) return words("div", readable(message));
  const { role, content, ...rest } = message;
  const parts = [...[content ?? []].flat(), ...(Object.keys(rest).length > 0 ? [rest] : [])];
  const shown = parts.map((part) => {
    const text = part?.text ?? part;
    return words(typeof text === "string" ? "div" : "pre", readable(text));
  });
  return html("div", { class: "turn" }, html("h4", {}, readable(role)), shown);
}

function readable(value) {
  return typeof value === "string" ? value : JSON.stringify(value, null, 1);
}
