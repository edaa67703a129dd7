// The distinct meanings among short answers.

import { card, hint, html, words } from "./dom.js";
import { counted } from "./format.js";
import { bar, tag } from "./risk.js";

export function groupsCard({ groups, kind }) {
  if (groups.length === 0) return null;
  const total = groups.reduce((sum, group) => sum + group.count, 0);
  const isCode = kind === "code";
  const opening = isCode ? sharedOpening(groups.map(({ text }) => text.split("\n"))) : 0;
  const lines = groups.map(({ text, count, has_response }) => {
    const shown = words("span", text.split("\n").slice(opening).join("\n"));
    const own = has_response && tag("this answer", "own");
    return html(
      "li",
      { class: has_response ? "own" : null },
      html("span", { class: "count" }, html("b", {}, count), ` of ${total}`),
      bar(count / total),
      isCode ? [own, shown] : html("span", {}, shown, " ", own),
    );
  });
  return card(
    `${counted(groups.length, "group")} of meaning`,
    isCode ? "groups of-code" : "groups",
    opening > 0 && hint(`All start with the same ${opening} lines, which are left out here.`),
    html("ol", {}, lines),
  );
}

// Programs often repeat the prompt's signature and docstring, which would hide where they differ.
function sharedOpening(programs) {
  const differsAt = (line, at) =>
    programs.some((other) => other[at] !== line || at === other.length - 1);
  const count = programs[0].findIndex(differsAt);
  return programs.length > 1 && count > 3 ? count : 0;
}
