// The calibration page: its state, its controls, and its talk with the table.
import { card } from "/static/cards.js";
import { el, redraw } from "/static/dom.js";
import { draw } from "./drawing.js";
import { addMask, fitHandles, lensHandles, partHandles, parts, straightEdge, toPicture, turnQuarter } from "./editing.js";
import { barrelFrom, NUDGES, plus } from "./geometry.js";
import { $, ask, fetchPicture, findingItems, PICTURE_EVERY_MS, post, repeat, REPORT_EVERY_MS, say, showHealth, showPlay, stopPlay } from "./talk.js";

const MOST_UNDOS = 100;
const HELP = {
  box: "Drag the first card to where it is dealt, the cascade along the line that later cards follow, and the circle onto the printed one. The corners should take in split hands.",
  dealer: "Drag the first card to where the dealer's own is laid. The corners should take in the dealer's longest hand.",
  mask: "Drag the mask by its middle, and shape it by its corners.",
};

const svg = $("drawing");
const measures = document.querySelectorAll(".measures input");
const undos = [];
let layout = await ask("layout");
let saved = JSON.stringify(layout);
let report = { cards: [], findings: [], size: null, health: null };
let edge = straightEdge(layout);
let chosen = 0;
let handles = [];
let dragged = null;

const stepName = () => ({ "#lens": "lens", "#adjust": "adjust", "#test": "test" })[location.hash] ?? "fit";
const isUnsaved = () => JSON.stringify(layout) !== saved;

function remember() {
  undos.push(JSON.stringify({ layout, edge }));
  undos.splice(0, undos.length - MOST_UNDOS);
  say("");
}

function change(edit) {
  remember();
  edit();
  show();
}

function choose(part) {
  chosen = part;
  show();
}

function show() {
  const step = stepName();
  const all = parts(layout);
  chosen = Math.min(chosen, all.length - 1);
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${step}` ? "step" : null;
  for (const section of document.querySelectorAll("[data-step]")) section.hidden = section.dataset.step !== step;
  const aspect = report.size ? Number((report.size[0] / report.size[1]).toFixed(4)) : layout.view.aspect;
  $("barrel").textContent = barrelFrom(edge, aspect) === null
    ? "That line tells nothing. Take a longer one, further from the middle of the picture."
    : `Barrel: ${layout.view.barrel}`;
  handles = { fit: fitHandles(layout), lens: lensHandles(layout, edge, aspect), adjust: partHandles(layout, all[chosen]), test: [] }[step];
  showDrawing();
  redraw($("parts"), [all.map((part) => part.name), chosen], () =>
    all.map((part, at) => el("button", { "aria-pressed": String(at === chosen), onclick: () => choose(at) }, part.name)));
  $("part-help").textContent = HELP[all[chosen].kind];
  $("remove-mask").disabled = all[chosen].kind !== "mask";
  $("boxes").value = layout.boxes.length;
  for (const input of measures) input.value = layout.cards[input.name];
  $("undo").disabled = !undos.length;
  $("save").disabled = false;
  $("save").textContent = isUnsaved() ? "Save changes" : "Save";
}

function showDrawing() {
  const focused = document.activeElement.dataset.handle;
  const isTest = stepName() === "test";
  const cards = isTest ? report.cards : [];
  draw(svg, { layout, size: report.size, chosen: stepName() === "adjust" ? chosen : null, handles, cards, isTest, isLens: stepName() === "lens" });
  svg.querySelector(`[data-handle="${focused}"]`)?.focus({ preventScroll: true });
}

function showReport(fault) {
  const { health, findings, cards } = report;
  Object.assign($("mismatch"), { textContent: report.mismatch, hidden: !report.mismatch });
  showHealth($("health"), $("fault"), health, fault);
  showPlay(report.is_stopped);
  redraw($("findings"), [findings, isUnsaved()], () => [
    isUnsaved() && el("li.muted", {}, "These are for the layout last saved."),
    ...findingItems(findings),
  ]);
  const zones = [...layout.boxes.map((box) => [box.number, `Box ${box.number}`]), ["dealer", "Dealer"], [null, "No box"]];
  const rows = zones.map(([zone, name]) => [zone, name, cards.filter((one) => one.zone === zone).map((one) => one.face)]);
  redraw($("dealt"), rows, () =>
    rows.filter(([zone, , faces]) => zone || faces.length).map(([zone, name, faces]) =>
      el("tr", { "data-zone": zone ?? "none" },
        el(zone ? "th" : "th.warn", { scope: "row" }, name),
        el("td", {}, el(".row", {}, faces.length ? faces.map((face) => card(face)) : el("span.muted", {}, "no card yet"))))));
}

async function fetchReport() {
  try {
    const sizeBefore = String(report.size);
    report = await ask("report");
    showReport();
    if (String(report.size) !== sizeBefore) show();
    else if (stepName() === "test") showDrawing();
  } catch (error) {
    showReport(error.message);
  }
}

svg.addEventListener("pointerdown", (event) => {
  const { handle } = event.target.dataset;
  const part = event.target.closest("[data-part]")?.dataset.part;
  if (handle !== undefined) {
    event.preventDefault();
    event.target.focus({ preventScroll: true });
    svg.setPointerCapture(event.pointerId);
    dragged = Number(handle);
    remember();
  } else if (part !== undefined && stepName() === "adjust") choose(Number(part));
});
svg.addEventListener("pointermove", (event) => {
  if (dragged === null) return;
  const { left, top, width, height } = svg.getBoundingClientRect();
  handles[dragged].move([(event.clientX - left) / width, (event.clientY - top) / height]);
  show();
});
svg.addEventListener("lostpointercapture", () => (dragged = null));
svg.addEventListener("keydown", (event) => {
  const [handle, nudge] = [handles[event.target.dataset.handle], NUDGES[event.key]];
  if (!handle || !nudge) return;
  event.preventDefault();
  const by = nudge.map((sign) => sign * (event.shiftKey ? 0.01 : 0.002));
  change(() => handle.move(plus(toPicture(layout)(handle.at), by)));
});

$("turn").onclick = () => change(() => turnQuarter(layout));
$("add-mask").onclick = () => change(() => {
  addMask(layout);
  chosen = parts(layout).length - 1;
});
$("remove-mask").onclick = () => change(() => layout.masks.splice(chosen - layout.boxes.length - 1, 1));
for (const input of measures) {
  input.onchange = () => input.value && input.reportValidity() && change(() => (layout.cards[input.name] = input.valueAsNumber));
}
$("boxes").onchange = () =>
  ask(`standard-layout?boxes=${$("boxes").value}`)
    .then(({ boxes }) => change(() => (layout.boxes = boxes)))
    .catch((error) => say(error.message, "bad"));
$("undo").onclick = () => {
  ({ layout, edge } = JSON.parse(undos.pop()));
  show();
};
$("save").onclick = async () => {
  const body = JSON.stringify(layout);
  try {
    const { file } = await post("layout", layout);
    saved = body;
    say(`Saved to ${file}. The table is using it.`, "good");
  } catch (error) {
    say(error.message, "bad");
  }
  show();
};
addEventListener("hashchange", show);
addEventListener("beforeunload", (event) => isUnsaved() && event.preventDefault());

show();
await stopPlay();
repeat(PICTURE_EVERY_MS, () => fetchPicture($("picture"), "picture.jpg"));
repeat(REPORT_EVERY_MS, fetchReport);
