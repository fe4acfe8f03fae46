// Draws what a side camera reads, and what its calibration expects, over its picture.
import { shape, WIDTH } from "./drawing.js";
import { middle } from "./geometry.js";

export function stackWords({ count, amount, is_sure }) {
  const chips = `${count} ${count === 1 ? "chip" : "chips"}`;
  return `${amount === null ? chips : `${chips}, ${amount}`}${is_sure ? "" : "?"}`;
}

export function drawSide(svg, { size, stacks = [], outlines = [], marks = [] }) {
  const height = size ? (WIDTH * size[1]) / size[0] : 900;
  const scaled = ([x, y]) => [x * WIDTH, y * height];
  const polygon = (points, name) => shape("polygon", { class: name, points: points.map(scaled).join(" ") });
  const drawStack = (stack) => {
    const [x, y] = scaled([middle(stack.outline)[0], Math.min(...stack.outline.map((point) => point[1]))]);
    return [polygon(stack.outline, stack.is_sure ? "read steady" : "read"), shape("text", { x, y: y - 20 }, stackWords(stack))];
  };
  const drawOutline = ({ points, label }) => {
    const [x, y] = scaled(middle(points));
    return [polygon(points, label ? "first-card" : "circle"), shape("text", { x, y }, label)];
  };
  const drawMark = ({ box, picture }) => {
    const [cx, cy] = scaled(picture);
    const grip = { class: "handle", cx, cy, r: 9, tabindex: 0, role: "button", "aria-label": `Mark ${box}`, "data-box": box };
    return [shape("circle", grip), shape("text", { x: cx, y: cy + 48 }, `Circle ${box}`)];
  };
  const focused = document.activeElement.dataset.box;
  svg.setAttribute("viewBox", `0 0 ${WIDTH} ${height}`);
  svg.replaceChildren(...outlines.flatMap(drawOutline), ...stacks.flatMap(drawStack), ...marks.flatMap(drawMark));
  svg.querySelector(`[data-box="${focused}"]`)?.focus({ preventScroll: true });
}
