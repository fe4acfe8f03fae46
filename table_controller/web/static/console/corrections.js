// The dealer's own corrections. Each is journalled, and can be made until the round ends.

import { card, cardText, isFace } from "../cards.js";
import { sameHand } from "../round.js";
import { send, toast } from "./api.js";
import { button } from "./keys.js";
import { askWithout, DECISIONS } from "./play.js";
import { askFace, choose, confirm } from "./sheet.js";
import { cardsOf, handName, key, onFelt, table } from "./table.js";

export function askCard(title, round) {
  const option = (each) => ({ label: card(each.face), hint: handName(each.hand, round), value: each });
  return choose(title, cardsOf(round).map(option), { kind: "faces", note: "The latest card is first." });
}

export function askHand(title, round, { withDealer = true, except } = {}) {
  const hands = [...round.hands, withDealer && { box: 0, hand: 1, ...round.dealer }].filter((hand) => hand && !sameHand(hand, except));
  return choose(title, hands.map(({ box, hand, cards }) => ({ label: handName({ box, hand }, round), hint: cards.map(cardText).join(" "), value: { box, hand } })));
}

export async function enterFace(round, number) {
  const face = await askFace(`Which card is card ${number} of round ${round}?`);
  if (face) await send({ do: "face", round, card_number: number, card: face });
}

async function giveToAnotherHand(round, { face, number, hand }, keyIt) {
  const to = await askHand(`Where did ${cardText(face)} go?`, round, { except: hand });
  if (to) await keyIt({ do: "reassign", card_number: number, to });
}

async function keyMissedDecision(round, { face, number }, keyIt) {
  const decision = await choose(`What came before ${cardText(face)}?`, Object.entries(DECISIONS).map(([value, label]) => ({ label, value })));
  const hand = decision && (await askHand(`${DECISIONS[decision]}: which hand?`, round, { withDealer: false }));
  const without = hand && (await askWithout(decision, hand.box));
  if (without) await keyIt({ do: "before", card_number: number, decision, ...hand, without });
}

export async function correctCard(round = onFelt()) {
  const keyIt = (command) => send({ round: round.round, ...command });
  const chosen = await askCard("Which card?", round);
  const correct = chosen && (await choose(`${cardText(chosen.face)} on ${handName(chosen.hand)}`, [
    { label: "I missed a key before it", hint: "A stand, double, split or surrender", value: keyMissedDecision },
    { label: "It went to another hand", value: giveToAnotherHand },
    !isFace(chosen.face) && { label: "Enter its face", value: () => enterFace(round.round, chosen.number) },
  ]));
  await correct?.(round, chosen, keyIt);
}

/** One stray key must not move cards or turn a payout round. */
export async function undo() {
  const { undo: line, undo_reaches_past_cards, round_number } = table.view;
  if (undo_reaches_past_cards) {
    const note = "Cards have been dealt since. They may go to other hands, and the payouts may change. Surveillance sees the correction.";
    if (!(await confirm(`Undo “${line}”?`, note, "Undo it"))) return;
    if (table.view.undo !== line || table.view.round_number !== round_number) return toast("The round has moved on. Look again.");
  }
  await key({ do: "undo" });
}

/** With no camera, a stand that was not keyed gives the next card to the wrong hand, which may close it. */
export function missedStand() {
  const [latest] = cardsOf(onFelt());
  if (table.status.camera?.state === "ok") return null;
  if (!latest || latest.hand.box === 0 || latest.hand.cards.length < 3 || latest.hand.doubled || latest.hand.total < 21) return null;
  const { box, hand } = latest.hand;
  const correct = () => key({ do: "before", card_number: latest.number, decision: "stand", box, hand });
  const hint = `${cardText(latest.face)} was for the next hand`;
  return button(`${handName(latest.hand)} had stood`, "00", correct, { kind: "outlined", hint });
}
