// What to pay and take.

import { el } from "../dom.js";
import { ratio, sign } from "../money.js";
import { BET_NAMES, table } from "./table.js";

const BET_ORDER = ["pairs", "insurance", "main"];
const MOVES = { 1: ["Pay", "pay"], 0: ["Push", "level"], "-1": ["Take", "take"] };

/** From the dealer's right to left, as a table is settled: the last box first, and its side bets before its hands. */
const payingOrder = (a, b) =>
  b.box - a.box || BET_ORDER.indexOf(a.bet) - BET_ORDER.indexOf(b.bet) || b.hand - a.hand || a.bettor - b.bettor;

function howMuch({ net, odds }) {
  if (sign(net ?? odds) === 0) return "";
  if (net !== null) return table.format.amount(net.replace("-", ""));
  const words = ratio(odds).join(":");
  return sign(odds) > 0 ? words : ({ "1:1": "the stake", "1:2": "half" }[words] ?? words);
}

export function drawPayouts(payouts) {
  const drawRow = (row) => {
    const several = (field) => payouts.some((other) => other.box === row.box && other[field] > 1);
    const details = [
      row.bet !== "main" && BET_NAMES[row.bet],
      row.hand && several("hand") && `hand ${row.hand}`,
      row.stake && `${row.doubled ? "doubled to" : "on"} ${table.format.amount(row.stake)}`,
      row.exact && `rounded from ${table.format.amount(row.exact)}`,
    ];
    const [verb, kind] = MOVES[sign(row.net ?? row.odds)];
    return el("li", { class: kind },
      el("span", {}, el("b", {}, `Box ${row.box}`, several("bettor") && `, bettor ${row.bettor}`), " ", el("small", {}, details.filter(Boolean).join(", "))), " ",
      el("strong", {}, `${verb} ${howMuch(row)}`.trim()));
  };
  return el("ol.payouts", { "aria-label": "Pay and take" }, payouts.toSorted(payingOrder).map(drawRow));
}
