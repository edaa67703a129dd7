// Draws an answer from its layout: positions in the text, which `_report/layout` works out.

import { html, words } from "./dom.js";
import { spanCutter } from "./format.js";

const element =
  (tag, attributes) =>
  (children) =>
    html(tag, attributes, children);
// A box that scrolls must take the keyboard's focus, or the keyboard cannot scroll it.
const scrolling = (label) => ({ class: "scroll", tabindex: 0, role: "group", "aria-label": label });

const INLINE_KINDS = {
  b: element("strong"),
  em: element("em"),
  bem: (children) => html("strong", {}, html("em", {}, children)),
  s: element("s"),
  tt: element("code"),
  tex: element("span", { class: "tex" }),
  url: element("span", { class: "url" }),
};
const BLOCK_KINDS = {
  p: element("p", { dir: "auto" }),
  title: element("h4", { dir: "auto" }),
  subtitle: element("h5", { dir: "auto" }),
  hr: element("hr"),
  quote: element("blockquote"),
  ul: element("ul"),
  ol: (children, { start }) => html("ol", { start }, children),
  items: element("ul", { class: "own-markers" }),
  li: element("li"),
  table: (rows) => html("div", scrolling("Table"), html("table", {}, rows)),
  tr: element("tr"),
  th: element("th", { scope: "col" }),
  td: element("td"),
  code: element("div", { class: "code", dir: "ltr" }),
  language: element("div", { class: "language" }),
  pre: element("pre", scrolling("Code")),
  wrapped: element("pre", { class: "wrapped" }),
  math: element("pre", { class: "wrapped math", dir: "ltr" }),
  call: element("div", { class: "call", dir: "ltr" }),
  tool: (name) => html("div", { class: "tool" }, html("span", {}, "Tool call "), html("b", {}, name)),
  arguments: element("table"),
  key: element("th", { scope: "row" }),
  reasoning(children) {
    const fold = html("details", { class: "reasoning" }, html("summary", {}, "Reasoning"), children);
    fold.open = fold.querySelector("mark, .shade") !== null;
    return fold;
  },
};

const isRun = (node) => typeof node[0] === "number";
const undecorated = (start, end, shown) => shown(start, end);

// `decorate(start, end, shown)` gives the nodes for each run of text in turn. `shown(from, to)` is
// what to print for any part of that run.
export function formatted(text, layout, decorate = undecorated, className = "") {
  const cut = spanCutter(text);
  if (!layout) return words("div", decorate(0, Array.from(text).length, cut), className);
  const draw = (node) => {
    if (isRun(node)) return decorate(node[0], node[1], runText(node, cut));
    const [kind, ...rest] = node;
    const attributes = rest.find((child) => !Array.isArray(child));
    const children = rest.filter(Array.isArray).map(draw);
    return (INLINE_KINDS[kind] ?? BLOCK_KINDS[kind])(children, attributes);
  };
  return words("div", layout.map(draw), `markdown ${className}`);
}

// An entity is several characters and shows as one, so its first part shows it all.
function runText([start, , replacement], cut) {
  if (replacement === undefined) return cut;
  return (from, to) => (from === start && from < to ? replacement : "");
}

export function answerText(row, decorate) {
  return formatted(row.response, row.layouts?.response, decorate, "answer");
}

export function sampleText(row, index, decorate, className) {
  return formatted(row.samples[index] ?? "", row.layouts?.samples[index], decorate, className);
}

// A `decorate` that marks these spans. A span that crosses markup takes several marks.
export function marking(spans, className, onmark = () => {}) {
  const sorted = [...spans].sort((a, b) => a.start - b.start);
  return (start, end, shown) => {
    const parts = [];
    let at = start;
    for (const span of sorted) {
      const [from, to] = [Math.max(span.start, at), Math.min(span.end, end)];
      if (from >= to) continue;
      const mark = html("mark", { class: className }, shown(from, to));
      onmark(mark, span);
      parts.push(shown(at, from), mark);
      at = to;
    }
    return [...parts, shown(at, end)].filter(Boolean);
  };
}

// Each run of text that a layout shows.
export function runsOf(layout) {
  return layout.filter(Array.isArray).flatMap((node) => (isRun(node) ? [node] : runsOf(node)));
}

// A part of an answer, to quote in running text: with its emphasis, but without its blocks.
export function excerpt(text, layout, start, end) {
  const cut = spanCutter(text);
  if (!layout) return cut(start, end);
  let [gap, hasText] = [null, false];
  const draw = (node) => {
    if (isRun(node)) {
      const [from, to] = [Math.max(node[0], start), Math.min(node[1], end)];
      if (from >= to) return [];
      const parts = [hasText && gap, node[2] ?? cut(from, to)];
      [gap, hasText] = [null, true];
      return parts;
    }
    const [kind] = node;
    if (!(kind in INLINE_KINDS)) gap ??= kind === "td" || kind === "th" ? " | " : "\n";
    const children = node.filter(Array.isArray).flatMap(draw);
    if (kind === "key") gap = ": ";
    return kind in INLINE_KINDS && children.length > 0 ? [INLINE_KINDS[kind](children)] : children;
  };
  const parts = layout.flatMap(draw);
  return hasText ? parts : cut(start, end);
}
