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

// Spans count code points, where JavaScript's own indexes count UTF-16 units.
export function spanCutter(text) {
  const points = Array.from(text ?? "");
  return (start, end) => points.slice(start, end).join("");
}
