// Numbers and text, as the pages print them.

export function whole(number) {
  return number.toLocaleString("en");
}

export function counted(number, noun) {
  return `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
}

export function percent(share) {
  return `${(100 * share).toFixed(1)}%`;
}

// Never 0% or 100%, which would claim a certainty that an estimate does not have.
export function chance(share) {
  if (share < 0.01) return "under 1%";
  return share > 0.99 ? "over 99%" : `${Math.round(100 * share)}%`;
}

// Spans count code points, where JavaScript's own indexes count UTF-16 units.
export function spanCutter(text) {
  const points = Array.from(text ?? "");
  return (start, end) => points.slice(start, end).join("");
}
