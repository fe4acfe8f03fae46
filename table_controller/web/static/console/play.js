// The decisions on the hand in turn, or on the one that the dealer has picked.

import { el } from "../dom.js";
import { sameHand } from "../round.js";
import { chosenHand } from "./felt.js";
import { button } from "./keys.js";
import { confirmBreach, sheet } from "./sheet.js";
import { forThisRound, handName, onFelt, stakesOn, table } from "./table.js";

export const DECISIONS = { stand: "Stand", double: "Double", split: "Split", surrender: "Surrender" };
const KEYS = { stand: "Enter", double: "+", split: "/", surrender: "-" };

/** The back bettors who do not follow a double or a split; null if the dealer gave up. */
export function askWithout(verb, box) {
  const behind = stakesOn(box, "main").map((stake) => stake.bettor).slice(1);
  if (!behind.length || !["double", "split"].includes(verb)) return [];
  const without = new Set();
  const toggle = (bettor) => {
    const words = () => `Bettor ${bettor} ${without.has(bettor) ? "stays out" : "follows"}`;
    const label = el("span", {}, words());
    const flip = () => {
      if (!without.delete(bettor)) without.add(bettor);
      label.textContent = words();
      element.ariaPressed = String(!without.has(bettor));
    };
    const element = button(label, String(bettor), flip, { "aria-pressed": "true" });
    return element;
  };
  return sheet(`Box ${box}: who follows the ${verb}?`, (done) => [
    el("p.note", {}, "Tap a bettor who puts down no second stake."),
    el(".options", {}, behind.map(toggle)),
    button(`Record the ${verb}`, "Enter", () => done([...without]), { kind: "primary wide" }),
  ], { kind: "narrow" });
}

async function decide(verb, target, doubt) {
  const keyIt = forThisRound();
  if (doubt && !(await confirmBreach(`${handName(target)}: ${verb}?`, doubt))) return;
  const without = await askWithout(verb, target.box);
  if (without) keyIt({ do: verb, box: target.box, hand: target.hand, without });
}

export function drawDecisions() {
  const { step } = table.view;
  const target = chosenHand();
  if (!onFelt().hands.some((hand) => sameHand(hand, target))) return null;
  const inTurn = sameHand(target, step.target);
  const drawOne = ([verb, label]) => {
    const isAllowed = inTurn && step.allowed.includes(verb);
    const doubt = isAllowed ? null : inTurn ? "The rules do not allow it on this hand." : "It is not this hand's turn.";
    const kind = isAllowed ? (verb === "stand" ? "primary" : "") : "forbidden";
    const hint = isAllowed ? handName(target) : inTurn ? "Not allowed" : `${handName(target)}, not in turn`;
    return button(label, KEYS[verb], () => decide(verb, target, doubt), { kind: `major ${kind}`, hint });
  };
  return el(".decisions", {}, Object.entries(DECISIONS).map(drawOne));
}
