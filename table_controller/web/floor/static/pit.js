// The pit: tables that need someone first, the longest wait at the head, then the rest by pit.

import { el, fill, redraw } from "/static/dom.js";
import { openFeed } from "/static/feed.js";
import { faults, tableName, tileContent } from "./tile.js";
import { troubleBanner } from "./troubles.js";

const DRAW_MS = 250;
const JITTER_MS = 2000;
const URGENT_AFTER_S = [60, 180];
const CELL_EM = [18.5, 17.4]; // a full tile with its heading and its gaps
const SMALLEST_PX = 12.5;
// A lone tile that filled the window would leave no room for a held one's reason.
const LARGEST_SHARE_OF_HEIGHT = 1 / 26;
const MOST_TO_SCROLL = 24;
const byId = (id) => document.getElementById(id);
const inOrder = new Intl.Collator(undefined, { numeric: true }).compare;
const asked = new URLSearchParams(location.search);
const tables = new Map();

function hear(id, tile, ageMs) {
  if (!tile) return tables.delete(id);
  const known = tables.get(id);
  const element = known?.element ?? el("a.tile", { href: `/rounds?table=${encodeURIComponent(id)}`, "data-table": id });
  const sinceMs = performance.now() - ageMs - tile.waited_s * 1000;
  // The network's jitter must not shuffle the waiting tiles.
  const isSameWait = known && Math.abs(known.sinceMs - sinceMs) < JITTER_MS;
  tables.set(id, { element, tile, drawn: false, sinceMs: isSameWait ? known.sinceMs : sinceMs });
}

function waited(seconds) {
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  return hours ? `${hours} h ${minutes} min` : `${minutes}:${String(Math.floor(seconds) % 60).padStart(2, "0")}`;
}

function drawTile(table) {
  const { element, tile } = table;
  if (!table.drawn) fill(element, tileContent(tile));
  table.drawn = true;
  const seconds = Math.max(0, (performance.now() - table.sinceMs) / 1000);
  const urgency = URGENT_AFTER_S.filter((after) => seconds >= after).length;
  const classes = tile.attention ? `tile ${tile.attention} urgency-${urgency}` : "tile";
  if (element.className !== classes) element.className = classes;
  if (tile.attention) element.querySelector("time").textContent = waited(seconds);
}

/** Full tiles run on in one grid, under a rule that names each group, so that they keep their size. */
function fullTiles(groups, { sizePx, columns }) {
  const cell = (name, table, first) => el("div.cell", {}, el("h2", { class: first && "first" }, first && name), table.element);
  const cells = groups.map(([name, members]) => members.map((table, index) => cell(name, table, index === 0)));
  return el("div.full", { vars: { size: `${sizePx}px`, columns } }, cells);
}

function compactTiles([name, members], full) {
  return el("section.group", { class: full ? "full" : "compact" },
    el("h2.first", {}, name), el("div.tile-grid", {}, members.map((table) => table.element)));
}

/** The font size and the number of columns with which this many full tiles fill the window best. */
function fit(count) {
  const [width, height] = [byId("groups").clientWidth, innerHeight - byId("groups").offsetTop - 20];
  const sizeIn = (columns) => Math.min(width / (columns * CELL_EM[0]), height / (Math.ceil(count / columns) * CELL_EM[1]));
  const sizes = Array.from({ length: count || 1 }, (_, index) => sizeIn(index + 1));
  const sizePx = Math.max(...sizes);
  if (sizePx >= SMALLEST_PX) return { sizePx: Math.max(SMALLEST_PX, Math.min(sizePx, height * LARGEST_SHARE_OF_HEIGHT)), columns: sizes.indexOf(sizePx) + 1, scrolls: false };
  return { sizePx: SMALLEST_PX, columns: Math.max(1, Math.floor(width / (SMALLEST_PX * CELL_EM[0]))), scrolls: true };
}

function draw() {
  const pitOf = ({ tile }) => tile.table?.pit ?? "";
  const pits = [...new Set([...tables.values()].map(pitOf))].sort(inOrder);
  const chosen = asked.get("pit") ?? "";
  redraw(byId("pit"), pits, () => [
    el("option", { value: "" }, "All pits"),
    [...new Set([...pits, chosen])].filter(Boolean).map((pit) => el("option", { value: pit, selected: pit === chosen }, pit)),
  ]);
  const shown = [...tables.values()].filter((table) => !chosen || pitOf(table) === chosen);
  shown.sort((a, b) => inOrder(tableName(a.tile), tableName(b.tile))).forEach(drawTile);
  const waiting = shown.filter(({ tile }) => tile.attention).sort((a, b) => a.sinceMs - b.sinceMs);
  const calm = pits.map((pit) => [pit, shown.filter((table) => !table.tile.attention && pitOf(table) === pit)]);
  const groups = [["Needs attention", waiting], ...calm.map(([pit, members]) => [pit || "On the floor", members])];
  const filled = groups.filter(([, members]) => members.length);
  const fitted = fit(shown.length);
  const compact = asked.get("size") ? asked.get("size") === "compact" : fitted.scrolls && shown.length > MOST_TO_SCROLL;
  const layout = [compact, fitted, filled.map(([name, members]) => [name, members.map(({ tile }) => tile.id)])];
  redraw(byId("groups"), layout, () => compact
    ? filled.map((each) => compactTiles(each, each[1] === waiting && waiting.length <= MOST_TO_SCROLL / 2))
    : fullTiles(filled, fitted));
  byId("empty").hidden = shown.length > 0;

  const having = (attention) => shown.filter(({ tile }) => tile.attention === attention).length;
  const counts = [
    ["muted", shown.length, shown.length === 1 ? "table" : "tables"],
    ["badge bad", having("held"), "held"],
    ["badge warn", having("called"), "calling"],
    ["badge", having("silent"), "silent"],
    ["badge warn", shown.filter(({ tile }) => tile.attention !== "silent" && faults(tile).length).length, "with a fault"],
  ].filter(([, count]) => count);
  redraw(byId("summary"), counts, () => counts.map(([classes, count, what]) => el("span", { class: classes }, `${count} ${what}`)));
}

// The choices live in the address, so that a wall screen comes back as it was set.
byId("size").value = asked.get("size") ?? "";
for (const name of ["pit", "size"]) {
  byId(name).addEventListener("change", ({ target }) => {
    asked.set(name, target.value);
    history.replaceState(null, "", `?${asked}`);
  });
}

const { onLive, onTroubles } = troubleBanner();
let stale = false;
openFeed("/pit/feed", {
  onLive(live) {
    stale = !live;
    onLive(live);
  },
  onPart(name, data, ageMs) {
    // A floor that has restarted may no longer know every table.
    if (stale) tables.clear();
    stale = false;
    if (name === "troubles") onTroubles(data);
    else hear(name.replace("table ", ""), data, ageMs);
  },
});
setInterval(draw, DRAW_MS);
