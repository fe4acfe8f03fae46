// The dealer's check of a round that shoe and camera did not both follow. Its payouts wait for it.

import { el } from "../dom.js";
import { send } from "./api.js";
import { button } from "./keys.js";
import { mend } from "./mend.js";
import { drawRecord } from "./record.js";
import { supervise } from "./review.js";
import { hasText, t } from "./texts.js";

const ROUTINE_GAPS = ["no_camera", "no_shoe", "corrected"];

const gapText = (gap) => t(hasText(`gap_${gap}`) ? `gap_${gap}` : "gap_fault");

/** The signs that the screen may not match the felt. */
export const doubtsOf = (round) => round.gaps.filter((gap) => !ROUTINE_GAPS.includes(gap)).map(gapText);

export function drawReasons(round) {
  const doubts = doubtsOf(round);
  const reasons = doubts.length ? doubts : round.gaps.map(gapText);
  return el(".reasons", { class: doubts.length ? "banner warn" : "" }, reasons.map((text) => el("p", {}, text)), el("p.muted", {}, t("check_advice")));
}

/** No key of play confirms: a stand or insurance keyed too late must not vouch for the round that it would have changed. */
export function confirmButton(round, { sender = send, then } = {}) {
  if (round.record.restored && sender === send) return button(t("supervisor"), "0.", () => supervise(round.round), { kind: "outlined major", hint: t("restored_hint") });
  const confirm = async () => (await sender({ do: "confirm", round: round.round, shown: round.record.shown })) && then?.();
  return button(t("confirm"), "0.", confirm, { kind: "primary major", hint: t("confirm_hint") });
}

export function drawCheck(round) {
  return el(".check.fitted", {},
    drawRecord(round, { onTap: (what) => mend(round, what) }),
    el(".verdict", {}, drawReasons(round), confirmButton(round)));
}
