// The table in small, from the dealer's side: box 1 is on the left.

import { cardText, fan } from "../cards.js";
import { el } from "../dom.js";
import { sum, toHundredths } from "../money.js";
import { dealerHand, facesOf, groupBy, isPlayedOut, sameHand, totalText, upTo } from "../round.js";
import { button } from "./keys.js";
import { correctThisRound } from "./rounds.js";
import { namesOn } from "./seats.js";
import { betName, changed, isBetting, isComplete, onFelt, table } from "./table.js";
import { cardName, t } from "./texts.js";

/** Several hands leave no room for whole cards, so each is cut down to its index. */
const indexes = (faces) => el("span.indexes", {}, faces.map((face) => el("span", { role: "img", "aria-label": cardName(face), "data-card": face }, cardText(face))));

function drawHand(hand, round, chosen, isSplit) {
  const outcome = hand.void ? "void" : hand.outcome;
  const notes = [hand.doubled && (isSplit ? "×2" : t("made_double")), hand.even_money?.length > 0 && t("made_even_money"), hand.charlie && t("outcome_charlie"), outcome && t(`outcome_${outcome}`)].filter(Boolean);
  return el("span.hand", { class: sameHand(hand, chosen) ? "chosen" : "", vars: { cards: facesOf(hand).length } },
    isSplit ? indexes(hand.cards) : fan(facesOf(hand), cardName),
    hand.cards.length > 0 && el("span.score", { class: hand.outcome }, el("b", {}, totalText(hand, isPlayedOut(round))), " ", notes.join(", ")));
}

/** What the side cameras count on the boxes that have no keyed amount, until the deal puts it on record. */
export function countedStakes() {
  const round = onFelt();
  const isOnRecord = ({ box }) => round.stakes.some((stake) => stake.box === box && (stake.amount !== null || stake.counted));
  return facesOf(dealerHand(round)).length ? [] : table.view.counting.filter((stake) => !isOnRecord(stake));
}

function isOutsideLimits(stakes) {
  const { minimum, maximum } = table.info.limits;
  const amounts = stakes.filter((stake) => stake.bet === "main" && stake.amount).map((stake) => stake.amount);
  return amounts.some((amount) => minimum && toHundredths(amount) < toHundredths(minimum)) || (maximum && toHundredths(sum(["0", ...amounts])) > toHundredths(maximum));
}

function drawStakes(recorded, counted) {
  const stakes = counted.length ? counted : recorded;
  const unknown = (stake) => (counted.length || stake.counted ? t("not_sure") : "");
  const amount = (stake) => (stake.amount === null ? unknown(stake) : table.format.amount(stake.amount));
  const isMain = (stake) => stake.bet === "main";
  return el("span.stakes", { class: counted.length ? `counting${isOutsideLimits(counted) ? " outside" : ""}` : "" },
    counted.length > 0 && el("small", {}, t("counting")),
    el("span.mains", {}, stakes.filter(isMain).map((stake) => [el("b", {}, amount(stake) || t("in_play")), " "])),
    groupBy(stakes.filter((stake) => !isMain(stake)), (stake) => stake.bet).map(([bet, found]) => el("span", {}, `${betName(bet)} ${found.map(amount).join(" · ")}`)));
}

/** Picking a split box again moves on to its next hand. Once play is over, there is only correcting to do. */
function pick(box, hands, chosen) {
  if (isComplete()) return correctThisRound();
  table.spot = { box, bettor: 1, bet: "main" };
  table.picked = { box, hand: chosen?.box === box ? (chosen.hand % Math.max(1, hands.length)) + 1 : 1 };
  changed();
}

export const chosenHand = () => (isBetting() ? { box: table.spot.box, hand: 1 } : (table.picked ?? onFelt().turn));

export function drawFelt() {
  const round = onFelt();
  const chosen = chosenHand();
  const dealer = dealerHand(round);
  const counted = countedStakes();
  const drawBox = (box) => {
    const hands = round.hands.filter((hand) => hand.box === box && hand.cards.length);
    const isSplit = hands.length > 1;
    const content = [
      el("span.label", {}, t("box", { box })),
      el("span.hands", { "data-hands": hands.length }, hands.map((hand) => drawHand(hand, round, chosen, isSplit))),
      drawStakes(...[round.stakes, counted].map((stakes) => stakes.filter((stake) => stake.box === box))),
      !hands.length && namesOn(box) !== "" && el("small.seated", {}, namesOn(box)),
    ];
    const state = { kind: isSplit ? "box split" : "box", repeats: !isComplete(), "aria-pressed": String(chosen?.box === box), "data-box": box };
    return button(content, String(box), () => pick(box, hands, chosen), state);
  };
  return [
    el(".box.dealer", { class: round.turn?.box === 0 ? "in-turn" : "" },
      el("span.label", {}, t("dealer")), el("span.hands", {}, facesOf(dealer).length > 0 && drawHand(dealer, round))),
    upTo(table.info.rules.boxes).map(drawBox),
  ];
}
