// The players' display: the table's public state, for as long as its heartbeat vouches for it.

import { el, fill, redraw } from "../dom.js";
import { openFeed } from "../feed.js";
import { dealerHand, facesOf, hasCards, isPlayedOut, numbersOf, upTo } from "../round.js";
import { drawBox, drawDue, drawHand, fit, position } from "./boxes.js";
import { drawLimits, drawPrint, drawRecent, drawRules, drawSideBet } from "./house.js";
import { language } from "../language.js";

const HEARTBEAT_LOST_MS = 3000;
const SIDE_BET_SHOWN_MS = 8000;
const NO_ROUND = { status: "open", dealer: { cards: [] }, hands: [], stakes: [], payouts: [], marks: [], recent: [], due: [], turn: null };

const part = (id) => document.getElementById(id);
const english = JSON.parse(part("stage").dataset.texts);

let state = NO_ROUND;
let house = null;
let houseKey = "";
let say = language(english, "en", null);
let isLive = false;
let heartbeat;
let sideBetTurn = 0;
// The number of the card that the state being drawn has just added.
let freshCard = null;

const lastCard = (round) => Math.max(0, ...[dealerHand(round), ...round.hands].flatMap(numbersOf));
const awaitsHoleCard = (round) => ![undefined, "none"].includes(house?.rules.hole_card) && round.turn?.box === 0 && facesOf(dealerHand(round)).length < 2;
const isDealing = (round) => !round.dealer.cards.length || awaitsHoleCard(round) || round.hands.some((hand) => hand.cards.length < 2 && !hand.from_split);

function message(round) {
  if (round.shadow) return "";
  if (round.status === "held") return say.text("held");
  if (round.mode && round.mode !== "playing") return say.text(round.mode);
  if (round.status !== "open") return say.text(round.status === "void" ? "void_round" : "settled");
  if (!hasCards(round)) return say.text("place_bets");
  if (round.insurance_open) return say.text("insurance_open");
  if (isDealing(round)) return say.text("dealing");
  if (!round.turn) return say.text(round.marks.includes("needs_confirmation") ? "checking" : "results_follow");
  if (round.turn.box === 0) return say.text("dealer_to_play");
  if (house?.rules.play_order === "as_decided") return say.text("boxes_to_play");
  const isSplit = round.hands.filter((hand) => hand.box === round.turn.box).length > 1;
  return say.text(isSplit ? "hand_to_play" : "box_to_play", round.turn);
}

function drawBoxes(round, turn, isFinal) {
  const count = house?.rules.boxes ?? 0;
  redraw(part("boxes"), [count, houseKey], () =>
    upTo(count).map((number) =>
      el("section.box", { "aria-label": say.text("box", { box: number }), "data-box": number, vars: position(number, count) })));
  part("boxes").style.setProperty("--rows", Math.ceil(count / 2));
  const past = hasCards(round) ? [] : round.recent.filter((each) => each.status === "settled").flatMap((each) => each.outcomes);
  return [...part("boxes").children].filter((place, index) => {
    const here = (row) => row.box === index + 1;
    const box = {
      number: index + 1,
      hands: round.hands.filter(here),
      // An amount under a held hand could be taken for its result.
      stakes: round.status === "held" ? [] : round.stakes.filter(here),
      payouts: round.payouts.filter(here),
      turn: turn && here(turn) ? turn : null,
      isFinal,
      past: past.filter(([number, outcome]) => number === index + 1 && outcome).map(([, outcome]) => outcome),
    };
    return redraw(place, box, () => drawBox({ ...box, freshCard }, say));
  });
}

