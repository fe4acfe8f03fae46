// A round set out to be checked against the felt: every hand with its cards, decisions and stakes.

import { card } from "../cards.js";
import { el } from "../dom.js";
import { dealerHand, facesOf, isPlayedOut, numbersOf, sameHand, totalText } from "../round.js";
import { button, listKey } from "./keys.js";
import { betName, handName, stakesOn, table } from "./table.js";
import { cardName, t } from "./texts.js";

const LARGEST_SCALE = 1.9;
const SMALLEST_SCALE = 0.7;
const FITTING_STEPS = 6;

const handsOn = (round, box) => round.hands.filter((hand) => hand.box === box);
const part = (kind, subject, label, look = "") => ({ kind, subject, label, look });
const cardPart = (entry) => part("card", entry, card(entry.face, cardName));

function cardsOf(round, hand) {
  const entry = (number) => round.record.cards.find((each) => each.number === number);
  return numbersOf(hand).map((number, index) => cardPart({ ...entry(number), number, face: facesOf(hand)[index], hand, position: index + 1 }));
}

function decisionsOf(round, hand) {
  const last = handsOn(round, hand.box).length;
  function words({ decision, box, without = [], inferred }) {
    const gone = stakesOn(box, "main", round).map((stake) => stake.bettor).filter((bettor) => !without.includes(bettor));
    const made = decision === "surrender" && without.length ? t("made_surrender_by", { bettors: gone.join(", ") }) : t(`made_${decision}`);
    return inferred ? t("made_inferred", { decision: made }) : made;
  }
  return round.record.decisions
    .filter((each) => each.box === hand.box && Math.min(each.hand, last) === hand.hand)
    .map((each) => part("decision", { ...each, words: words(each) }, words(each), each.decision));
}

/** A doubled stake is written twice, as it lies. Side bets go with the box's first hand. */
function stakesOf(round, hand) {
  const isShared = stakesOn(hand.box, "main", round).length > 1;
  const isHere = (stake) => stake.box === hand.box && (stake.bet === "main" ? !hand.not_staked_by.includes(stake.bettor) : hand.hand === 1);
  function drawStake(stake) {
    const isMain = stake.bet === "main";
    const isDoubled = isMain && hand.doubled && !hand.not_doubled_by.includes(stake.bettor);
    const amount = stake.amount && table.format.amount(stake.amount);
    const less = isDoubled && hand.doubled_for && stake === stakesOn(hand.box, "main", round)[0] && table.format.amount(hand.doubled_for);
    const first = amount || t(isMain ? "one_stake" : "in_play");
    const lying = !isDoubled ? first : less || amount ? `${first} + ${less || amount}` : t("two_stakes");
    const whose = [isShared && t("bettor", { bettor: stake.bettor }), !isMain && betName(stake.bet)].filter(Boolean).join(", ");
    return part("stake", stake, [whose && el("small", {}, whose), " ", el("b", {}, lying)], isDoubled ? "double" : "");
  }
  function drawEvenMoney(bettor) {
    const words = [isShared && t("bettor", { bettor }), t("made_even_money")].filter(Boolean).join(", ");
    return part("even_money", { box: hand.box, bettor, words }, words, "even_money");
  }
  const stakes = round.stakes.filter(isHere).toSorted((a, b) => (b.bet === "main") - (a.bet === "main"));
  return [...stakes.map(drawStake), ...hand.even_money.map(drawEvenMoney)];
}

/** What a hand is made of, each as {kind, subject, label, look}. A null hand stands for the cards that are on none. */
export function partsOf(round, hand) {
  if (hand) return [...cardsOf(round, hand), ...(hand.box ? [...decisionsOf(round, hand), ...stakesOf(round, hand)] : [])];
  const burns = round.record.burns.map((burn) => part("burn", burn, t("burn_number", { number: burn.burn })));
  return [...round.record.cards.filter((entry) => entry.aside).map(cardPart), ...burns];
}

/** The dealer is "/", a box its number, a split hand its box's number and its own, and the cards on no hand "-". */
function keyOf(round, hand) {
  if (!hand?.box) return hand ? "/" : "-";
  const count = handsOn(round, hand.box).length;
  return count > 1 ? listKey(hand.hand - 1, count, String(hand.box)) : String(hand.box);
}

function drawPlace(round, hand, { onTap, marked }) {
  const parts = partsOf(round, hand);
  if (!hand && !parts.length) return null;
  const tappable = (label, key, what, kind) => (onTap ? button(label, key, () => onTap(what), { kind }) : el("span", { class: kind }, label));
  const drawRow = (...kinds) => el(".parts", {}, parts.filter((each) => kinds.includes(each.kind)).map((each) => tappable(each.label, null, each, `part of-${each.kind} ${each.look}`)));
  const name = hand ? handName(hand, round) : t("on_no_hand");
  const note = hand && (hand.void ? "void" : hand.blackjack ? "blackjack" : hand.charlie ? "charlie" : hand.total > 21 && "bust");
  const heading = [
    el("span.label", {}, name), " ",
    hand?.cards.length > 0 && el("b", { class: note || "" }, totalText(hand, isPlayedOut(round)), note && el("small", {}, " ", t(`outcome_${note}`))),
  ];
  const isUninsured = hand?.box > 0 && hand.hand === 1 && !hand.even_money.length && table.info.rules.insurance && round.dealer.cards[0]?.[0] === "A" && !stakesOn(hand.box, "insurance", round).length;
  return el("section.place", { "aria-label": name, class: `${hand?.box ? "" : "house"} ${sameHand(hand, marked) ? "marked" : ""}` },
    tappable(heading, keyOf(round, hand), { kind: "hand", subject: hand }, "head"),
    drawRow("card", "burn"),
    drawRow("decision", "stake", "even_money"),
    isUninsured && el("small.uninsured", {}, t("not_insured")));
}

/** `onTap({kind, subject})` makes each hand and each of its parts a button. `marked` is a hand to point out. */
export function drawRecord(round, options = {}) {
  return el(".record.felt", {}, [dealerHand(round), ...round.hands, null].map((hand) => drawPlace(round, hand, options)));
}

/** Draw the hands as large as they go with all of them in sight: one that is scrolled away would not be checked. */
export function fitRecords() {
  for (const record of document.querySelectorAll(".fitted > .record")) {
    let [fits, overflows] = [SMALLEST_SCALE, LARGEST_SCALE];
    for (let step = 0; step < FITTING_STEPS; step += 1) {
      const scale = (fits + overflows) / 2;
      record.style.setProperty("--scale", scale);
      if (record.scrollHeight > record.clientHeight || record.scrollWidth > record.clientWidth) overflows = scale;
      else fits = scale;
    }
    record.style.setProperty("--scale", fits);
  }
}
