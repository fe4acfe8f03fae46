// The dealer's console: signs in, follows the table's view, and redraws what changed.

import { el, redraw } from "../dom.js";
import { openFeed } from "../feed.js";
import { formats } from "../money.js";
import { announce, drawAlerts } from "./alerts.js";
import { request, toast } from "./api.js";
import { countedStakes, drawFelt } from "./felt.js";
import { button } from "./keys.js";
import { drawShortcut, undoButton } from "./mend.js";
import { callSupervisor, handOver, keyStake, openMenu } from "./menu.js";
import { fitRecords } from "./record.js";
import { endSupervision, supervise } from "./review.js";
import { correctThisRound, recall } from "./rounds.js";
import { closeSheets } from "./sheet.js";
import { explainEnrolment, signIn } from "./sign-in.js";
import { isMute } from "./sound.js";
import { drafts, settleDrafts } from "./stakes.js";
import { stepText } from "./step.js";
import { isBetting, isChecking, onFelt, table } from "./table.js";
import { loadTexts, t } from "./texts.js";
import { drawUrgent } from "./urgent.js";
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
    el("span.muted", {}, t("round", { number: round_number })),
    dealer ? el("b", {}, dealer.name) : el("span.badge.warn", {}, t("no_dealer")),
    shadow && el("span.badge", {}, t("shadow_mode")),
    shuffle_due && el("span.badge.warn", {}, t("shuffle_due")),
    isMute() && el("span.badge.warn", {}, t("tap_for_sound")),
  ];
}

function drawTools({ held, supervisor_called }) {
  return [
    button(t(supervisor_called ? "supervisor_called" : "call_supervisor"), null, callSupervisor, { "aria-pressed": String(supervisor_called) }),
    button(held.length ? t("supervisor_held", { number: held.length }) : t("supervisor"), null, supervise, { kind: held.length ? "danger" : "" }),
    button(t("rounds"), null, recall),
    button(t("hand_over"), null, handOver),
    button(t("table"), "*", openMenu),
  ];
}

function drawFixes(view) {
  return [
    !view.question && drawShortcut(onFelt()),
    isChecking() ? button(t("key_stake"), "+", keyStake) : button(t("correct"), null, correctThisRound),
    undoButton(onFelt(), view.undo),
  ];
}

function draw() {
  const { view, info, isLive, picked, spot } = table;
  if (!view || !info || press) return;
  settleDrafts();
  part("desk").hidden = false;
  part("felt").hidden = isChecking();
  document.body.classList.toggle("stale", !isLive);
  drawUrgent(part("urgent"), isLive ? view.urgent : "");
  for (const id of ["felt", "heading", "work", "tools"]) part(id).inert = !isLive;
  const [round, step] = [onFelt(), view.step];
  redraw(part("duty"), [view.round_number, view.dealer, view.shadow, view.shuffle_due, isMute()], () => drawDuty(view));
  redraw(part("tools"), [view.held, view.supervisor_called], () => drawTools(view));
  const concerns = [view.round.flags, view.stop_dealing, view.chip_alarms, view.question, view.due, view.unconfirmed, view.trouble, view.warnings];
  const hasNewAlerts = redraw(part("alerts"), [isLive, round.round, round.status, round.gaps, round.marks, isChecking(), concerns], drawAlerts);
  redraw(part("felt"), [round, step.kind, picked, spot, info, view.seats, countedStakes()], drawFelt);
  redraw(part("step"), stepText(), stepText);
  redraw(part("fixes"), [round, isChecking(), view.undo, view.question, table.status.camera], () => drawFixes(view));
  const keyed = [view.last_stakes, view.cautions, picked, spot, [...drafts.values()]];
  const hasNewWork = redraw(part("work"), [round, step, isChecking(), view.weighing, view.mode, view.question?.kind, view.question?.round, keyed, info], drawWork);
  if (hasNewAlerts || hasNewWork) fitRecords();
  dispatchEvent(new Event("tabledrawn"));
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
    if (unsent) toast(t("stake_not_recorded", unsent.spot));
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
  if (!(await loadTexts())) return setTimeout(start, RETRY_MS);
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
    await (body.anyone_enrolled ? signIn(t("sign_in_at", { table: document.querySelector("h1").textContent }), "/console/session", { canClose: false }) : explainEnrolment("dealer"));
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
addEventListener("resize", fitRecords);
addEventListener("signedin", start);
addEventListener("signedout", start);
// A reload must not leave a supervisor's sign-in behind for the dealer.
await endSupervision();
start();
