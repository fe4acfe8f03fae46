// The dealer's hand, and each box with its hands, stakes and results.

import { fan } from "../cards.js";
import { el } from "../dom.js";
import { sign, sum } from "../money.js";
import { changedPayouts, facesOf, groupBy, numbersOf, sameHand, totalText } from "../round.js";

const TONES = { 1: "gain", 0: "even", "-1": "loss" };
const PAST_MARKS = { blackjack: "★", win: "▲", push: "=" };
const PAST_HANDS = 5;
const SMALLEST_SCALE = 0.35;

export function drawHand(hand, { turn, isFinal, freshCard }, say) {
  const inTurn = sameHand(hand, turn);
  const busted = hand.total > 21 && "bust";
  // A blackjack that only pushes is labelled with its result.
  const outcome = hand.void ? "void" : (hand.outcome ?? (hand.blackjack ? "blackjack" : busted));
  const label = (hand.charlie && outcome === "win" && "charlie") || outcome || (inTurn && hand.box > 0 && "to_play");
  const cards = fan(facesOf(hand), say.cardName);
  cards.children[numbersOf(hand).indexOf(freshCard)]?.classList.add("fresh");
  return el(".hand", { class: `${outcome || ""} ${inTurn ? "in-turn" : ""}`, vars: { cards: cards.children.length } },
    hand.doubled && el("span.doubled", {}, hand.doubled_for ? say.text("doubled_for", { amount: say.amount(hand.doubled_for) }) : say.text("doubled")),
    hand.even_money?.length > 0 && el("span.doubled", {}, say.text("even_money")),
    cards,
    hand.cards.length > 0 && el("p.score", {},
      el("b.total", { dir: "ltr" }, totalText(hand, isFinal, say.number)),
      label && el("span.outcome", {}, say.text(label))));
}

function betName(row, isSplit, say) {
  return row.bet === "main" && isSplit ? say.text("hand", { hand: row.hand }) : say.bet(row.bet);
}

const part = (name, value, tone) => el("span.part", {}, name, value && " ", value && el("bdi", { class: tone }, value));

function drawStakes(stakes, say) {
  const amount = (stake) => stake.amount && say.amount(stake.amount);
  const main = stakes.find((stake) => stake.bet === "main");
  return [
    main?.amount && el("span.amount", {}, el("small", {}, say.text("main")), " ", el("bdi", {}, amount(main))),
    stakes.filter((stake) => stake !== main).map((stake) => part(say.bet(stake.bet), amount(stake))),
  ];
}

/** With `isCrowded`, the hands are not listed one by one: each shows its own outcome anyway. */
function drawResult(rows, { isSplit, isCrowded }, say) {
  const tone = (row) => TONES[sign(row.net ?? row.odds)];
  const value = (row) => (row.net === null ? say.resultAtOdds(row.odds, row.doubled) : say.net(row.net));
  if (rows.length === 1) return el("bdi.amount", { class: tone(rows[0]) }, value(rows[0]));
  // "Bet €0" would read as a stake.
  const drawPart = (row) => part(betName(row, isSplit, say), sign(row.odds) === 0 ? say.text("push") : value(row), tone(row));
  const net = sum(rows.map((row) => row.net));
  return [
    net !== null && el("bdi.amount", { class: TONES[sign(net)] }, say.net(net)),
    rows.filter((row) => row.bet !== "main" || net === null || !isCrowded).map(drawPart),
  ];
}

function drawBettors({ hands, stakes, payouts }, say) {
  const bettors = groupBy(payouts.length ? payouts : stakes, (row) => row.bettor).sort(([a], [b]) => a - b);
  const layout = { isSplit: hands.length > 1, isCrowded: hands.length * bettors.length > 4 };
  return bettors.map(([bettor, rows]) =>
    el("li", { "aria-label": say.text("bettor", { bettor }) },
      bettors.length > 1 && el("span.bettor", {}, say.number(bettor)),
      payouts.length ? drawResult(rows, layout, say) : drawStakes(rows, say)));
}

/** A round that was decided after its cards were swept: what each box is due. */
export function drawDue(due, say) {
  const { round, status } = due;
  const { payouts, earlier } = changedPayouts(due);
  function drawOne([box, rows]) {
    const hands = [...new Set(rows.map((row) => row.hand).filter(Boolean))];
    return el("li", { "aria-label": say.text("box", { box }) }, el("b", {}, say.text("box", { box })), el("ul.bettors", {}, drawBettors({ hands, stakes: [], payouts: rows }, say)));
  }
  const headline = status === "void" ? "late_void" : earlier ? "late_change" : "late_result";
  return el(".content", {},
    el("h2", {}, say.text(headline, { number: round })),
    status !== "void" && el("ol", {}, groupBy(payouts, (row) => row.box).map(drawOne)));
}

/** How the box's last hands came out, oldest first. */
function drawPast(outcomes, say) {
  const mark = (outcome) => el("li", { class: outcome, "aria-label": say.text(outcome) }, PAST_MARKS[outcome] ?? "▼");
  return outcomes.length > 0 && el("ol.past", { "aria-label": say.text("last_results") }, outcomes.slice(-PAST_HANDS).map(mark));
}

export function drawBox(box, say) {
  const hands = box.hands.filter((hand) => hand.cards.length);
  const inUse = hands.length + box.stakes.length > 0;
  return el(".content", { class: `${inUse ? "in-use" : ""} ${box.turn ? "in-turn" : ""}`, "data-hands": hands.length },
    el(".hands", {}, hands.map((hand) => drawHand(hand, box, say)), drawPast(box.past, say)),
    el(".spot", {}, say.number(box.number)),
    el("ul.bettors", { "data-many": new Set(box.stakes.map((stake) => stake.bettor)).size > 1 }, drawBettors(box, say)));
}

/** Shrink what each place holds until it fits. All are measured together, so each pass costs one layout. */
export function fit(places) {
  const scales = new Map(places.map((place) => [place, 1]));
  while (scales.size) {
    for (const [place, scale] of scales) place.style.setProperty("--scale", scale);
    for (const [place, scale] of scales) {
      const content = place.firstElementChild;
      const room = content ? Math.min(place.clientHeight / content.offsetHeight, place.clientWidth / content.scrollWidth) : 1;
      if (!(room < 1) || scale <= SMALLEST_SCALE) scales.delete(place);
      // Wrapped lines close up as they shrink, so a full step would overshoot.
      else scales.set(place, scale * Math.min(0.97, room ** 0.6));
    }
  }
}

/** Where box `number` of `count` lies: on an arc in landscape, round a horseshoe in portrait. Box 1 is at the dealer's left. */
export function position(number, count) {
  const across = count > 1 ? (2 * (number - 1)) / (count - 1) - 1 : 0;
  return {
    drop: (1 - across ** 2).toFixed(3),
    row: Math.min(number, count + 1 - number),
    columns: across === 0 ? "1 / 3" : across < 0 ? "2" : "1",
  };
}
