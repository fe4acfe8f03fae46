// Making the record match the felt: the dealer taps what is wrong, and says what really happened.

import { card, cardText, isFace } from "../cards.js";
import { el, fill } from "../dom.js";
import { dealerHand, sameHand, upTo } from "../round.js";
import { send, toast } from "./api.js";
import { button, listKey } from "./keys.js";
import { askDetails, DECISIONS } from "./play.js";
import { partsOf } from "./record.js";
import { supervise } from "./review.js";
import { askAmount, askFace, choose, confirm, sheet } from "./sheet.js";
import { betName, forThisRound, handName, isBetting, onFelt, openingBets, stakeCommand, stakesOn, table } from "./table.js";
import { cardName, t } from "./texts.js";

const isEarlier = (number) => number < table.view.round_number;
const isPlayers = (hand) => hand?.box > 0;

export function askHand(title, round, except) {
  const hands = [...round.hands, dealerHand(round)].filter((hand) => !sameHand(hand, except));
  return choose(title, hands.map(({ box, hand, cards }) => ({ label: handName({ box, hand }, round), hint: cards.map(cardText).join(" "), value: { box, hand } })));
}

/** Options whose values are commands, or functions that ask on until they have one. */
async function offer(title, options, look) {
  const chosen = await choose(title, options, look);
  return typeof chosen === "function" ? chosen() : chosen;
}

export async function askCardsFace(number) {
  const face = await askFace(t("which_card"));
  return face && { do: "face", card_number: number, card: face };
}

async function askMissingCard(round, { box, hand, cards }, place) {
  const face = await askFace(t("which_card_missing", { hand: handName({ box, hand }, round) }));
  const option = (position) => ({ label: cards.toSpliced(position - 1, 0, face).map(cardText).join(" "), hint: t("as_card_number", { number: position }), value: position });
  const position = face && (place ?? (cards.length ? await choose(t("where_in_hand", { card: cardText(face) }), upTo(cards.length + 1).toReversed().map(option)) : 1));
  return position && { do: "add_card", card: face, to: { box, hand }, position };
}

/** The stakes of a round that was dealt before they were keyed, starting from those of the round before. */
function askStakes(start) {
  let stakes = start.filter((stake) => stake.bet !== "insurance");
  const boxes = el(".options");
  async function change(box) {
    const amount = await askAmount(t("box", { box }), t("amount_note"));
    if (amount === null) return;
    const isOff = /^0+$/.test(amount);
    stakes = stakes.filter((stake) => stake.box !== box || !(isOff || (stake.bet === "main" && stake.bettor === 1)));
    if (!isOff) stakes.push({ box, bettor: 1, bet: "main", amount: amount || null });
    drawBoxes();
  }
  function drawBox(box) {
    // What was typed is the table's to read, so only a plain number is dressed as money.
    const money = (amount) => (/^\d+(\.\d+)?$/.test(amount) ? table.format.amount(amount) : amount);
    const words = ({ bet, amount }) => [bet !== "main" && betName(bet), amount ? money(amount) : t("in_play")].filter(Boolean).join(" ");
    const lying = stakes.filter((stake) => stake.box === box).map(words).join(" · ");
    return button(t("box", { box }), String(box), () => change(box), { hint: lying || "–", "aria-pressed": String(Boolean(lying)) });
  }
  const drawBoxes = () => fill(boxes, upTo(table.info.rules.boxes).map(drawBox));
  drawBoxes();
  return sheet(t("next_stakes"), (done) => [el("p.note", {}, t("next_stakes_note")), boxes, button(t("next_stakes_done"), "Enter", () => done(stakes), { kind: "primary wide" })]);
}

async function askNextRound(round, number) {
  // A card with no face shown came before any stake, so it begins its own round.
  const { face, down } = round.record.cards.find((entry) => entry.number === number);
  const isEarly = face === null && !down;
  const isKeyed = isEarly ? round.stakes.length > 0 : round.round + 1 < table.view.round_number || (isEarlier(round.round) && onFelt().stakes.length > 0);
  const stakes = isKeyed ? [] : await askStakes(isEarly ? table.view.last_stakes : round.stakes);
  return stakes && { do: "next_round", card_number: number, stakes };
}

const stoodBefore = ({ box, hand }, number) => ({ do: "before", decision: "stand", box, hand, card_number: number });

