// The server's page: a form, and the result for the text that is in it now.

import { fill, hint, notice } from "./dom.js";
import { Draft } from "./draft.js";
import { EXAMPLES } from "./examples.js";
import { resultView } from "./result.js";
import { Failure, ONLY_SAMPLES, scoredRow } from "./scoring.js";

const form = document.querySelector("form");
const tokenField = document.getElementById("token-field");
const outcome = document.getElementById("outcome");
const pasted = new Draft(form, Object.values(EXAMPLES), dropOutcome);
let checking = null;

// A reply that is still on its way is about the old text too.
function dropOutcome() {
  checking?.abort();
  checking = null;
  fill(outcome).setAttribute("aria-busy", "false");
}

async function check(event) {
  event.preventDefault();
  if (checking) return;
  const { signal } = (checking = new AbortController());
  pasted.closeGaps();
  fill(outcome, hint("Checking…")).setAttribute("aria-busy", "true");
  outcome.scrollIntoView({ block: "nearest" });
  const token = form.elements.token.value.trim();
  const scored = await scoredRow(pasted.read(), token, signal).catch((failure) => failure);
  if (signal.aborted) return;
  dropOutcome();
  if (scored instanceof Failure) showFailure(scored);
  else showResult(scored);
}

function showResult(row) {
  const { basis, risk, signature } = row.samesay;
  const given = row.context ?? [];
  const isIgnored = given.length > 0 && basis === "samples" && risk !== null;
  // Under --context-from prompt, the question is one more document.
  const context = signature.includes("|context-from:prompt") ? [...given, row.prompt] : given;
  fill(
    outcome,
    isIgnored && notice("warning", "The context was not used.", ONLY_SAMPLES),
    resultView({ ...row, context }, { question: row.prompt }),
  );
  outcome.focus({ preventScroll: true });
  outcome.scrollIntoView();
}

function showFailure({ heading, message, field }) {
  const view = notice("error", heading, message);
  view.setAttribute("role", "alert");
  fill(outcome, view);
  if (field === "token") tokenField.hidden = false;
  if (field) form.elements[field].focus({ preventScroll: true });
  outcome.scrollIntoView({ block: "nearest" });
}

form.addEventListener("submit", check);
for (const [name, example] of Object.entries(EXAMPLES)) {
  form.elements[name].addEventListener("click", () => pasted.replaceWith(example));
}
