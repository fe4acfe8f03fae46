// Draws a layout, its handles and the cards read, over the camera's picture.
import { cardText } from "/static/cards.js";
import { axisEnd, parts, toPicture } from "./editing.js";
import { alongSides, middle, plus, step } from "./geometry.js";

export const WIDTH = 1600;

export function shape(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const pair of Object.entries(attributes)) element.setAttribute(...pair);
  element.append(...children);
  return element;
}

function firstCard(area, cards) {
  const corner = (along, across) =>
    plus(step(area.axis_deg, (along * cards.height_mm) / 2), step(area.axis_deg + 90, (across * cards.width_mm) / 2));
  return [corner(1, 1), corner(1, -1), corner(-1, -1), corner(-1, 1)].map((point) => plus(point, area.anchor_mm));
}

export function draw(svg, { layout, size, chosen, handles, cards, isTest, isLens }) {
  const height = size ? (WIDTH * size[1]) / size[0] : 900;
  const project = toPicture(layout);
  const scaled = ([x, y]) => [x * WIDTH, y * height];
  const onScreen = (point) => scaled(project(point));
  const outline = (points, name, tag = "polygon") => shape(tag, { class: name, points: points.map(onScreen).join(" ") });
  const text = ([x, y], words) => shape("text", { x, y }, words);
  const within = ([x, y], margin) =>
    [Math.min(Math.max(x, margin), WIDTH - margin), Math.min(Math.max(y, 14), height - 14)];

  const drawPart = ({ name, kind, shape: part }, at) => {
    const group = shape("g", { "data-part": at, class: at === chosen ? "chosen" : "" });
    group.append(outline(alongSides(part.outline_mm), kind === "mask" ? "mask" : "area"));
    if (kind !== "mask" && !isTest) group.append(outline(firstCard(part, layout.cards), "first-card"));
    if (kind === "box") {
      const rim = Array.from({ length: 36 }, (_, n) => plus(part.circle_mm, step(n * 10, part.circle_radius_mm)));
      group.append(outline(rim, "circle"));
      if (at === chosen) group.append(outline([part.anchor_mm, axisEnd(part)], "axis", "polyline"));
    }
    if (at !== chosen && !isTest) group.append(text(onScreen(middle(part.outline_mm)), name));
    return group;
  };
  // A point that lies outside the picture is shown at its edge, where it can still be taken hold of.
  const drawHandle = ({ name, at, labelled }, number) => {
    const [cx, cy] = within(onScreen(at), 14);
    const grip = { class: "handle", cx, cy, r: labelled ? 17 : 12, tabindex: 0, role: "button", "aria-label": name };
    const circle = shape("circle", { ...grip, "data-handle": number });
    return labelled ? [circle, text(within([cx, cy + 33], 6 * name.length), name)] : [circle];
  };
  const drawCard = (card) =>
    shape("polygon", { class: card.steady ? "read steady" : "read", points: card.outline.map(scaled).join(" ") });

  svg.setAttribute("viewBox", `0 0 ${WIDTH} ${height}`);
  svg.replaceChildren(
    ...(isLens ? [outline(alongSides([handles[0].at, handles[2].at], 24), "edge")] : parts(layout).map(drawPart)),
    ...cards.map(drawCard),
    ...cards.map((card) => text(scaled(middle(card.outline)), cardText(card.face))),
    ...handles.flatMap(drawHandle),
  );
}
