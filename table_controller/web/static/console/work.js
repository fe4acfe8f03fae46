// The console's main panel: what the dealer can do at this step.

import { el } from "../dom.js";
import { drawCheck } from "./check.js";
import { drawInsurance } from "./insurance.js";
import { button } from "./keys.js";
import { mend } from "./mend.js";
import { finishShuffle, setMode, sweep } from "./menu.js";
import { drawPayouts } from "./payouts.js";
import { drawDecisions, turnHoleCard } from "./play.js";
import { drawBetting, sameAsLastRound } from "./stakes.js";
import { isAsked, isBetting, isChecking, isComplete, isWeighing, onFelt, table } from "./table.js";
import { t } from "./texts.js";

const major = (label, action, hint) => button(label, "Enter", action, { kind: "primary major", hint });
const alone = (...content) => el(".alone", {}, content);

function drawNotPlaying(mode) {
  if (mode === "shuffling") return alone(major(t("shuffle_finished"), finishShuffle, t("shuffle_finished_hint")));
  return alone(major(t(mode === "closed" ? "open_table" : "resume"), () => setMode("playing")));
}

function drawSettlement(round) {
  const unpaid = { held: "pay_nothing", void: "give_back", open: isAsked() ? "payouts_follow_answer" : null };
  return el(".settlement", {},
    round.payouts.length ? drawPayouts(round.payouts) : el("p.idle", {}, t(unpaid[round.status] ?? "nothing_to_pay")),
    el(".side", {}, sameAsLastRound(), button(t("new_stakes"), "+", sweep, { hint: t("new_stakes_hint") })));
}

export function drawWork() {
  const { step, mode } = table.view;
  const round = onFelt();
  if (step.kind === "not_playing") return drawNotPlaying(mode);
  // No key begins the next round yet: it would take these payouts off the screen as they come.
  if (isWeighing() && !isAsked()) return el(".playing", {}, el("p.idle", {}, t("payouts_follow")));
  if (isChecking()) return drawCheck(round);
  if (isBetting()) return drawBetting();
  if (["complete", "confirm"].includes(step.kind) || (step.kind === "burn" && isComplete())) return drawSettlement(round);
  if (step.kind === "reveal" && !table.picked) return alone(button(t("hole_turned"), "..", turnHoleCard, { kind: "outlined major", hint: t("hole_turned_hint") }));
  const decisions = (step.allowed.length > 0 || table.picked) && drawDecisions();
  const unread = step.kind === "face" && table.view.question?.kind !== "face" &&
    button(t("enter_card"), ".", () => mend(round, { kind: "face", subject: step.card_number }), { kind: "outlined major", hint: t("enter_card_hint") });
  const peek = step.peek && button(t("peek_blackjack"), "..", turnHoleCard, { kind: "outlined peek", hint: t(step.kind === "insurance" ? "peek_after_insurance" : "peek_hint") });
  const idle = !unread && el("p.idle", {}, t("nothing_to_key"));
  return el(".playing", {}, unread, step.kind === "insurance" && drawInsurance(), peek, decisions || idle);
}
