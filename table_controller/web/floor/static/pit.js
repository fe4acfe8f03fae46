// The pit: tables that need someone first, the longest wait at the head, then the rest by pit.

import { el, fill, redraw } from "/static/dom.js";
import { openFeed } from "/static/feed.js";
import { faults, tableName, tileContent } from "./tile.js";
import { troubleBanner } from "./troubles.js";

const DRAW_MS = 250;
const URGENT_AFTER_S = [60, 180];
const byId = (id) => document.getElementById(id);
const inOrder = new Intl.Collator(undefined, { numeric: true }).compare;
const asked = new URLSearchParams(location.search);
const tables = new Map();

function hear(id, tile, ageMs) {
  if (!tile) return tables.delete(id);
  const element = tables.get(id)?.element ?? el("a.tile", { href: `/rounds?table=${encodeURIComponent(id)}`, "data-table": id });
  tables.set(id, { element, tile, drawn: false, sinceMs: performance.now() - ageMs - tile.waited_s * 1000 });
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

function group(name, members, size) {
  return el("section.group", { class: size, vars: { tiles: members.length } },
    name && el("h2", {}, name, el("span.muted", {}, String(members.length))),
    el("div.tile-grid", {}, members.map((table) => table.element)));
}

/** The largest tiles with which this many tables fit the window, more or less. */
function fittingSize(count) {
  const rem = parseFloat(getComputedStyle(document.documentElement).fontSize);
  const roomRem2 = (innerWidth * (innerHeight - 9 * rem)) / rem ** 2;
  return count * 520 < roomRem2 ? "large" : count * 150 < roomRem2 || count <= 24 ? "medium" : "small";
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
  const waiting = shown.filter(({ tile }) => tile.attention).sort((a, b) => Math.round((a.sinceMs - b.sinceMs) / 1000));
  const calm = pits.map((pit) => [pit, shown.filter((table) => !table.tile.attention && pitOf(table) === pit)]);
  const size = asked.get("size") || fittingSize(shown.length);
  const groups = [
    ["Needs attention", waiting, size === "small" && waiting.length <= 12 ? "medium" : size],
    ...calm.map(([pit, members]) => [pit || (pits.length > 1 || waiting.length ? "Other tables" : ""), members, size]),
  ].filter(([, members]) => members.length);
  const layout = groups.map(([name, members, tiles]) => [name, tiles, members.map(({ tile }) => tile.id)]);
  redraw(byId("groups"), layout, () => groups.map((each) => group(...each)));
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
