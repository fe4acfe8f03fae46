// Recalling a round, for the dealer and the supervisor alike.

import { isFace } from "../cards.js";
import { el } from "../dom.js";
import { dealerHand } from "../round.js";
import { request, send, toast } from "./api.js";
import { correctCard, enterFace } from "./corrections.js";
import { drawHand } from "./felt.js";
import { button } from "./keys.js";
import { drawPayouts } from "./payouts.js";
import { choose, sheet } from "./sheet.js";
import { cardsOf, handName, table } from "./table.js";

const STATUS_NAMES = { open: "Open", settled: "Settled", held: "Held", void: "Void" };

const awaitsConfirmation = (round) => table.view.unconfirmed.includes(round.round);

export async function fetchRound(number) {
  const { status, body } = await request("GET", `/console/rounds/${number}`);
  if (status !== 200) toast(body.detail);
  return status === 200 ? body : null;
}

/** Held rounds first, oldest first; then the round on the table and the last ten, newest first. */
export function askRound(title, extra = []) {
  const { round, rounds } = table.view;
  const known = rounds.some((each) => each.round === round.round) ? rounds : [...rounds, round];
  const rank = (each) => (each.status === "held" ? each.round - Number.MAX_SAFE_INTEGER : -each.round);
  const option = (each) => ({
    label: `Round ${each.round}`,
    hint: each.error ?? (awaitsConfirmation(each) ? "To be confirmed" : STATUS_NAMES[each.status]),
    kind: each.status === "held" ? "danger" : "",
    value: each.round,
  });
  return choose(title, [...known.toSorted((a, b) => rank(a) - rank(b)).map(option), ...extra]);
}

export function drawCards(round, marked) {
  const drawOne = (hand) => el(".place", {}, el("span.label", {}, handName(hand, round)), drawHand(hand, round, marked));
  return el(".recalled.felt", {}, [dealerHand(round), ...round.hands].filter((hand) => hand.cards.length).map(drawOne));
}

export function drawHistory(round, flags = round.flags) {
  const ruled = ({ action, by, why }) => `Ruling by ${by}: ${why || action}`;
  return [
    flags.map((flag) => el("p", { class: flag.holds ? "bad" : "muted" }, `${flag.severity === "error" ? "Error" : "Notice"}: ${flag.message}`)),
    round.rulings.map((ruling) => el("p.muted", {}, ruled(ruling))),
  ];
}

export const roundTitle = (round) =>
  [`Round ${round.round}`, STATUS_NAMES[round.status], round.dealer_id && `dealt by ${round.dealer_id}`].filter(Boolean).join(" · ");

export async function showRound(number) {
  const round = await fetchRound(number);
  if (!round) return;
  const unread = cardsOf(round).findLast((each) => !isFace(each.face));
  const next = await sheet(roundTitle(round), (done) => [
    drawCards(round),
    drawHistory(round),
    drawPayouts(round.payouts),
    unread && button("Enter the unread card", "+", () => done(() => enterFace(number, unread.number)), { kind: "primary wide" }),
    awaitsConfirmation(round) && [
      button("Correct a card", "4", () => done(() => correctCard(round).then(() => showRound(number))), { kind: "wide" }),
      button("The cards were as shown", "Enter", () => done(() => send({ do: "confirm", round: number })), { kind: "primary wide" }),
    ],
  ], { kind: "broad" });
  next?.();
}

export async function recall() {
  const number = await askRound("Recall a round");
  if (number) showRound(number);
}
