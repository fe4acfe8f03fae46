// What the console knows of its table, and the readings of it that several panels share.

import { formats } from "../money.js";
import { hasCards } from "../round.js";
import { send } from "./api.js";

const NO_CARDS = { dealer: { cards: [], total: 0 }, dealer_hand: { card_numbers: [] }, hands: [], stakes: [], payouts: [], flags: [], marks: [], turn: null };
const BEGIN_A_ROUND = ["bet", "pairs", "bets"];

export const table = {
  view: null,
  info: null,
  status: null,
  session: null,
  isLive: false,
  format: formats("en", ""),
  // What the dealer has picked: a hand other than the one in turn, and the spot that chips go on.
  picked: null,
  spot: { box: 1, bettor: 1, bet: "main" },
};

export const changed = () => dispatchEvent(new Event("tablechanged"));

/** The round that is on the felt. After a sweep the view still holds the last one, which is not it. */
export function onFelt() {
  const { round, round_number } = table.view;
  return round.round === round_number ? round : { ...round, ...NO_CARDS, round: round_number, status: "open" };
}

export const isBetting = () => ["betting", "burn"].includes(table.view.step.kind) && !hasCards(onFelt());

/** No card or decision is due. The step may still be something else, such as a burn. */
export const isComplete = () => hasCards(onFelt()) && !onFelt().turn;

/** A sender tied to the round now on the felt, so that a sheet left open cannot act on a later one. */
export function forThisRound() {
  const playing = table.view.round_number;
  const next = isComplete() ? playing + 1 : playing;
  return (command) => send({ round: BEGIN_A_ROUND.includes(command.do) && !command.in_time && !command.late ? next : playing, ...command });
}

export const key = (command) => forThisRound()(command);

export const stakesOn = (box, bet) => onFelt().stakes.filter((stake) => stake.box === box && stake.bet === bet);

export function handName({ box, hand }, round = onFelt()) {
  if (box === 0) return "Dealer";
  return round.hands.filter((other) => other.box === box).length > 1 ? `Box ${box}, hand ${hand}` : `Box ${box}`;
}

export const BET_NAMES = { main: "Bet", pairs: "Bonus Pairs", insurance: "Insurance" };

/** Every card of the round as {face, number, hand}, the latest first. */
export function cardsOf(round) {
  const hands = [{ box: 0, hand: 1, ...round.dealer, ...round.dealer_hand }, ...round.hands];
  const cards = hands.flatMap((hand) => hand.cards.map((face, index) => ({ face, number: hand.card_numbers[index], hand })));
  return cards.sort((a, b) => b.number - a.number);
}
