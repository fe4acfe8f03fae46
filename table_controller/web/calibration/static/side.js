// A side camera's calibration page. The technician marks circles, and the table works out the rest.
import { el, redraw } from "/static/dom.js";
import { NUDGES, plus } from "./geometry.js";
import { drawSide } from "./side-drawing.js";
import { $, ask, fetchPicture, findingItems, PICTURE_EVERY_MS, post, repeat, REPORT_EVERY_MS, say, showHealth, showPlay, stopPlay } from "./talk.js";

const base = `side/${document.querySelector("main").dataset.camera}`;
const svg = $("drawing");
const start = await ask(`${base}/view`);
const marks = new Map(start.marks.map((mark) => [mark.box, mark]));
let { outlines } = start;
let report = { stacks: [], findings: [], size: null };
let chosen = null;
let dragged = null;
let fits = 0;
let isUnsaved = false;

const ordered = () => [...marks.values()].sort((a, b) => a.box - b.box);
const ends = () => (marks.size > 1 ? [ordered()[0], ordered().at(-1)] : []);

function values() {
  const measured = (mark) => (ends().includes(mark) && mark.distance_mm) || null;
  return {
    marks: ordered().map((mark) => ({ ...mark, distance_mm: measured(mark) })),
    height_mm: $("height").valueAsNumber,
    aspect: report.size ? Number((report.size[0] / report.size[1]).toFixed(4)) : start.aspect,
  };
}

async function refit() {
  const fit = ++fits;
  isUnsaved = true;
  say("");
  const isReady = marks.size >= start.least_marks && $("height").checkValidity();
  const answer = isReady ? await post(`${base}/fit`, values()).catch((error) => say(error.message, "bad")) : null;
  if (fit !== fits) return;
  outlines = answer?.outlines ?? [];
  show();
}

function place(box, [x, y]) {
  const picture = [x, y].map((value) => Number(Math.min(Math.max(value, 0), 1).toFixed(4)));
  marks.set(box, { ...marks.get(box), box, picture });
}

function choose(box) {
  chosen = box;
  show();
}

function show() {
  drawSide(svg, { size: report.size, stacks: isUnsaved ? [] : report.stacks, outlines, marks: ordered() });
  redraw($("parts"), [[...marks.keys()], chosen], () =>
    Array.from({ length: start.boxes }, (_, at) =>
      el("button", { "aria-pressed": String(chosen === at + 1), "aria-label": `Circle ${at + 1}`, onclick: () => choose(at + 1) },
        `${at + 1}${marks.has(at + 1) ? " ✓" : ""}`)));
  redraw($("distances"), ends().map((mark) => mark.box), () =>
    ends().map(({ box, distance_mm }) =>
      el("label.field", {}, `To circle ${box}, mm`,
        el("input", { type: "number", min: 100, max: 4000, value: distance_mm ?? "", onchange: ({ target }) => {
          marks.get(box).distance_mm = target.reportValidity() ? target.valueAsNumber : null;
          refit();
        } }))));
  $("remove").disabled = !marks.has(chosen);
  $("save").disabled = !outlines.length || marks.size < start.least_marks;
  $("save").textContent = isUnsaved ? "Save changes" : "Save";
}

async function fetchReport() {
  let fault;
  report = await ask(`${base}/report`).catch((error) => ((fault = error.message), report));
  // This page is the cure for that state, and needs no banner to say so.
  const health = report.health?.state === "uncalibrated" ? { ...report.health, message: "" } : report.health;
  showHealth($("health"), $("fault"), health, fault);
  showPlay(report.is_stopped);
  redraw($("findings"), [report.findings, isUnsaved], () =>
    isUnsaved || health?.state === "uncalibrated" ? el("li.muted", {}, "Save, and the picture is judged.") : findingItems(report.findings));
  if (dragged === null) show();
}

function pointOf(event) {
  const { left, top, width, height } = svg.getBoundingClientRect();
  return [(event.clientX - left) / width, (event.clientY - top) / height];
}

svg.addEventListener("pointerdown", (event) => {
  const held = Number(event.target.dataset.box);
  if (!held && chosen === null) return say("First choose the number of the circle that you will mark.", "warn");
  event.preventDefault();
  svg.setPointerCapture(event.pointerId);
  dragged = held || chosen;
  if (held) event.target.focus({ preventScroll: true });
  else place(dragged, pointOf(event));
  choose(dragged);
});
svg.addEventListener("pointermove", (event) => {
  if (dragged === null) return;
  place(dragged, pointOf(event));
  show();
});
svg.addEventListener("lostpointercapture", () => {
  if (dragged < start.boxes && !marks.has(dragged + 1)) chosen = dragged + 1;
  dragged = null;
  refit();
});
svg.addEventListener("keydown", (event) => {
  const [box, nudge] = [Number(event.target.dataset.box), NUDGES[event.key]];
  if (!box || !nudge) return;
  event.preventDefault();
  place(box, plus(marks.get(box).picture, nudge.map((sign) => sign * 0.001)));
  refit();
});
$("height").value = start.height_mm ?? "";
$("height").onchange = () => $("height").reportValidity() && refit();
$("remove").onclick = () => marks.delete(chosen) && refit();
$("save").onclick = async () => {
  try {
    const { file } = await post(`${base}/view`, values());
    isUnsaved = false;
    say(`Saved to ${file}. The table is using it.`, "good");
  } catch (error) {
    say(error.message, "bad");
  }
  show();
};
addEventListener("beforeunload", (event) => isUnsaved && event.preventDefault());

show();
await stopPlay();
repeat(PICTURE_EVERY_MS, () => fetchPicture($("picture"), `${base}/picture.jpg`));
repeat(REPORT_EVERY_MS, fetchReport);
