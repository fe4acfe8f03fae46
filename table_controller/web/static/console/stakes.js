// Keying stakes: by chip before the deal, and by amount for one that was missed.

import { el } from "../dom.js";
import { fromHundredths, sum, toHundredths } from "../money.js";
import { upTo } from "../round.js";
import { button, listKey } from "./keys.js";
import { askAmount, choose, confirmBreach } from "./sheet.js";
import { BET_NAMES, changed, forThisRound, isBetting, key, onFelt, stakesOn, table } from "./table.js";

const VERBS = { main: "bet", pairs: "pairs", insurance: "insure" };
// The usual colours; any other chip takes one by its place in the rack.
const CHIP_COLOURS = { 1: "white", 2.5: "pink", 5: "red", 10: "blue", 25: "green", 50: "orange", 100: "black", 500: "purple", 1000: "yellow" };

// Chips tapped that the table has not yet confirmed, or that are not sent because they break a limit.
export const drafts = new Map();
const spotKey = ({ box, bettor, bet }) => `${box}/${bettor} ${bet}`;
const stakeAt = ({ box, bettor, bet }) => stakesOn(box, bet).find((stake) => stake.bettor === bettor);
const amountAt = (spot) => drafts.get(spotKey(spot))?.amount ?? stakeAt(spot)?.amount ?? null;

function brokenLimit(spot, amount) {
  const { minimum, maximum } = spot.bet === "pairs" ? table.info.pairs_limits : table.info.limits;
  const others = spot.bet === "main" ? stakesOn(spot.box, "main").filter((stake) => stake.bettor !== spot.bettor) : [];
  const together = sum([amount, ...others.map((stake) => stake.amount ?? "0")]);
  if (minimum && toHundredths(amount) < toHundredths(minimum)) return `under the minimum of ${table.format.amount(minimum)}`;
  if (maximum && toHundredths(together) > toHundredths(maximum)) return `over the maximum of ${table.format.amount(maximum)}`;
  return null;
}