function askAboutCard(round, { face, number, hand, position, by_hand, to, down }) {
  const name = face === null ? t(down ? "hole_card" : "unshown_card") : cardText(face);
  const owner = hand ?? to;
  async function move() {
    const other = await askHand(t("where_did_it_go", { card: name }), round, hand);
    return other && { do: "reassign", card_number: number, to: other };
  }
  const mayEnterFace = by_hand || !isFace(face);
  return offer(hand ? t("card_on", { card: name, hand: handName(hand, round) }) : t("card_aside", { card: name }), [
    { label: t("mend_drop"), hint: t("mend_drop_hint"), value: { do: "drop_card", card_number: number } },
    { label: t("mend_move"), value: move },
    { label: t("mend_missing_before"), value: () => askMissingCard(round, hand, position), disabled: !hand },
    { label: t("mend_stood"), hint: t("mend_stood_hint"), value: isPlayers(owner) && stoodBefore(owner, number), disabled: !isPlayers(owner) || position < 3 },
    { label: t("mend_burn"), value: { do: "drop_card", card_number: number, burn: true } },
    { label: t("mend_next_round"), hint: t("mend_next_round_hint"), value: () => askNextRound(round, number) },
    {
      label: t(isFace(face) ? "mend_face" : "enter_card"),
      hint: !mayEnterFace && t("mend_face_hint"),
      value: mayEnterFace ? () => askCardsFace(number) : () => void supervise(round.round),
      disabled: face === null,
    },
  ], { kind: "mend", picture: card(face, cardName) });
}

function askAboutDecision(round, { decision, box, hand, before, words }) {
  const options = [{ label: t("mend_take_back"), value: { do: "take_back", decision, box, hand, card_number: before } }];
  return offer(`${handName({ box, hand }, round)}: ${words}`, options, { kind: "narrow" });
}

const evenMoney = (round, fields) => ({ do: "even_money", in_time: true, earlier: isEarlier(round.round), ...fields });

function askAboutEvenMoney(round, { box, bettor, words }) {
  return offer(`${t("box", { box })}: ${words}`, [{ label: t("mend_take_back"), value: evenMoney(round, { box, bettor, withdrawn: true }) }], { kind: "narrow" });
}

const askAboutBurn = (_, { burn }) => offer(t("burn_number", { number: burn }), [{ label: t("mend_not_burn"), value: { do: "not_burn", burn } }], { kind: "narrow" });

async function askAboutStake(round, stake) {
  const amount = await askAmount(t("stake_title", { ...stake, bet: betName(stake.bet) }), t("amount_note"));
  if (amount === null) return null;
  const command = stakeCommand(stake, amount || null);
  if (isEarlier(round.round)) return { ...command, in_time: true, earlier: true };
  if (stake.bet === "insurance" ? table.view.step.kind === "insurance" : isBetting()) return command;
  // Unless it is marked late, a stake keyed once play is complete opens the next round.
  return offer(t("when_down"), [
    { label: t("in_time"), hint: t("in_time_hint"), value: { ...command, in_time: true } },
    { label: t("too_late"), hint: t("too_late_hint"), value: { ...command, late: stake.bet !== "insurance" } },
  ]);
}

const askBettor = (box, count) => (count > 1 ? choose(t("whose_stake", { box }), upTo(count).map((value) => ({ label: t("bettor", { bettor: value }), value }))) : 1);

/** A stake of any kind that the screen lacks. */
async function askAboutNewStake(round, known) {
  const { boxes, bettors_per_box } = table.info.rules;
  const box = known ?? (await choose(t("which_box"), upTo(boxes).map((value) => ({ label: t("box", { box: value }), value }))));
  const bet = box && (await choose(t("which_stake", { box }), [...openingBets(), "insurance"].map((value) => ({ label: betName(value), value }))));
  // One more than the rules allow, since a bet that really is down must be recordable.
  const bettors = Math.min(bettors_per_box + 1, stakesOn(box, "main", round).length + (bet === "main"));
  const bettor = bet && (await askBettor(box, bettors));
  return bettor && askAboutStake(round, { box, bettor, bet });
}

/** The hand's parts again, now with keys, and what it may lack. */
async function askAboutHand(round, hand) {
  const parts = partsOf(round, hand);
  const { rules } = table.info;
  async function addDecision(decision, isForLess) {
    const details = await askDetails(decision, hand.box, round, isForLess);
    return details && { do: "before", decision, box: hand.box, hand: hand.hand, ...details };
  }
  async function addEvenMoney() {
    const bettor = await askBettor(hand.box, stakesOn(hand.box, "main", round).length);
    return bettor && evenMoney(round, { box: hand.box, bettor });
  }
  const chosen = await sheet(hand ? handName(hand, round) : t("on_no_hand"), (done) => {
    const drawPart = (each, index) => button(each.label, listKey(index, parts.length), () => done(() => ASKS[each.kind](round, each.subject)), { kind: `part of-${each.kind}` });
    const lack = (label, key, ask) => button(label, key, () => done(ask));
    return [
      parts.length > 0 && [el("h3", {}, t("tap_what_is_wrong")), el(".parts", {}, parts.map(drawPart))],
      hand && el("h3", {}, t("or_what_is_missing")),
      hand && el(".options", {},
        lack(t("missing_card"), "00", () => askMissingCard(round, hand)),
        hand.box === 0 && rules.hole_card !== "none" && !hand.hole && lack(t("missing_hole_card"), "-", () => ({ do: "add_card", to: { box: 0 }, down: true })),
        isPlayers(hand) && [
          lack(t("missing_stake"), "..", () => askAboutNewStake(round, hand.box)),
          Object.entries(DECISIONS).map(([decision, key]) => lack(t(`missing_${decision}`), key, () => addDecision(decision))),
          rules.double_for_less && lack(t("missing_double_for_less"), ".+", () => addDecision("double", true)),
          hand.blackjack && lack(t("missing_even_money"), ".-", addEvenMoney),
        ]),
    ];
  }, { kind: "mend" });
  return chosen?.();
}

