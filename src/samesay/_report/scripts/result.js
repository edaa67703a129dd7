// One scored row, as both the report and the server's page show it.

import { answerCard } from "./answer.js";
import { card, fold, hint, html, notice, words } from "./dom.js";
import { evidenceCard } from "./evidence.js";
import { counted } from "./format.js";
import { gridCard } from "./grid.js";
import { bar, labelTag, riskMeter, tag } from "./risk.js";
import { transportCard } from "./transport.js";

// `row` has `response`, `samples` and `samesay`. The rest of what is known of it is optional.
export function resultView(row, { question, wrong, claimsWrong }) {
  const result = row.samesay;
  const isLong = result.form === "long" && result.claims.length > 0;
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
        isLong && tag(counted(result.claims.length, "claim")),
        result.risk !== null && tag(counted(result.samples_used, "sample")),
        labelTag(wrong),
      ),
    ),
    result.error && notice("error", "Not scored.", result.error.message),
    result.warnings.map(({ message }) => notice("warning", "Warning.", message)),
    result.decision && decisionNotice(result.decision),
    isLong ? longAnswer(row, claimsWrong) : shortAnswer(row),
    row.samples.length > 0 && samplesFold(row),
    scoresFold(result),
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
  return [html("div", { class: "long" }, beside, evidence), transportCard(row, selection)];
}

function shortAnswer(row) {
  const { groups } = row.samesay;
  return [
    row.response ? card("The answer", "", words("div", row.response, "answer")) : null,
    groups.length > 0 && groupsCard(groups),
  ];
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
      sample?.trim() ? words("div", sample) : hint(sample === null ? "missing" : "blank"),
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
    html("dl", { class: "scores" }, lines),
    hint("Higher always means less trustworthy."),
    hint(html("code", {}, signature)),
  );
}
