// The table in small, from the dealer's side: box 1 is on the left.

import { fan } from "../cards.js";
import { el } from "../dom.js";
import { dealerHand, isPlayedOut, sameHand, totalText, upTo } from "../round.js";
import { button } from "./keys.js";
import { changed, isBetting, onFelt, table } from "./table.js";

const SIDE_BETS = { pairs: "Pairs", insurance: "Ins." };

export function drawHand(hand, round, chosen) {
  const notes = [hand.doubled && "doubled", hand.void ? "void" : hand.outcome].filter(Boolean);
  return el("span.hand", { class: sameHand(hand, chosen) ? "chosen" : "", vars: { cards: hand.cards.length } },
    fan(hand.cards),
    el("span.score", { class: hand.outcome }, el("b", {}, totalText(hand, isPlayedOut(round))), " ", notes.join(", ")));
}

function drawStakes(stakes) {
  const amount = (stake) => (stake.amount === null ? "" : table.format.amount(stake.amount));
  const mains = stakes.filter((stake) => stake.bet === "main");
  return el("span.stakes", {},
    el("span.mains", {}, mains.map((stake) => [el("b", {}, amount(stake) || "In play"), " "])),
    Object.entries(SIDE_BETS).map(([bet, name]) => {
      const found = stakes.filter((stake) => stake.bet === bet);
      return found.length > 0 && el("span", {}, `${name} ${found.map(amount).join(" · ")}`);
    }));
}

/** Picking a split box again moves on to its next hand. */
function pick(box, hands, chosen) {
  table.spot = { box, bettor: 1, bet: "main" };
  table.picked = { box, hand: chosen?.box === box ? (chosen.hand % Math.max(1, hands.length)) + 1 : 1 };
  changed();
}

export const chosenHand = () => (isBetting() ? { box: table.spot.box, hand: 1 } : (table.picked ?? onFelt().turn));

export function drawFelt() {
  const round = onFelt();
  const chosen = chosenHand();
  const dealer = dealerHand(round);
  const drawBox = (box) => {
    const hands = round.hands.filter((hand) => hand.box === box && hand.cards.length);
    const content = [
      el("span.label", {}, `Box ${box}`),
      el("span.hands", { "data-hands": hands.length }, hands.map((hand) => drawHand(hand, round, chosen))),
      drawStakes(round.stakes.filter((stake) => stake.box === box)),
    ];
    const state = { kind: "box", repeats: true, "aria-pressed": String(chosen?.box === box), "data-box": box };
    return button(content, String(box), () => pick(box, hands, chosen), state);
  };
  return [
    el(".box.dealer", { class: round.turn?.box === 0 ? "in-turn" : "" },
      el("span.label", {}, "Dealer"), el("span.hands", {}, dealer.cards.length > 0 && drawHand(dealer, round))),
    upTo(table.info.rules.boxes).map(drawBox),
  ];
}
