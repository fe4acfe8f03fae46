// What to pay and take.

import { el } from "../dom.js";
import { fromHundredths, ratio, sign, toHundredths } from "../money.js";
import { groupBy } from "../round.js";
import { betName, table } from "./table.js";
import { t } from "./texts.js";

const LOOKS = { 1: "pay", 0: "level", "-1": "take" };

const betRank = ({ bet }) => ({ insurance: 1, main: 2 })[bet] ?? 0;
const sameStake = (a, b) => ["box", "bettor", "bet", "hand"].every((field) => a[field] === b[field]);

/** From the dealer's right to left, as a table is settled: the last box first, and its side bets before its hands. */
const payingOrder = (a, b) => b.box - a.box || betRank(a) - betRank(b) || b.hand - a.hand || a.bettor - b.bettor;

function move({ net, odds, doubled }) {
  const way = sign(net ?? odds);
  if (way === 0) return t("push");
  if (net !== null) return t(way > 0 ? "pay" : "take", { amount: table.format.amount(net.replace("-", "")) });
  const amount = ratio(odds).join(":");
  if (way > 0) return doubled && amount === "1:1" ? t("pay_two_stakes") : t("pay", { amount });
  const share = doubled ? { "1:1": "take_two_stakes", "1:2": "take_one_stake" } : { "1:1": "take_stake", "1:2": "take_half" };
  return t(share[amount] ?? "take", { amount });
}

/** The table cannot know whether what it showed before was paid, so the dealer is told both ways. */
function drawChange(row, before) {
  if (!before || move(before) === move(row)) return null;
  const rest = row.net !== null && before.net !== null && fromHundredths(toHundredths(row.net) - toHundredths(before.net));
  return el("small.change", {}, rest ? t("was_and_rest", { before: move(before), rest: move({ net: rest }) }) : t("was", { before: move(before) }));
}

function drawBox([box, rows], earlier) {
  const several = (field) => rows.some((row) => row[field] > 1);
  function drawRow(row) {
    const what = [
      several("bettor") && t("bettor", row),
      (row.bet !== "main" || (rows.length > 1 && !several("bettor") && !several("hand"))) && betName(row.bet),
      several("hand") && row.hand && t("hand", row),
    ];
    const stake = [
      row.stake ? t(row.doubled ? "doubled_to" : "on_stake", { amount: table.format.amount(row.stake) }) : row.doubled && t("made_double"),
      row.line,
      row.exact && t("rounded_from", { amount: table.format.amount(row.exact) }),
    ];
    return el("li", { class: LOOKS[sign(row.net ?? row.odds)] },
      el("span", {}, what.filter(Boolean).join(", "), " ", el("small.stake", {}, stake.filter(Boolean).join(", "))), " ",
      el("strong", {}, move(row)), " ",
      earlier && drawChange(row, earlier.find((other) => sameStake(other, row)) ?? { net: "0" }));
  }
  return el("li", {}, el("b", {}, t("box", { box })), el("ol", { "aria-label": t("box", { box }) }, rows.map(drawRow)));
}

/** `earlier` is what had been shown for the same round. A stake that only it has is now neither paid nor taken. */
export function drawPayouts(payouts, earlier) {
  const gone = (earlier ?? []).filter((row) => !payouts.some((other) => sameStake(other, row)));
  const rows = [...payouts, ...gone.map((row) => ({ ...row, odds: "0", net: row.net && "0", exact: null }))];
  const boxes = groupBy(rows.toSorted(payingOrder), (row) => row.box);
  return el("ol.payouts", { "aria-label": t("pay_and_take") }, boxes.map((box) => drawBox(box, earlier)));
}
