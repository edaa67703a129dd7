// On a narrow screen the evidence has no column of its own. So choosing a claim raises it as a
// sheet over the foot of the window, and the reader keeps their place.

import { button } from "./dom.js";

const GAP = 16;

export function raiseOnChoice(evidence, area) {
  let tapped;
  // The card leaves or rejoins the flow of the page, which must not move what was tapped.
  const setRaised = (isRaised) => {
    const before = tapped.getBoundingClientRect().top;
    evidence.classList.toggle("raised", isRaised);
    scrollBy(0, tapped.getBoundingClientRect().top - before);
  };
  const lower = () => {
    if (!evidence.matches(".raised")) return;
    setRaised(false);
    tapped.closest(".card").querySelector("[aria-pressed=true]")?.focus({ preventScroll: true });
  };
  evidence.prepend(button("Close", lower, { class: "lower" }));
  area.addEventListener("keydown", (event) => event.key === "Escape" && lower());
  area.addEventListener("click", (event) => {
    const chooser = event.target.closest(".number, [data-claims], .grid tbody tr");
    if (!chooser || getComputedStyle(area).display === "grid") return;
    tapped = chooser;
    setRaised(true);
    const { top, bottom } = tapped.getBoundingClientRect();
    const covered = bottom + GAP - evidence.getBoundingClientRect().top;
    if (covered > 0) scrollBy(0, Math.min(covered, top - GAP));
  });
}