function draw() {
  const round = isLive && state.mode !== "closed" && !state.shadow ? state : { ...NO_ROUND, mode: state.mode, shadow: state.shadow };
  const isFinal = isPlayedOut(round);
  const turn = round.status === "open" && !isDealing(round) && hasCards(round) ? round.turn : null;
  const show = (id, facts, drawIt) => redraw(part(id), [houseKey, facts], drawIt) && part(id);

  part("stage").dataset.status = isLive ? round.status : "stale";
  show("name", round.round, () => [
    el("h1", {}, house?.name ?? say.text("game")),
    round.round && el("p", {}, say.text("round", { number: round.round })),
  ]);
  const recent = ["settled", "void"].includes(round.status) || !hasCards(round) ? round.recent.filter((each) => ["settled", "void"].includes(each.status)) : [];
  show("recent", [recent, round.due.length], () => !round.due.length && drawRecent(recent, say));
  const duePlace = show("due", round.due[0], () => round.due.length > 0 && drawDue(round.due[0], say));
  const dealer = dealerHand(round);
  const dealerPlace = show("dealer", [dealer, turn?.box === 0, isFinal], () =>
    el(".content", {}, el("h2", {}, say.text("dealer")), facesOf(dealer).length ? drawHand(dealer, { turn, isFinal, freshCard }, say) : el(".vacant")));
  const text = isLive ? message(round) : "";
  show("message", text, () => text);
  show("notice", isLive, () => !isLive && [el("h2", {}, say.text("out_of_date")), el("p", {}, say.text("out_of_date_detail"))]);
  fit([dealerPlace, duePlace, ...drawBoxes(round, turn, isFinal)].filter(Boolean));
}

/** There is room for one pay table, so several take turns. */
function showSideBet(steps) {
  const bets = house?.side_bets ?? [];
  sideBetTurn += steps;
  const bet = bets[sideBetTurn % bets.length];
  if (redraw(part("side-bet"), [houseKey, bet], () => bet && drawSideBet(bet, say))) fit([part("side-bet")]);
}

function setHouse({ name, locale, currency, limits, side_bets = [], rules }, texts) {
  const next = { name, locale, currency, texts, limits, side_bets, rules };
  if (JSON.stringify(next) === houseKey) return;
  [house, houseKey] = [next, JSON.stringify(next)];
  say = language({ ...english, ...texts }, locale, currency, english);
  const titleOf = (bet) => side_bets.find((each) => each.name === bet)?.title;
  say.bet = (bet) => (titleOf(bet) ? say.title(titleOf(bet)) : say.text(bet));
  Object.assign(document.documentElement, { lang: say.tag, dir: say.direction });
  document.title = name;
  part("dealer").ariaLabel = say.text("dealer");
  fill(part("limits"), drawLimits(house, say));
  fill(part("rules"), drawRules(rules, say));
  fill(part("print"), drawPrint(rules, say));
  fit([part("limits")]);
  showSideBet(0);
}

function setLive(live) {
  isLive = live;
  draw();
}

function onStatus(status, ageMs) {
  // The table's will says only that it is offline.
  if (status.table) setHouse(status.table, status.texts);
  clearTimeout(heartbeat);
  heartbeat = setTimeout(() => setLive(false), HEARTBEAT_LOST_MS - ageMs);
  setLive(status.online && ageMs < HEARTBEAT_LOST_MS);
}

openFeed(part("stage").dataset.feed, {
  onPart(name, data, ageMs) {
    if (name === "status") return onStatus(data, ageMs);
    const before = lastCard(state);
    state = { ...NO_ROUND, ...data };
    freshCard = lastCard(state) > before ? lastCard(state) : null;
    draw();
    freshCard = null;
  },
  onLive(live) {
    if (live) return;
    // After a gap, the old cards must not come back ahead of the new state.
    state = NO_ROUND;
    setLive(false);
  },
});

addEventListener("resize", () => fit([part("dealer"), part("due"), part("limits"), part("side-bet"), ...part("boxes").children]));
setInterval(() => showSideBet(1), SIDE_BET_SHOWN_MS);
heartbeat = setTimeout(() => setLive(false), HEARTBEAT_LOST_MS);
