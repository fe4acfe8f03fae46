// Readings of a round's result that the display and the console share.

export const sameHand = (a, b) => Boolean(a && b) && a.box === b.box && (a.box === 0 || a.hand === b.hand);

export const dealerHand = (round) => ({ box: 0, hand: 1, ...round.dealer_hand, ...round.dealer });

/** A hand's cards as they lie, with null for a hole card that is still face down. */
export const facesOf = ({ cards, hole }) => (hole && !hole.turned ? cards.toSpliced(hole.position - 1, 0, null) : cards);

export const numbersOf = ({ card_numbers = [], hole }) => (hole && !hole.turned ? card_numbers.toSpliced(hole.position - 1, 0, hole.card_number) : card_numbers);

export const hasCards = (round) => [round.dealer, ...round.hands].some((hand) => hand.cards.length > 0);

export const isPlayedOut = (round) => !round.turn || round.status === "settled" || round.status === "void";

/** "17", or "7/17" for a soft hand whose result is still open. */
export function totalText(hand, isFinal, number = String) {
  if (hand.total === null) return "?";
  const both = hand.soft && !isFinal && !hand.blackjack;
  return both ? `${number(hand.total - 10)}/${number(hand.total)}` : number(hand.total);
}

/** [[key, rows], …] in the order that the keys first appear. */
export function groupBy(rows, keyOf) {
  const groups = new Map();
  for (const row of rows) groups.set(keyOf(row), [...(groups.get(keyOf(row)) ?? []), row]);
  return [...groups];
}

/** The payouts of a round decided late, on the boxes where they differ from what had been shown. */
export function changedPayouts({ payouts, earlier }) {
  const onBox = (rows, box) => JSON.stringify(rows.filter((row) => row.box === box));
  const differs = ({ box }) => !earlier || onBox(payouts, box) !== onBox(earlier, box);
  return { payouts: payouts.filter(differs), earlier: earlier?.filter(differs) };
}

export const upTo = (count) => Array.from({ length: count }, (_, index) => index + 1);