async function record(spot, amount, draft) {
  if (!draft) drafts.delete(spotKey(spot));
  const accepted = await key({ do: VERBS[spot.bet], box: spot.box, bettor: spot.bettor, amount });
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

/** A stake is built up a chip at a time, and must not raise an alarm on its way to the minimum. */
function addChip(chip) {
  const spot = table.spot;
  const amount = sum([amountAt(spot) ?? "0", chip]);
  const draft = { spot, amount, broken: brokenLimit(spot, amount) };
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
  const amount = await askAmount(`Box ${spot.box}, bettor ${spot.bettor}: ${BET_NAMES[spot.bet]}`);
  if (amount) record(spot, amount);
}

function drawSpots() {
  const { box } = table.spot;
  const { bettors_per_box, pairs } = table.info.rules;
  const spots = ["main", pairs && "pairs"].filter(Boolean).flatMap((bet) => upTo(bettors_per_box).map((bettor) => ({ box, bettor, bet })));
  return el(".spots", { vars: { bettors: bettors_per_box } }, spots.map((spot, index) => {
    const amount = amountAt(spot);
    const shown = amount ? table.format.amount(amount) : stakeAt(spot) ? "In play" : "–";
    const name = spot.bet === "main" ? `Bettor ${spot.bettor}` : `Pairs, bettor ${spot.bettor}`;
    const choose = () => ((table.spot = spot), changed());
    const state = { repeats: true, "aria-pressed": String(spotKey(spot) === spotKey(table.spot)) };
    return button([el("small", {}, name), " ", el("b", {}, shown)], listKey(index, spots.length, "+"), choose, state);
  }));
}

function drawChips() {
  const { chips } = table.info;
  const colours = Object.values(CHIP_COLOURS);
  return el(".chips", {}, chips.map((chip, index) => {
    const colour = CHIP_COLOURS[Number(chip)] ?? colours[index % colours.length];
    const label = table.format.number(chip);
    const state = { kind: `chip ${colour}`, repeats: true, "aria-label": `Chip ${label}`, vars: { length: label.length } };
    return button(label, listKey(index, chips.length, "/"), () => addChip(chip), state);
  }));
}

export function sameAsLastRound() {
  const stakes = table.view.last_stakes;
  const boxes = [...new Set(stakes.map((stake) => stake.box))];
  const hint = boxes.length ? `${boxes.length > 1 ? "Boxes" : "Box"} ${boxes.join(", ")}` : null;
  const disabled = !stakes.length || (isBetting() && onFelt().stakes.length > 0);
  const kind = disabled || onFelt().status === "held" ? "major" : "primary major";
  // Not Enter: one "Stand" too many would wipe the payouts off the screen before they were paid.
  return button("Same as last round", "//", () => key({ do: "bets", stakes }), { kind, hint, disabled });
}

export function drawBetting() {
  const unsent = [...drafts.values()].find((draft) => draft.broken);
  const warn = ({ spot, amount, broken }) => [
    el("p.warn", { role: "status" }, `Not recorded yet: ${table.format.amount(amount)} on box ${spot.box} is ${broken}.`),
    button("Record it", "++", () => record(spot, amount), { kind: "outlined" }),
  ];
  return el(".betting", {},
    el(".stack", {}, el(".chosen-box", {}, el("h2", {}, `Box ${table.spot.box}`), unsent && warn(unsent)), drawSpots(), drawChips()),
    el(".side", {},
      sameAsLastRound(),
      button("Playing, no amount", "..", () => record(table.spot, null)),
      button("Type an amount", ".0", typeAmount),
      button("Take off", "-", takeOff, { disabled: !stakeAt(table.spot) && !amountAt(table.spot) })));
}

function half(amount) {
  const unit = 10n ** BigInt(2 - table.info.rules.currency_decimals);
  return fromHundredths((toHundredths(amount) / 2n / unit) * unit);
}

/** One tap insures a bettor for half the stake, and another takes it off. */
export function drawInsurance() {
  const mains = onFelt().stakes.filter((stake) => stake.bet === "main");
  const toggle = ({ box, bettor, amount }) => {
    const insured = stakeAt({ box, bettor, bet: "insurance" });
    const offer = insured ? insured.amount : amount && half(amount);
    const isShared = stakesOn(box, "main").length > 1;
    const who = isShared ? `box ${box}, bettor ${bettor}` : `box ${box}`;
    const isForbidden = !insured && !table.info.rules.insure_blackjack && onFelt().hands.some((hand) => hand.box === box && hand.blackjack);
    const hint = isForbidden ? "Not allowed" : offer && table.format.amount(offer);
    async function flip() {
      const keyIt = forThisRound();
      if (isForbidden && !(await confirmBreach(`Insure ${who}?`, "A blackjack may not insure."))) return;
      keyIt({ do: "insure", box, bettor, amount: insured ? "0" : offer });
    }
    const verb = insured ? "✓ Insured" : "Insure";
    return button(`${verb} ${isShared ? `${box}/${bettor}` : box}`, `.${box}${isShared ? bettor : ""}`, flip, {
      hint,
      kind: isForbidden ? "forbidden" : "",
      vars: { column: box + 1 },
      "aria-label": `${verb} ${who}`,
      "aria-pressed": String(Boolean(insured)),
    });
  };
  return el(".insurance", { vars: { columns: table.info.rules.boxes + 1 } },
    button("Close insurance", ".0", () => key({ do: "insurance" }), { kind: "outlined" }), mains.map(toggle));
}

/** A stake of any kind, once cards are out: missed, mistyped, or insurance for less than half. */
export async function keyStakeLate() {
  const keyIt = forThisRound();
  const { boxes, bettors_per_box } = table.info.rules;
  const numbered = (name, count) => upTo(count).map((value) => ({ label: `${name} ${value}`, value }));
  const box = table.picked?.box ?? (await choose("Which box?", numbered("Box", boxes)));
  const bet = box && (await choose(`Box ${box}: which stake?`, Object.entries(BET_NAMES).map(([value, label]) => ({ label, value }))));
  // One more than the rules allow, since a bet that really is down must be recordable.
  const bettors = Math.min(bettors_per_box + 1, stakesOn(box, "main").length + (bet === "main"));
  const bettor = bet && (bettors > 1 ? await choose(`Box ${box}: whose?`, numbered("Bettor", bettors)) : 1);
  const amount = bettor ? await askAmount(`Box ${box}, bettor ${bettor}: ${BET_NAMES[bet]}`, "Leave it empty if the amount is not known. 0 takes the stake off.") : null;
  if (amount === null) return;
  const isOpen = bet === "insurance" ? table.view.step.kind === "insurance" : isBetting();
  const when = isOpen ? "late" : await choose("When did the chips go down?", [
    { label: "In time", hint: "I am only keying it late", value: "in time" },
    { label: "Too late", hint: "A supervisor will rule on it", value: "late" },
  ]);
  // Unless it is marked late, a stake keyed once play is complete opens the next round.
  const late = !isOpen && when === "late" && bet !== "insurance";
  if (when) keyIt({ do: VERBS[bet], box, bettor, amount: amount || null, in_time: when === "in time", late });
}
