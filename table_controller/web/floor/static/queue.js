// Keeps the queue current, and sounds when something new waits.

import { openFeed } from "/static/feed.js";
import { troubleBanner } from "./troubles.js";

const REST_MS = 100;
// Another floor's change can slip past the feed, so the rows are also fetched unasked.
const ANYWAY_MS = 15000;
const rows = document.getElementById("rows");
const soundButton = document.getElementById("sound");
const audio = new AudioContext();
let muted = localStorage.getItem("floor-muted") === "yes";
let newest = Number(rows.firstElementChild.dataset.newest);
let shown, fetching, owed;
let drawn = new Map(); // Each row on the page, by the markup that it came from.

function chime() {
  if (muted || audio.state !== "running") return;
  [880, 660, 880].forEach((hertz, index) => {
    const start = audio.currentTime + index * 0.18;
    const tone = new OscillatorNode(audio, { frequency: hertz });
    const volume = new GainNode(audio);
    volume.gain.setValueAtTime(0.3, start);
    volume.gain.exponentialRampToValueAtTime(0.001, start + 0.4);
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
    tone.stop(start + 0.4);
  });
}

// A browser stays silent until the page has been touched.
function drawSound() {
  const blocked = audio.state !== "running";
  soundButton.textContent = muted ? "Sound is off" : blocked ? "Turn the sound on" : "Sound is on";
  soundButton.classList.toggle("warn", muted || blocked);
}

// Unchanged rows stay: drawing them anew is slow on a busy floor, and under the pointer it swallows a click.
function patch(html) {
  const next = Object.assign(document.createElement("template"), { innerHTML: html }).content;
  const [panel, nextPanel] = [rows, next].map((each) => each.firstElementChild);
  const [body, nextBody] = [panel, nextPanel].map((each) => each.querySelector("tbody"));
  const before = drawn;
  drawn = new Map([...(nextBody?.rows ?? [])].map((row) => [row.outerHTML, before.get(row.outerHTML) ?? row]));
  if (!body || !nextBody || !before.size) return rows.replaceChildren(next);
  for (const [source, row] of before) if (!drawn.has(source)) row.remove();
  [...drawn.values()].forEach((row, place) => body.rows[place] === row || body.insertBefore(row, body.rows[place] ?? null));
  Object.assign(panel.dataset, nextPanel.dataset);
  panel.querySelector(".pages")?.remove();
  panel.append(...nextPanel.querySelectorAll(".pages"));
}

function draw(html) {
  if (html === shown) return;
  patch((shown = html));
  const now = rows.firstElementChild.dataset;
  document.getElementById("waiting").textContent = `${now.waiting} waiting`;
  document.title = Number(now.waiting) ? `(${now.waiting}) Surveillance` : "Surveillance";
  if (Number(now.newest) <= newest) return;
  for (const row of rows.querySelectorAll("tr.open")) if (Number(row.dataset.incident) > newest) row.classList.add("new");
  newest = Number(now.newest);
  chime();
}

async function refresh() {
  owed = true;
  if (fetching) return;
  fetching = true;
  while (owed) {
    owed = false;
    try {
      const response = await fetch(`/surveillance/rows${location.search}`, { signal: AbortSignal.timeout(10000) });
      if (response.redirected) return location.reload();
      if (response.ok) draw(await response.text());
    } catch {
      owed = true; // The banner says that the floor is away.
    }
    await new Promise((resolve) => setTimeout(resolve, REST_MS));
  }
  fetching = false;
}

soundButton.addEventListener("click", async (event) => {
  event.stopPropagation();
  muted = !muted && audio.state === "running";
  localStorage.setItem("floor-muted", muted ? "yes" : "no");
  await audio.resume();
  drawSound();
  chime();
});
for (const gesture of ["click", "keyup"]) addEventListener(gesture, () => audio.resume());
audio.addEventListener("statechange", drawSound);
drawSound();

const filters = document.getElementById("filters");
filters.addEventListener("change", (event) => event.target.matches("select") && filters.submit());

const { onLive, onTroubles } = troubleBanner();
openFeed("/surveillance/feed", { onLive, onPart: (name, data) => (name === "troubles" ? onTroubles(data) : refresh()) });
setInterval(refresh, ANYWAY_MS);
