// The server's page: posts the pasted answers to `v1/score` and shows the result.

import { button, fill, hint, html, notice } from "./dom.js";
import { resultView } from "./result.js";

const EXAMPLE = {
  question: "Tell me about the Eiffel Tower.",
  response:
    "The Eiffel Tower stands in Paris. It was completed in 1925. It is made of wrought iron.",
  samples: [
    "The Eiffel Tower is a wrought iron tower in Paris. It was completed in 1889.",
    "The Eiffel Tower was completed in 1889 for the World's Fair. It stands in Paris.",
    "The Eiffel Tower stands in Paris. It is made of wrought iron and was finished in 1889.",
  ],
};

const form = document.querySelector("form");
const sampleList = document.getElementById("samples");
const tokenField = document.getElementById("token-field");
const outcome = document.getElementById("outcome");

function addSample(text = "") {
  const box = html("textarea", { rows: 2, dir: "auto" }, text);
  const remove = button("Remove", () => {
    item.remove();
    nameSamples();
    form.elements.add.focus();
  });
  const item = html("li", {}, html("div", {}, box, remove));
  sampleList.append(item);
  nameSamples();
  return box;
}

function nameSamples() {
  [...sampleList.children].forEach((item, index) => {
    item.querySelector("textarea").setAttribute("aria-label", `Sample ${index + 1}`);
    item.querySelector("button").setAttribute("aria-label", `Remove sample ${index + 1}`);
  });
}

function fillForm({ question, response, samples }) {
  form.elements.question.value = question;
  form.elements.response.value = response;
  form.elements.context.value = "";
  fill(sampleList);
  for (const sample of samples) addSample(sample);
}

// An empty box is sent as a missing sample, so the evidence keeps the numbers of the form.
function pastedRow() {
  const boxes = [...sampleList.querySelectorAll("textarea")];
  const samples = boxes.map((box) => (box.value.trim() ? box.value : null));
  const context = form.elements.context.value;
  return {
    prompt: form.elements.question.value,
    response: form.elements.response.value,
    samples: samples.some(Boolean) ? samples : [],
    ...(context.trim() && { context }),
  };
}

async function scoredView(row) {
  if (row.samples.length === 0 && !row.context) {
    const advice = "Paste at least one other answer to the same question, or a context.";
    return notice("error", "No samples.", advice);
  }
  const headers = { "Content-Type": "application/json" };
  const token = form.elements.token.value.trim();
  if (token) headers.Authorization = `Bearer ${token}`;
  const reply = await fetch("v1/score", { method: "POST", headers, body: JSON.stringify(row) });
  if (reply.status === 401) {
    tokenField.hidden = false;
    form.elements.token.focus();
    const heading = token ? "That token was refused." : "This server needs a token.";
    return notice("error", heading, "Enter the one that it was started with, and check again.");
  }
  const body = await reply.json().catch(() => null);
  if (body?.samesay) return resultView(body, { question: row.prompt });
  return notice(
    "error",
    "Not scored.",
    body?.error?.message ?? `The server answered ${reply.status}.`,
  );
}

async function check(event) {
  event.preventDefault();
  if (outcome.ariaBusy === "true") return;
  outcome.ariaBusy = "true";
  fill(outcome, hint("Checking…"));
  const view = await scoredView(pastedRow()).catch((error) =>
    notice("error", "The request failed.", error.message),
  );
  if (view.matches(".notice")) view.role = "alert";
  fill(outcome, view).ariaBusy = "false";
  if (view.matches(".result")) outcome.focus({ preventScroll: true });
  outcome.scrollIntoView({ block: view.matches(".result") ? "start" : "nearest" });
}

form.addEventListener("submit", check);
form.elements.add.addEventListener("click", () => addSample().focus());
form.elements.example.addEventListener("click", () => fillForm(EXAMPLE));
fillForm({ question: "", response: "", samples: ["", "", ""] });