/** Undo in plain words, such as "Double on Box 3". */
export function undoText(last, round = onFelt()) {
  const hand = last.box === null ? "" : handName({ box: last.box, hand: last.hand ?? 1 }, round);
  const amount = last.amount === null ? "" : table.format.amount(last.amount);
  return t(last.what === last.bet ? "undo_side" : `undo_${last.what}`, { hand, amount, bet: betName(last.bet ?? "main"), card: cardText(last.card) }).replace(/\s+/g, " ");
}

/** One stray key must not move cards or turn a payout round. */
async function askAboutUndo(round, last) {
  const wasLatest = JSON.stringify(last) === JSON.stringify(table.view.undo);
  if (last.is_late && !(await confirm(t("undo_title", { what: undoText(last, round) }), t("undo_note"), t("undo_it")))) return null;
  if (wasLatest && JSON.stringify(last) !== JSON.stringify(table.view.undo)) return toast(t("moved_on"));
  return { do: "undo", earlier: isEarlier(round.round) };
}

const ASKS = {
  hand: askAboutHand,
  card: askAboutCard,
  burn: askAboutBurn,
  decision: askAboutDecision,
  stake: askAboutStake,
  even_money: askAboutEvenMoney,
  new_stake: askAboutNewStake,
  undo: askAboutUndo,
  face: (_, number) => askCardsFace(number),
  next_round: askNextRound,
  command: (_, command) => command,
};

/** Ask what is wrong with `subject`, and tell the table. */
export async function mend(round, { kind, subject }, sender = send) {
  const command = await ASKS[kind](round, subject);
  if (command && hasBeenRevised(round)) return toast(t("round_revised"));
  if (command) await sender({ round: round.round, ...command });
}

/** The table has moved or taken back a card since `round` was shown, so a card's number may now be another's. */
function hasBeenRevised({ round, record }) {
  const now = table.view.round;
  const placed = (cards) => JSON.stringify(cards.map(({ number, to, face }, index) => [number, to, isFace(record.cards[index].face) && face]));
  return now.round === round && placed(now.record.cards.slice(0, record.cards.length)) !== placed(record.cards);
}

/** The cards that came once the round was over, or before it had a stake, while they hold it. */
const surplusOf = ({ status, record: { cards } }) => (status === "held" ? cards.slice(cards.findLastIndex((each) => !each.aside) + 1) : []);

/** Key the stakes of a new round, which the dealer may have begun to deal already. */
export async function openRound(stakes) {
  const [round, keyIt] = [onFelt(), forThisRound()];
  const surplus = surplusOf(round);
  const isDealt = surplus.length > 0 && (await choose(t("surplus_title", { cards: surplus.map((each) => cardText(each.face)).join(" ") }), [
    { label: t("surplus_new"), value: true },
    { label: t("surplus_old"), hint: t("too_late_hint"), value: false },
  ]));
  if (isDealt && hasBeenRevised(round)) return toast(t("round_revised"));
  if (isDealt !== null) keyIt(isDealt ? { do: "next_round", card_number: surplus[0].number, stakes } : { do: "bets", stakes });
}

/** The correction that the round's last cards point to, if any, as [label, hint, what to mend]. */
function likelySlip(round) {
  const { cards } = round.record;
  const twice = round.gaps.includes("repeat") && cards.findLast((each, index) => isFace(each.face) && each.face === cards[index - 1]?.face);
  if (twice) return [t("slip_repeat", { card: cardText(twice.face) }), t("slip_repeat_hint"), { kind: "command", subject: { do: "drop_card", card_number: twice.number } }];
  // One card too many is more likely an overdraw, which is for a supervisor.
  const surplus = surplusOf(round);
  if (surplus.length > 1 || surplus[0]?.face === null) return [t("slip_next_round"), t("slip_next_round_hint"), { kind: "next_round", subject: surplus[0].number }];
  // With no camera, a stand that was not keyed gives the next card to the wrong hand, which may close it.
  const latest = cards.at(-1);
  const hand = round.hands.find((each) => each.card_numbers.includes(latest?.number));
  if (table.status.camera?.state === "ok" || !hand || hand.cards.length < 3 || hand.doubled || hand.total < 21) return null;
  return [t("slip_stood", { hand: handName(hand, round) }), t("slip_stood_hint", { card: cardText(latest.face) }), { kind: "command", subject: stoodBefore(hand, latest.number) }];
}

export function drawShortcut(round, sender) {
  const [label, hint, what] = likelySlip(round) ?? [];
  return what && button(label, "00", () => mend(round, what, sender), { kind: "outlined", hint });
}

export function undoButton(round, last, sender) {
  return button(t("undo"), "Backspace", () => mend(round, { kind: "undo", subject: last }, sender), { hint: last && undoText(last, round), disabled: !last });
}
