// A quotation from a sample or a document, which opens to show where it stands in the whole.

import { button, fill, html, words } from "./dom.js";
import { excerpt, formatted, marking } from "./layout.js";

export function quoteOf(text, layout, span, source) {
  const whole = html("div", { class: "in-place", hidden: true, tabindex: 0, "aria-live": "off" });
  const toggle = () => {
    whole.hidden = !whole.hidden;
    opener.setAttribute("aria-expanded", !whole.hidden);
    fill(whole, !whole.hidden && formatted(text, layout, marking([span], "quoted")));
    // The quotation is brought into the upper half of its box.
    const top = whole.querySelector("mark")?.getBoundingClientRect().top ?? 0;
    whole.scrollTop = top - whole.getBoundingClientRect().top - whole.clientHeight / 3;
  };
  const opener = button(source, toggle, { "aria-expanded": "false", title: "Show it in place" });
  const quoted = words("span", excerpt(text, layout, span.start, span.end), "quote");
  return html("blockquote", {}, quoted, " ", html("cite", {}, opener), whole);
}
