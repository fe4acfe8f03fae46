// Keying stakes as they go down before the deal.

import { el } from "../dom.js";
import { sum, toHundredths } from "../money.js";
import { upTo } from "../round.js";
import { button, listKey } from "./keys.js";
import { openRound } from "./mend.js";
import { askAmount } from "./sheet.js";
import { betName, changed, isBetting, key, onFelt, sideBet, stakeCommand, stakesOn, table } from "./table.js";
import { t } from "./texts.js";

// The usual colours; any other chip takes one by its place in the rack.
const CHIP_COLOURS = { 1: "white", 2.5: "pink", 5: "red", 10: "blue", 25: "green", 50: "orange", 100: "black", 500: "purple", 1000: "yellow" };

// Chips tapped that the table has not yet confirmed, or that are not sent because they go over the maximum.
export const drafts = new Map();
const spotKey = ({ box, bettor, bet }) => `${box}/${bettor} ${bet}`;
const stakeAt = ({ box, bettor, bet }) => stakesOn(box, bet).find((stake) => stake.bettor === bettor);
const amountAt = (spot) => drafts.get(spotKey(spot))?.amount ?? stakeAt(spot)?.amount ?? null;

/** The maximum that `amount` would break, if any. */
function brokenMaximum(spot, amount) {
  const { maximum } = sideBet(spot.bet) ?? table.info.limits;
  const others = spot.bet === "main" ? stakesOn(spot.box, "main").filter((stake) => stake.bettor !== spot.bettor) : [];
  const together = sum([amount, ...others.map((stake) => stake.amount ?? "0")]);
  return maximum && toHundredths(together) > toHundredths(maximum) ? maximum : null;
}

async function record(spot, amount, draft) {
  if (!draft) drafts.delete(spotKey(spot));
  const accepted = await key(stakeCommand(spot, amount));
  if (draft) draft.isAnswered = true;
  if (!accepted && drafts.get(spotKey(spot)) === draft) drafts.delete(spotKey(spot));
  changed();
}

/** Forget the drafts that the view has caught up with. */
export function settleDrafts() {
  for (const [name, { spot, amount, isAnswered }] of drafts) {
    const recorded = stakeAt(spot)?.amount;
    if (isAnswered && recorded && toHundredths(recorded) === toHundredths(amount)) drafts.delete(name);
  }
}

/** A stake over the maximum is flagged at once, so one chip tapped too many is not sent. */
function addChip(chip) {
  const spot = table.spot;
  const amount = sum([amountAt(spot) ?? "0", chip]);
  const draft = { spot, amount, broken: brokenMaximum(spot, amount) };
  drafts.set(spotKey(spot), draft);
  changed();
  if (!draft.broken) record(spot, amount, draft);
}

function takeOff() {
  if (stakeAt(table.spot)) return record(table.spot, "0");
  drafts.delete(spotKey(table.spot));
  changed();
}

async function typeAmount() {
  const spot = table.spot;
  const amount = await askAmount(t("stake_title", { ...spot, bet: betName(spot.bet) }));
  if (amount) record(spot, amount);
}

/** The box's bettors, and under them the side bets of the one who is picked. */
function drawSpots() {
  const { box, bettor } = table.spot;
  const mains = upTo(table.info.rules.bettors_per_box).map((each) => ({ box, bettor: each, bet: "main" }));
  const sides = table.info.side_bets.map(({ name }) => ({ box, bettor, bet: name }));
  const spots = [...mains, ...sides];
  function drawSpot(spot) {
    const amount = amountAt(spot);
    const shown = amount ? table.format.amount(amount) : stakeAt(spot) ? t("in_play") : "–";
    const bet = betName(spot.bet);
    const name = mains.length === 1 ? bet : spot.bet === "main" ? t("bettor", spot) : t("side_spot", { ...spot, bet });
    const choose = () => ((table.spot = spot), changed());
    const state = { repeats: true, "aria-pressed": String(spotKey(spot) === spotKey(table.spot)) };
    return button([el("small", {}, name), " ", el("b", {}, shown)], listKey(spots.indexOf(spot), spots.length, "+"), choose, state);
  }
  return [mains, sides].filter((row) => row.length).map((row) => el(".spots", {}, row.map(drawSpot)));
}

function drawChips() {
  const { chips } = table.info;
  const colours = Object.values(CHIP_COLOURS);
  return el(".chips", {}, chips.map((chip, index) => {
    const colour = CHIP_COLOURS[Number(chip)] ?? colours[index % colours.length];
    const label = table.format.number(chip);
    const state = { kind: `chip ${colour}`, repeats: true, "aria-label": t("chip", { amount: label }), vars: { length: label.length } };
    return button(label, listKey(index, chips.length, "/"), () => addChip(chip), state);
  }));
}

export function sameAsLastRound() {
  const stakes = table.view.last_stakes;
  const boxes = [...new Set(stakes.map((stake) => stake.box))];
  const hint = boxes.length ? t(boxes.length > 1 ? "boxes" : "box", { box: boxes.join(", ") }) : null;
  const disabled = !stakes.length || (isBetting() && onFelt().stakes.length > 0);
  const kind = disabled || onFelt().status === "held" ? "major" : "primary major";
  // Not Enter: one "Stand" too many would wipe the payouts off the screen before they were paid.
  return button(t("same_stakes"), "//", () => openRound(stakes), { kind, hint, disabled });
}

function drawCaution() {
  const unsent = [...drafts.values()].find((draft) => draft.broken);
  const [caution] = table.view.cautions.toSorted((a, b) => (b.box === table.spot.box) - (a.box === table.spot.box));
  const warn = (text) => el("p.warn", { role: "status" }, text);
  if (!unsent) return caution && warn(t(caution.code === "bet_outside_limits" ? "under_minimum" : "no_main_bet", caution));
  const { spot, amount, broken } = unsent;
  return [
    warn(t("over_maximum", { box: spot.box, amount: table.format.amount(amount), maximum: table.format.amount(broken) })),
    button(t("record_it"), "++", () => record(spot, amount), { kind: "outlined" }),
  ];
}

export function drawBetting() {
  return el(".betting", {},
    el(".stack", {}, el(".chosen-box", {}, el("h2", {}, t("box", table.spot)), drawCaution()), drawSpots(), drawChips()),
    el(".side", {},
      sameAsLastRound(),
      button(t("no_amount"), "..", () => record(table.spot, null)),
      button(t("type_amount"), ".0", typeAmount),
      button(t("take_off"), "-", takeOff, { disabled: !stakeAt(table.spot) && !amountAt(table.spot) })));
}
