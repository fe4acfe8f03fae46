// What to pay and take.

import { el } from "../dom.js";
import { ratio, sign } from "../money.js";
import { groupBy } from "../round.js";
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

function drawBox([box, rows]) {
  const several = (field) => rows.some((row) => row[field] > 1);
  function drawRow(row) {
    const what = [
      several("bettor") && `bettor ${row.bettor}`,
      row.bet !== "main" && BET_NAMES[row.bet],
      several("hand") && row.hand && `hand ${row.hand}`,
    ];
    const stake = [
      row.stake && `${row.doubled ? "doubled to" : "on"} ${table.format.amount(row.stake)}`,
      row.exact && `rounded from ${table.format.amount(row.exact)}`,
    ];
    const [verb, kind] = MOVES[sign(row.net ?? row.odds)];
    return el("li", { class: kind },
      el("span", {}, what.filter(Boolean).join(", "), " ", el("small", {}, stake.filter(Boolean).join(", "))), " ",
      el("strong", {}, `${verb} ${howMuch(row)}`.trim()));
  }
  return el("li", {}, el("b", {}, `Box ${box}`), el("ol", { "aria-label": `Box ${box}` }, rows.map(drawRow)));
}

export function drawPayouts(payouts) {
  const boxes = groupBy(payouts.toSorted(payingOrder), (row) => row.box);
  return el("ol.payouts", { "aria-label": "Pay and take" }, boxes.map(drawBox));
}
