// The decisions on the hand in turn, or on the one that the dealer has picked.

import { el } from "../dom.js";
import { sameHand } from "../round.js";
import { chosenHand } from "./felt.js";
import { button } from "./keys.js";
import { confirmBreach, sheet } from "./sheet.js";
import { forThisRound, handName, onFelt, stakesOn, table } from "./table.js";
import { t } from "./texts.js";

/** Each with its key. */
export const DECISIONS = { stand: "Enter", double: "+", split: "/", surrender: "-" };

/** The bettors who do not go along with a decision; null if the dealer gave up. */
export function askWithout(verb, box, round = onFelt()) {
  const bettors = stakesOn(box, "main", round).map((stake) => stake.bettor);
  const isSurrender = verb === "surrender";
  if (bettors.length < 2 || verb === "stand" || (isSurrender && table.info.rules.surrender_binds_box)) return [];
  const without = new Set();
  const [along, apart] = isSurrender ? ["bettor_surrenders", "bettor_plays_on"] : ["bettor_follows", "bettor_stays_out"];
  const toggle = (bettor) => {
    const words = () => t(without.has(bettor) ? apart : along, { bettor });
    const label = el("span", {}, words());
    const flip = () => {
      if (!without.delete(bettor)) without.add(bettor);
      label.textContent = words();
      element.ariaPressed = String(!without.has(bettor));
    };
    const element = button(label, String(bettor), flip, { "aria-pressed": "true" });
    return element;
  };
  return sheet(t(`who_${verb}`, { box }), (done) => [
    el("p.note", {}, t(isSurrender ? "tap_who_plays_on" : "tap_who_stays_out")),
    el(".options", {}, bettors.slice(isSurrender ? 0 : 1).map(toggle)),
    button(t(`record_${verb}`), "Enter", () => done([...without]), { kind: "primary wide" }),
  ], { kind: "narrow" });
}

async function decide(verb, target, doubt) {
  const keyIt = forThisRound();
  if (doubt && !(await confirmBreach(`${handName(target)}: ${t(`do_${verb}`)}`, doubt))) return;
  const without = await askWithout(verb, target.box);
  if (without) keyIt({ do: verb, box: target.box, hand: target.hand, without });
}

export function drawDecisions() {
  const { step } = table.view;
  const target = chosenHand();
  if (!onFelt().hands.some((hand) => sameHand(hand, target))) return null;
  const inTurn = sameHand(target, step.target);
  const drawOne = ([verb, key]) => {
    const isAllowed = inTurn && step.allowed.includes(verb);
    const doubt = isAllowed ? null : t(inTurn ? "not_allowed_note" : "not_in_turn_note");
    const kind = isAllowed ? (verb === "stand" ? "primary" : "") : "forbidden";
    const hint = isAllowed ? handName(target) : inTurn ? t("not_allowed") : t("not_in_turn", { hand: handName(target) });
    return button(t(`do_${verb}`), key, () => decide(verb, target, doubt), { kind: `major ${kind}`, hint });
  };
  return el(".decisions", {}, Object.entries(DECISIONS).map(drawOne));
}
