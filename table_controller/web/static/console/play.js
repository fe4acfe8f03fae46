// The decisions on the hand in turn, or on the one that the dealer has picked.

import { el } from "../dom.js";
import { sameHand } from "../round.js";
import { chosenHand } from "./felt.js";
import { button } from "./keys.js";
import { askAmount, confirm, confirmBreach, sheet } from "./sheet.js";
import { changed, forThisRound, handName, onFelt, stakesOn, table } from "./table.js";
import { t } from "./texts.js";

/** Each with its key. */
export const DECISIONS = { stand: "Enter", double: "+", split: "/", surrender: "-" };

/** The bettors who do not go along with a decision; null if the dealer gave up. */
function askWithout(verb, box, round) {
  const bettors = stakesOn(box, "main", round).map((stake) => stake.bettor);
  const isSurrender = verb === "surrender";
  if (bettors.length < 2 || !["double", "split", "surrender"].includes(verb) || (isSurrender && table.info.rules.surrender_binds_box)) return [];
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

/** What a decision needs beyond its hand, as fields of its command; null if the dealer gave up. */
export async function askDetails(verb, box, round = onFelt(), isForLess = false) {
  const amount = isForLess ? await askAmount(t("double_for_less"), t("double_for_less_note")) : null;
  const without = (amount || !isForLess) && (await askWithout(verb, box, round));
  return without ? { without, amount } : null;
}

async function decide(verb, target, doubt, isForLess) {
  const keyIt = forThisRound();
  if (doubt && !(await confirmBreach(`${handName(target)}: ${t(`do_${verb}`)}`, doubt))) return;
  const details = await askDetails(verb, target.box, onFelt(), isForLess);
  if (!details || !(await keyIt({ do: verb, box: target.box, hand: target.hand, ...details }))) return;
  // A decision out of turn may leave the step as it was, and the next key is for the hand in turn.
  if (sameHand(table.picked, target)) table.picked = null;
  changed();
}

export function drawDecisions() {
  const { step } = table.view;
  const { play_order, double_for_less } = table.info.rules;
  const target = chosenHand();
  if (!onFelt().hands.some((hand) => sameHand(hand, target))) return null;
  const isAnyOrder = play_order === "as_decided";
  const allowed = sameHand(target, step.target) ? step.allowed : isAnyOrder && onFelt().record.allowed.find((each) => sameHand(each, target))?.allowed;
  function drawOne(verb, key, isForLess = false) {
    const isAllowed = allowed && allowed.includes(verb);
    const doubt = isAllowed ? null : t(allowed ? "not_allowed_note" : "not_in_turn_note");
    const kind = isAllowed ? (verb === "stand" ? "primary" : "") : "forbidden";
    const hint = isAllowed ? handName(target) : allowed ? t("not_allowed") : t("not_in_turn", { hand: handName(target) });
    const look = isForLess || verb === "hit" ? { kind } : { kind: `major ${kind}`, hint };
    return button(t(isForLess ? "double_for_less" : `do_${verb}`), key, () => decide(verb, target, doubt, isForLess), look);
  }
  return el(".decisions", {},
    Object.entries(DECISIONS).map(([verb, key]) => el(".decision", {}, drawOne(verb, key),
      verb === "stand" && isAnyOrder && drawOne("hit", "./"),
      verb === "double" && double_for_less && drawOne(verb, ".+", true))));
}

/** Turning it shows it to everyone, so before the boxes have played the dealer is asked first. */
export async function turnHoleCard() {
  const keyIt = forThisRound();
  if (table.view.step.kind === "reveal" || (await confirm(t("turned_title"), t("turned_note"), t("turned_yes")))) keyIt({ do: "reveal" });
}
