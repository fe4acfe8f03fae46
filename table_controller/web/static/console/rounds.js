// Any round that the table keeps, to be looked at, corrected or confirmed.

import { el, redraw } from "../dom.js";
import { request, send, toast } from "./api.js";
import { confirmButton, drawReasons } from "./check.js";
import { button } from "./keys.js";
import { drawShortcut, mend, undoButton } from "./mend.js";
import { drawPayouts } from "./payouts.js";
import { drawRecord, fitRecords } from "./record.js";
import { choose, sheet } from "./sheet.js";
import { awaitsConfirmation, table } from "./table.js";
import { t } from "./texts.js";

export async function fetchRound(number) {
  const { status, body } = await request("GET", `/console/rounds/${number}`);
  if (status !== 200) toast(body.detail);
  return status === 200 ? body : null;
}

const statusText = (round) => t(round.status === "open" && awaitsConfirmation(round) ? "status_unconfirmed" : `status_${round.status}`);

/** Held rounds first, oldest first; then the round on the table and the last ten, newest first. */
export function askRound(title, extra = []) {
  const { round, rounds } = table.view;
  const known = rounds.some((each) => each.round === round.round) ? rounds : [...rounds, round];
  const rank = (each) => (each.status === "held" ? each.round - Number.MAX_SAFE_INTEGER : -each.round);
  const option = (each) => ({
    label: t("round", { number: each.round }),
    hint: each.error ?? statusText(each),
    kind: each.status === "held" ? "danger" : "",
    value: each.round,
  });
  return choose(title, [...known.toSorted((a, b) => rank(a) - rank(b)).map(option), ...extra]);
}

export function drawHistory(round, flags = round.flags) {
  return [
    flags.map(({ holds, severity, message }) => el("p", { class: holds ? "bad" : "muted" }, t(severity === "error" ? "error" : "notice", { message }))),
    round.rulings.map(({ action, by, why }) => el("p.muted", {}, t("ruling_by", { by, why: why || action }))),
  ];
}

export const roundTitle = (round) =>
  [t("round", { number: round.round }), statusText(round), round.dealer_id && t("dealt_by", { id: round.dealer_id })].filter(Boolean).join(" · ");

function drawRound(round, sender, done) {
  const onTap = (what) => mend(round, what, sender);
  const isChecking = awaitsConfirmation(round);
  return [
    drawRecord(round, { onTap }),
    el(".history", {}, drawHistory(round), round.payouts.length > 0 && drawPayouts(round.payouts)),
    el(".verdict", {},
      isChecking ? drawReasons(round) : el(".reasons", {}, el("p.muted", {}, t("mend_advice"))),
      round.status !== "settled" && drawShortcut(round, sender),
      button(t("key_stake"), "+", () => onTap({ kind: "new_stake" })),
      undoButton(round, round.record.undo, sender),
      isChecking ? confirmButton(round, { sender, then: done }) : button(t("done"), "Enter", () => done(), { kind: "primary" })),
  ];
}

/** The sheet follows the round while it is open, so each correction shows at once. */
export async function showRound(number, sender = send) {
  const first = await fetchRound(number);
  if (!first) return;
  const place = el(".check.fitted");
  const open = new AbortController();
  let seen = table.view;
  let close;
  function show(round) {
    redraw(place, [round, awaitsConfirmation(round)], () => drawRound(round, sender, close));
    place.closest("dialog").querySelector("h2").textContent = roundTitle(round);
    fitRecords();
  }
  async function follow() {
    if (seen === table.view) return;
    const asked = (seen = table.view);
    const round = await fetchRound(number);
    if (round && asked === seen && !open.signal.aborted) show(round);
  }
  addEventListener("tabledrawn", follow, { signal: open.signal });
  const closed = sheet(roundTitle(first), (done) => ((close = done), place), { kind: "round" });
  show(first);
  await closed;
  open.abort();
}

export async function recall() {
  const number = await askRound(t("recall"));
  if (number) showRound(number);
}

export const correctThisRound = () => showRound(table.view.round_number);
