// What the technician's camera pages share: their talk with the table, and the stop that they put to play.
import { el } from "/static/dom.js";

export const PICTURE_EVERY_MS = 250;
export const REPORT_EVERY_MS = 700;
export const $ = (id) => document.getElementById(id);

export async function ask(path, options) {
  const response = await fetch(`/calibrate/${path}`, options).catch(() => null);
  if (!response) throw new Error("The table does not answer. Check that it is running.");
  if (response.redirected || response.status === 401) throw new Error("You are signed out. Sign in again in another tab.");
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(typeof answer.detail === "string" ? answer.detail : "The table refused that.");
  return answer;
}

export const post = (path, values) =>
  ask(path, { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(values) });

export function say(words, tone) {
  Object.assign($("notice"), { textContent: words, hidden: !words, className: `banner ${tone}` });
}

export async function repeat(everyMs, work) {
  for (;;) {
    if (!document.hidden) await work();
    await new Promise((resolve) => setTimeout(resolve, everyMs));
  }
}

export async function fetchPicture(image, path) {
  const response = await fetch(`/calibrate/${path}`).catch(() => null);
  const jpeg = response?.status === 200 && !response.redirected && (await response.blob().catch(() => null));
  const shown = image.src;
  image.hidden = !jpeg;
  if (!jpeg) return;
  image.src = URL.createObjectURL(jpeg);
  URL.revokeObjectURL(shown);
}

/** `fault` is why the table gave no report. */
export function showHealth(badge, banner, health, fault) {
  const rate = health?.frames_per_s ? `, ${Math.round(health.frames_per_s)} frames a second` : "";
  badge.textContent = fault ? "No answer" : health ? `Camera ${health.state}${rate}` : "Camera starting";
  badge.className = `badge push ${!fault && health?.state === "ok" ? "good" : "bad"}`;
  Object.assign(banner, { textContent: fault || health?.message, hidden: !(fault || health?.message) });
}

export function showPlay(isStopped) {
  $("stopped").hidden = !isStopped;
  $("in-play").hidden = isStopped !== false;
}

export const findingItems = (findings) => [
  findings.map(({ ok, message }) => el(ok ? "li.good" : "li.warn", {}, ok ? "✓ " : "⚠ ", message)),
  !findings.length && el("li.muted", {}, "There is no picture to judge."),
];

/** Play stops until the page is left. */
export function stopPlay() {
  const stop = () => ask("stop-play", { method: "POST" }).then(() => say(""), (error) => say(error.message, "bad"));
  $("stop-play").onclick = stop;
  addEventListener("pagehide", () => navigator.sendBeacon("/calibrate/resume-play"));
  return stop();
}
