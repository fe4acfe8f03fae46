// The dealer's console: signs in, follows the table's view, and redraws what changed.

import { el, redraw } from "../dom.js";
import { openFeed } from "../feed.js";
import { formats } from "../money.js";
import { hasCards } from "../round.js";
import { announce, drawAlerts } from "./alerts.js";
import { request, toast } from "./api.js";
import { correctCard, missedStand, undo } from "./corrections.js";
import { drawFelt } from "./felt.js";
import { button } from "./keys.js";
import { callSupervisor, handOver, openMenu } from "./menu.js";
import { endSupervision, supervise } from "./review.js";
import { recall } from "./rounds.js";
import { closeSheets } from "./sheet.js";
import { explainEnrolment, signIn } from "./sign-in.js";
import { drafts, keyStakeLate, settleDrafts } from "./stakes.js";
import { isBetting, onFelt, table } from "./table.js";
import { drawWork } from "./work.js";

const HEARTBEAT_LOST_MS = 3000;
const RETRY_MS = 2000;
const LONGEST_PRESS_MS = 500;

const part = (id) => document.getElementById(id);
let closeFeed = () => {};
let heartbeat;
let isSigningIn = false;
let press = null;

function drawDuty({ round_number, dealer, shadow, shuffle_due }) {
  return [
    el("span.muted", {}, `Round ${round_number}`),
    dealer ? el("b", {}, dealer.name) : el("span.badge.warn", {}, "No dealer on duty"),
    shadow && el("span.badge", {}, "Shadow mode"),
    shuffle_due && el("span.badge.warn", {}, "Shuffle due"),
  ];
}

function drawTools({ held, supervisor_called }) {
  return [
    button(supervisor_called ? "Supervisor called" : "Call supervisor", null, callSupervisor, { "aria-pressed": String(supervisor_called) }),
    button(held.length ? `Supervisor · ${held.length} held` : "Supervisor", null, supervise, { kind: held.length ? "danger" : "" }),
    button("Rounds", null, recall),
    button("Hand over", null, handOver),
    button("Table", "*", openMenu),
  ];
}

function drawFixes(view) {
  return [
    !table.view.question && missedStand(),
    hasCards(onFelt()) && [button("Key a stake", null, keyStakeLate), button("Correct a card", null, correctCard)],
    button("Undo", "Backspace", undo, { hint: view.undo, disabled: !view.undo }),
  ];
}

function draw() {
  const { view, info, isLive, picked, spot } = table;
  if (!view || !info || press) return;
  settleDrafts();
  part("desk").hidden = false;
  document.body.classList.toggle("stale", !isLive);
  for (const id of ["felt", "heading", "work", "tools"]) part(id).inert = !isLive;
  const [round, step] = [onFelt(), view.step];
  redraw(part("duty"), [view.round_number, view.dealer, view.shadow, view.shuffle_due], () => drawDuty(view));
  redraw(part("tools"), [view.held, view.supervisor_called], () => drawTools(view));
  redraw(part("alerts"), [isLive, view.round.flags, view.round_number, view.question, view.trouble, view.warnings], drawAlerts);
  redraw(part("felt"), [round, step.kind, picked, spot, info], drawFelt);
  const heading = step.kind === "complete" && round.status === "held" ? "Round held" : step.text;
  redraw(part("step"), heading, () => heading);
  redraw(part("fixes"), [round, view.undo, view.question, table.status.camera], () => drawFixes(view));
  redraw(part("work"), [round, step, view.mode, view.question?.kind, view.last_stakes, picked, spot, [...drafts.values()], info], drawWork);
}

function setLive(isLive) {
  table.isLive = isLive;
  draw();
}

function onView(view) {
  const before = table.view;
  table.view = view;
  if (JSON.stringify(before?.step) !== JSON.stringify(view.step)) table.picked = null;
  if (!isBetting() && drafts.size) {
    const unsent = [...drafts.values()].find((draft) => draft.broken);
    if (unsent) toast(`The stake on box ${unsent.spot.box} was not recorded: it is ${unsent.broken}. Use "Key a stake".`);
    drafts.clear();
  }
  announce(view);
  draw();
}

function onStatus(status, ageMs) {
  table.status = status;
  if (status.table && JSON.stringify(status.table) !== JSON.stringify(table.info)) {
    table.info = status.table;
    table.format = formats(status.table.locale, status.table.currency);
  }
  clearTimeout(heartbeat);
  heartbeat = setTimeout(() => setLive(false), HEARTBEAT_LOST_MS - ageMs);
  setLive(status.online && ageMs < HEARTBEAT_LOST_MS);
}

async function start() {
  if (isSigningIn) return;
  const { status, body } = await request("GET", "/console/session");
  if (status !== 200) {
    toast(body.detail);
    return setTimeout(start, RETRY_MS);
  }
  if (isSigningIn) return;
  table.session = body;
  closeFeed();
  if (!body.person) {
    isSigningIn = true;
    part("desk").hidden = true;
    closeSheets();
    await (body.anyone_enrolled ? signIn(`Sign in at ${document.querySelector("h1").textContent}`, "/console/session", { canClose: false }) : explainEnrolment("dealer"));
    isSigningIn = false;
    return start();
  }
  closeFeed = openFeed("/console/feed", {
    onPart: (name, data, ageMs) => (name === "status" ? onStatus(data, ageMs) : onView(data)),
    onLive: (live) => live || setLive(false),
    onRefused: start,
  });
}

function release() {
  clearTimeout(press);
  press = null;
  draw();
}

// Nothing is redrawn under a finger, so a tap always does what its button said when it was touched.
addEventListener("pointerdown", () => (press ??= setTimeout(release, LONGEST_PRESS_MS)));
addEventListener("click", release);
addEventListener("tablechanged", draw);
addEventListener("signedin", start);
addEventListener("signedout", start);
// A reload must not leave a supervisor's sign-in behind for the dealer.
await endSupervision();
start();
