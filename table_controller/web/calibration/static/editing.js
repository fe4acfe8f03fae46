// What can be dragged on a layout. A handle has a `name`, a place `at` on the felt, and `move(fractions)`.
import { barrelFrom, bearingDeg, isConvex, lens, middle, minus, perspective, plus, rounded, step } from "./geometry.js";

const AXIS_MM = 190;
const MOST_BARREL = 0.5;

export function toPicture({ view }) {
  const { straighten, bend } = lens(view);
  const project = perspective(view.felt_mm, view.picture.map(straighten));
  return (point) => bend(project(point));
}

function toFelt({ view }) {
  const { straighten } = lens(view);
  const project = perspective(view.picture.map(straighten), view.felt_mm);
  return (point) => project(straighten(point));
}

/** Takes the view, unless that would fold the felt over or past the horizon. */
function setView(layout, view) {
  const { straighten, reaches } = lens(view);
  const straight = view.picture.map(straighten);
  const all = parts(layout).flatMap((part) => part.shape.outline_mm.map(perspective(view.felt_mm, straight)));
  const isUnfolded = isConvex(isConvex(view.felt_mm) ? straight : straight.toReversed());
  const isSound = view.picture.every(reaches) && isUnfolded && all.flat().every((value) => Math.abs(value - 0.5) < 2.5);
  if (isSound) layout.view = view;
  return isSound;
}

export function parts(layout) {
  return [
    ...layout.boxes.map((box) => ({ name: `Box ${box.number}`, kind: "box", shape: box })),
    { name: "Dealer", kind: "dealer", shape: layout.dealer },
    ...layout.masks.map((mask) => ({ name: mask.name, kind: "mask", shape: mask })),
  ];
}

/** Four places that are easy to find on a real felt, or the view's own where the layout has too few. */
function landmarks(layout) {
  const { boxes, dealer, view } = layout;
  const circle = (box) => ({ name: `Circle ${box.number}`, at: box.circle_mm });
  const front = [middle(dealer.outline_mm)[0], Math.min(...dealer.outline_mm.map((point) => point[1]))];
  const chosen = [boxes[0], boxes[Math.floor(boxes.length / 2)], boxes.at(-1)].map(circle);
  chosen.push({ name: "Middle of the chip float's front", at: front });
  if (isConvex(chosen.map((point) => point.at))) return chosen;
  const corners = view.felt_mm.map((at) => ({ name: `${at.join(", ")} mm`, at }));
  return isConvex(view.felt_mm) ? corners : corners.reverse();
}

/** Moves the landmarks in the picture. */
function refit(layout, change) {
  const felt = landmarks(layout).map((point) => point.at);
  const picture = change(felt.map(toPicture(layout))).map((point) => rounded(point, 5));
  setView(layout, { ...layout.view, felt_mm: structuredClone(felt), picture });
}

/** Three points of the picture that lie in a line on the felt, as the view has it. */
export function straightEdge({ view }) {
  const { straighten, bend } = lens(view);
  const ends = [[0.1, 0.1], [0.9, 0.1]];
  return [ends[0], bend(middle(ends.map(straighten))), ends[1]];
}

/** Dragging them along something straight changes `edge`, and gives the lens its barrel. */
export function lensHandles(layout, edge, aspect) {
  const move = (at) => (fractions) => {
    edge[at] = fractions.map((value) => Math.min(Math.max(value, 0), 1));
    const found = barrelFrom(edge, aspect);
    if (found === null) return;
    const barrel = Number(Math.min(Math.max(found, 0), MOST_BARREL).toFixed(3));
    // The landmarks stay where they were put, and the rest bends round them.
    const felt = landmarks(layout).map((point) => point.at);
    const picture = felt.map(toPicture(layout)).map((point) => rounded(point, 5));
    setView(layout, { felt_mm: structuredClone(felt), picture, barrel, aspect });
  };
  return ["One end", "Between", "Other end"].map((name, at) => ({ name, at: toFelt(layout)(edge[at]), labelled: true, move: move(at) }));
}

export function fitHandles(layout) {
  return landmarks(layout).map((point, at) => ({
    ...point,
    labelled: true,
    move: (fractions) => refit(layout, (picture) => picture.with(at, fractions)),
  }));
}

export function turnQuarter(layout) {
  refit(layout, (picture) => picture.map(([x, y]) => [1 - y, x]));
}

export function partHandles(layout, { kind, shape }) {
  const handle = (name, at, set, labelled = false) => ({
    name, at, labelled, move: (fractions) => set(rounded(toFelt(layout)(fractions), 1)),
  });
  const centre = () => shape.anchor_mm ?? middle(shape.outline_mm);
  const shift = (to) => {
    const by = minus(to, centre());
    shape.outline_mm = shape.outline_mm.map((point) => rounded(plus(point, by), 1));
    if (shape.anchor_mm) shape.anchor_mm = to;
  };
  const handles = shape.outline_mm.map((at, n) => handle(`Corner ${n + 1}`, at, (to) => (shape.outline_mm[n] = to)));
  if (kind === "mask") return [...handles, handle("Whole mask", centre(), shift)];
  const aim = (to) => (shape.axis_deg = Math.round(bearingDeg(minus(to, shape.anchor_mm))));
  handles.push(handle("First card", centre(), shift, true));
  if (kind === "box") {
    handles.push(handle("Cascade", axisEnd(shape), aim, true));
    handles.push(handle("Circle", shape.circle_mm, (to) => (shape.circle_mm = to), true));
  }
  return handles;
}

export const axisEnd = (area) => plus(area.anchor_mm, step(area.axis_deg, AXIS_MM));

export function addMask(layout) {
  const [x, y] = rounded(toFelt(layout)([0.5, 0.45]), 0);
  const names = new Set(layout.masks.map((mask) => mask.name));
  let number = 1;
  while (names.has(`mask ${number}`)) number++;
  const outline = [[x - 50, y - 50], [x + 50, y - 50], [x + 50, y + 50], [x - 50, y + 50]];
  layout.masks.push({ name: `mask ${number}`, outline_mm: outline });
}
