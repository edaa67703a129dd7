// One scored row, as both the report and the server's page show it.

import { answerCard, finalAnswer } from "./answer.js";
import { claimsAsRead } from "./calls.js";
import { card, fold, hint, html, notice, words } from "./dom.js";
import { contextFold, documentsOf } from "./context.js";
import { evidenceCard } from "./evidence.js";
import { chance, counted } from "./format.js";
import { gridCard } from "./grid.js";
import { groupsCard } from "./groups.js";
import { answerText, formatted, sampleText } from "./layout.js";
import { labelTag, levelOf, riskMeter, statusTag, tag } from "./risk.js";
import { raiseOnChoice } from "./sheet.js";
import { transportCard } from "./transport.js";

// `row` has `response`, `samples`, `samesay` and perhaps `context`, a text for each document.
export function resultView(scored, { question, wrong, claimsWrong }) {
  const result = { ...scored.samesay, claims: claimsAsRead(scored.samesay.claims) };
  const row = { ...scored, samesay: result };
  const isLong = result.form === "long" && result.claims.length > 0;
  const hasContext = result.basis !== "samples" && result.claims.length > 0;
  const documents = documentsOf(row).filter((text) => text.trim());
  return html(
    "article",
    { class: "result" },
    html(
      "header",
      {},
      question ? words("p", question, `question ${question.length > 200 ? "lengthy" : ""}`) : null,
      html(
        "p",
        { class: "facts" },
        html("span", { class: "headline" }, "Risk ", riskMeter(result.risk, !!result.error)),
        isLong && result.risk_any !== null && riskAnyTag(result),
        isLong && tag(counted(result.claims.length, "claim")),
        ["contradicted", "unverified"].map((status) => statusCount(result.claims, status)),
        hasContext && tag(counted(documents.length, "document")),
        result.risk !== null &&
          result.basis !== "context" &&
          tag(counted(result.samples_used, "sample")),
        labelTag(wrong),
      ),
    ),
    result.error && notice("error", "Not scored.", result.error.message),
    result.warnings.map(({ message }) => notice("warning", "Warning.", message)),
    result.decision && decisionNotice(row),
    isLong || hasContext ? longAnswer(row, claimsWrong) : shortAnswer(row),
    contextFold(row),
    row.samples.length > 0 && samplesFold(row),
    scoresFold(result),
  );
}

function riskAnyTag({ risk_any, basis }) {
  const fault = basis === "samples" ? "false" : "unfaithful";
  return tag(`${chance(risk_any)} chance that something is ${fault}`, levelOf(risk_any));
}

function statusCount(claims, status) {
  const count = claims.filter((claim) => claim.status === status).length;
  return count > 0 && statusTag(status, `${count} ${status}`);
}

function bestCard(row) {
  if (!row.samesay.best) return null;
  const { sample, risk } = row.samesay.best;
  return card(
    "The best answer",
    "best",
    html(
      "p",
      { class: "facts" },
      tag(sample === null ? "this answer" : `sample ${sample + 1}`),
      riskMeter(risk),
    ),
    sample !== null && sampleText(row, sample, undefined, "answer"),
    hint(
      "The least risky of the answer and its samples, each held against the others. ",
      "An answer cannot win by refusing, or by saying less.",
    ),
  );
}

function decisionNotice({ samesay, layouts }) {
  const { action, text, probability } = samesay.decision;
  return notice(
    "decision",
    `Decision: ${action}.`,
    probability !== null && `The calibrated risk is ${probability.toFixed(2)}. `,
    action !== "answer" && ["Shown in its place:", formatted(text, layouts?.trimmed, undefined, "shown")],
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
  const evidence = evidenceCard(row, claimsWrong, selection);
  const cards = [answerCard(row, selection), gridCard(row, selection), evidence];
  const area = html("div", { class: "long", tabindex: -1 }, cards);
  raiseOnChoice(evidence, area);
  const { basis, form } = row.samesay;
  return [
    area,
    form !== "long" && groupsCard(row.samesay),
    bestCard(row),
    basis !== "context" && transportCard(row, selection),
  ];
}

// Working and code are tall, so their groups stand beside them.
function shortAnswer(row) {
  const { final_answer, kind } = row.samesay;
  const answer = row.response ? card("The answer", "", finalAnswer(row), answerText(row)) : null;
  const className = final_answer !== null || kind === "code" ? "beside" : null;
  return [html("div", { class: className }, answer, groupsCard(row.samesay)), bestCard(row)];
}

function samplesFold(row) {
  const samples = row.samples.map((sample, index) =>
    html(
      "li",
      {},
      sample?.trim() ? sampleText(row, index) : hint(sample === null ? "missing" : "blank"),
      index === row.samesay.response_index && tag("serves as the answer"),
      index === row.samesay.best?.sample && tag("the best answer", "own"),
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
