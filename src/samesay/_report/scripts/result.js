// One scored row, as both the report and the server's page show it.

import { answerCard } from "./answer.js";
import { card, fold, hint, html, notice, words } from "./dom.js";
import { contextFold, documentsOf } from "./context.js";
import { evidenceCard } from "./evidence.js";
import { chance, counted } from "./format.js";
import { gridCard } from "./grid.js";
import { answerText, sampleText } from "./layout.js";
import { bar, labelTag, levelOf, riskMeter, tag } from "./risk.js";
import { transportCard } from "./transport.js";

// `row` has `response`, `samples`, `samesay` and perhaps `context`, a text for each document.
export function resultView(row, { question, wrong, claimsWrong }) {
  const result = row.samesay;
  const isLong = result.form === "long" && result.claims.length > 0;
  const hasContext = result.basis !== "samples" && result.claims.length > 0;
  const documents = documentsOf(row).filter((text) => text.trim());
  return html(
    "article",
    { class: "result" },
    html(
      "header",
      {},
      question ? words("p", question, "question") : null,
      html(
        "p",
        { class: "facts" },
        html("span", { class: "headline" }, "Risk ", riskMeter(result.risk, !!result.error)),
        isLong && result.risk_any !== null && riskAnyTag(result),
        isLong && tag(counted(result.claims.length, "claim")),
        hasContext && tag(counted(documents.length, "document")),
        result.risk !== null &&
          result.basis !== "context" &&
          tag(counted(result.samples_used, "sample")),
        labelTag(wrong),
      ),
    ),
    result.error && notice("error", "Not scored.", result.error.message),
    result.warnings.map(({ message }) => notice("warning", "Warning.", message)),
    result.decision && decisionNotice(result.decision),
    isLong || hasContext ? longAnswer(row, claimsWrong) : shortAnswer(row),
    result.groups.length > 0 && !isLong && groupsCard(result.groups),
    result.best && bestCard(row),
    contextFold(row),
    row.samples.length > 0 && samplesFold(row),
    scoresFold(result),
  );
}

function riskAnyTag({ risk_any, basis }) {
  const fault = basis === "samples" ? "false" : "unfaithful";
  return tag(`${chance(risk_any)} chance that something is ${fault}`, levelOf(risk_any));
}

function bestCard(row) {
  const { sample, risk } = row.samesay.best;
  return card(
    "The least risky answer",
    "best",
    html(
      "p",
      { class: "facts" },
      tag(sample === null ? "this answer" : `sample ${sample + 1}`),
      riskMeter(risk),
    ),
    sample !== null && sampleText(row, sample, undefined, "answer"),
  );
}

function decisionNotice({ action, text, probability }) {
  return notice(
    "decision",
    `Decision: ${action}.`,
    probability !== null && `The calibrated risk is ${probability.toFixed(2)}. `,
    action !== "answer" && ["Shown in its place:", words("span", text, "shown")],
  );
}

function longAnswer(row, claimsWrong) {
  const risks = row.samesay.claims.map((claim) => claim.risk);
  const watchers = [];
  const selection = {
    chosen: risks.indexOf(Math.max(...risks)),
    watch(watcher) {
      watchers.push(watcher);
      watcher(this.chosen);
    },
    choose(index) {
      this.chosen = index;
      for (const watcher of watchers) watcher(index);
    },
  };
  const answer = answerCard(row, selection);
  const evidence = evidenceCard(row, claimsWrong, selection);
  // Where the evidence lies below the answer, as on a phone, a tap would seem to do nothing.
  answer.addEventListener("click", (event) => {
    if (event.target.closest(".shade, .number")) evidence.scrollIntoView({ block: "nearest" });
  });
  const beside = [answer, gridCard(row, selection)];
  const matching = row.samesay.basis !== "context" && transportCard(row, selection);
  return [html("div", { class: "long" }, beside, evidence), matching];
}

function shortAnswer(row) {
  const final = row.samesay.final_answer;
  if (!row.response) return null;
  return card(
    "The answer",
    "",
    answerText(row),
    final !== null && html("p", { class: "final" }, "Final answer: ", words("b", final)),
  );
}

function groupsCard(groups) {
  const total = groups.reduce((sum, group) => sum + group.count, 0);
  const lines = groups.map(({ text, count, has_response }) =>
    html(
      "li",
      { class: has_response ? "own" : null },
      html("span", { class: "count" }, html("b", {}, count), ` of ${total}`),
      bar(count / total),
      html("span", {}, words("span", text), " ", has_response && tag("this answer", "own")),
    ),
  );
  return card(`${counted(groups.length, "group")} of meaning`, "groups", html("ol", {}, lines));
}

function samplesFold(row) {
  const samples = row.samples.map((sample, index) =>
    html(
      "li",
      {},
      sample?.trim() ? sampleText(row, index) : hint(sample === null ? "missing" : "blank"),
      index === row.samesay.response_index && tag("serves as the answer"),
    ),
  );
  return fold("The samples in full", html("ol", { class: "samples" }, samples));
}

function scoresFold({ scores, signature }) {
  const lines = Object.entries(scores).map(([name, score]) => [
    html("dt", {}, name),
    html("dd", {}, score.toFixed(3)),
  ]);
  return fold(
    "Scores and set-up",
    lines.length > 0 && html("dl", { class: "scores" }, lines),
    hint("Higher always means less trustworthy."),
    hint(html("code", {}, signature)),
  );
}
