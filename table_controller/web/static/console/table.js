// What the console knows of its table, and the readings of it that several panels share.

import { formats } from "../money.js";
import { hasCards } from "../round.js";
import { send } from "./api.js";
import { hasText, t } from "./texts.js";

const NO_CARDS = { dealer: { cards: [], total: 0 }, dealer_hand: { card_numbers: [] }, hands: [], stakes: [], payouts: [], flags: [], marks: [], gaps: [], turn: null };
const NO_RECORD = { cards: [], decisions: [], burns: [], allowed: [], undo: null };
const STAKE_VERBS = { main: "bet", insurance: "insure" };
const BEGIN_A_ROUND = ["bet", "side", "bets"];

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
  return round.round === round_number ? round : { ...round, ...NO_CARDS, record: NO_RECORD, round: round_number, status: "open" };
}

export const isBetting = () => ["betting", "burn"].includes(table.view.step.kind) && !hasCards(onFelt());

/** No card or decision is due. The step may still be something else, such as a burn. */
export const isComplete = () => hasCards(onFelt()) && !onFelt().turn;

export const awaitsConfirmation = (round) => table.view.unconfirmed.includes(round.round);

/** Play is over, but the payouts wait a moment for the sensors, or for the answer to a question. */
export const isWeighing = () => table.view.weighing && isComplete() && onFelt().status === "open" && table.view.step.kind !== "face";

export const isAsked = () => table.view.question?.round === table.view.round_number;

/** The round on the felt is set out to be checked. A burn that is due does not put that off. */
export const isChecking = () => ["confirm", "burn"].includes(table.view.step.kind) && awaitsConfirmation(onFelt()) && !isWeighing();

/** A sender tied to the round now on the felt, so that a sheet left open cannot act on a later one. */
export function forThisRound() {
  const playing = table.view.round_number;
  const next = isComplete() ? playing + 1 : playing;
  return (command) => send({ round: BEGIN_A_ROUND.includes(command.do) && !command.in_time && !command.late ? next : playing, ...command });
}

export const key = (command) => forThisRound()(command);

export const stakesOn = (box, bet, round = onFelt()) => round.stakes.filter((stake) => stake.box === box && stake.bet === bet);

export function handName({ box, hand }, round = onFelt()) {
  if (box === 0) return t("dealer");
  return round.hands.filter((other) => other.box === box).length > 1 ? t("box_hand", { box, hand }) : t("box", { box });
}

/** The bets that go down before the deal. */
export const openingBets = () => ["main", ...table.info.side_bets.map((each) => each.name)];

export const sideBet = (name) => table.info.side_bets.find((each) => each.name === name);

export const betName = (bet) => (hasText(`bet_${bet}`) ? t(`bet_${bet}`) : (sideBet(bet)?.title ?? bet));

export const stakeCommand = ({ box, bettor, bet }, amount) => ({ ...(bet in STAKE_VERBS ? { do: STAKE_VERBS[bet] } : { do: "side", bet }), box, bettor, amount });
