// A small plot: axes, and the scales that place things on them.

import { html, svg } from "./dom.js";

const FRAME = { left: 46, right: 12, top: 10, bottom: 40 };

export const SHARE_AXIS = { top: 1, steps: 4, format: (share) => `${Math.round(100 * share)}%` };
export const RISK_AXIS = { top: 1, steps: 4, format: String };

// An axis from 0 to a round number at or above `largest`, in steps of at least `least`.
export function axisUpTo(largest, least) {
  const rough = Math.max(largest / 4, least);
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * [1, 2, 5, 10].find((factor) => factor * unit >= rough);
  const steps = Math.max(1, Math.ceil(largest / step - 1e-9));
  return { top: steps * step, steps };
}

// `draw(x, y)` is given the two scales, and returns what to plot.
export function chart({ title, width = 340, height = 240, x, y }, draw) {
  const [right, floor] = [width - FRAME.right, height - FRAME.bottom];
  const toX = (value) => FRAME.left + (value / x.top) * (right - FRAME.left);
  const toY = (value) => floor - (value / y.top) * (floor - FRAME.top);
  const ticks = ({ top, steps }) => Array.from({ length: steps + 1 }, (_, i) => (top * i) / steps);
  const middle = `translate(11 ${toY(y.top / 2)}) rotate(-90)`;
  const picture = svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": title },
    ticks(y).map((value) => [
      svg("line", { class: "rule", x1: FRAME.left, x2: right, y1: toY(value), y2: toY(value) }),
      svg("text", { class: "end", x: FRAME.left - 6, y: toY(value) + 4 }, y.format(value)),
    ]),
    ticks(x).map((value) => svg("text", { x: toX(value) - 2, y: floor + 16 }, x.format(value))),
    svg("text", { x: toX(x.top / 2), y: height - 6 }, x.label),
    svg("text", { transform: middle }, y.label),
    draw(toX, toY),
  );
  return html("figure", { class: "chart" }, html("figcaption", {}, title), picture);
}

export function curve(points, x, y, className = "curve") {
  const placed = points.map(([across, up]) => `${x(across)},${y(up)}`);
  return svg("polyline", { class: className, points: placed.join(" ") });
}
