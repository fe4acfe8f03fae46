// The supervisor's review: what happened, the picture, each remedy with its effect, and the ruling.

import { card, cardText } from "../cards.js";
import { el } from "../dom.js";
import { request, send } from "./api.js";
import { askCard, askHand } from "./corrections.js";
import { button, listKey } from "./keys.js";
import { drawPayouts } from "./payouts.js";
import { askRound, drawCards, drawHistory, fetchRound, roundTitle } from "./rounds.js";
import { askAmount, askFace, choose, closeSheets, sheet } from "./sheet.js";
import { signIn } from "./sign-in.js";
import { handName, table } from "./table.js";

const BASE = "/console/supervisor";
// Shorter than the server's own limit, so that the sheets close before they stop working.
const IDLE_MS = 100_000;

export const endSupervision = () => request("DELETE", `${BASE}/session`);
const order = (command) => send(command, `${BASE}/commands`);

/** Whole frames in the order taken, opening on the one in which the last card landed. */
function drawPictures(kept) {
  const pictures = kept.filter((picture) => picture.kind === "frame").sort((a, b) => a.wall_s - b.wall_s);
  if (!pictures.length) return null;
  const image = el("img", { alt: "The felt, from the overhead camera" });
  const lastCardAt = Math.max(...kept.filter((picture) => picture.kind === "crop").map((picture) => picture.wall_s));
  let index = pictures.findLastIndex((picture) => picture.wall_s <= lastCardAt);
  if (index < 0) index = pictures.length - 1;
  const caption = el("span.muted");
  const step = (by) => () => {
    index = (index + by + pictures.length) % pictures.length;
    image.src = `${BASE}/pictures/${encodeURIComponent(pictures[index].name)}`;
    caption.textContent = `Picture ${index + 1} of ${pictures.length}`;
  };
  step(0)();
  return el("figure", {}, image, pictures.length > 1 &&
    el("figcaption.row", {}, button("Earlier", "-", step(-1), { repeats: true }), caption, button("Later", "+", step(1), { repeats: true })));
}

const drawCost = (title, payouts) => payouts?.length > 0 && el("section", {}, el("h3", {}, title), drawPayouts(payouts));

/** Where both are known, only the stakes that the mistake changes. */
function drawDifference({ as_dealt, as_due }) {
  const only = (rows, others) => rows?.filter((row) => !others?.some((other) => JSON.stringify(other) === JSON.stringify(row)));
  const [dealt, due] = [only(as_dealt, as_due), only(as_due, as_dealt)];
  if (dealt?.length === 0 && due?.length === 0) return el("p.note", {}, "The mistake changes no payout.");
  return el(".costs", {}, drawCost("If the mistake counts", dealt), drawCost("Without the mistake", due));
}

function drawRemedies(flag, done) {
  return flag.remedies.map((remedy, index) =>
    button([index === 0 && el("span.label", {}, "Suggested"), " ", el("b", {}, remedy.label)], listKey(index, flag.remedies.length), () => done(remedy),
      { kind: index === 0 ? "remedy primary" : "remedy", hint: remedy.effect }));
}

/** Resolves to a remedy, "other" or "rounds". */
function showReview(round, flag) {
  return sheet(roundTitle(round), (done) => [
    el(".stack", {},
      flag && el(".banner.bad.finding", {}, flag.card && card(flag.card),
        el("div", {}, el("strong", {}, flag.message), el("p", {}, flag.rule), flag.stop_dealing && el("p", {}, "No card may be dealt until you rule."))),
      el(".evidence", {}, drawPictures(round.pictures), drawCards(round, flag && { box: flag.box, hand: flag.hand ?? 1 })),
      flag ? drawDifference(flag.cost) : drawPayouts(round.payouts),
      drawHistory(round, round.flags.filter((other) => other !== flag))),
    el(".stack.remedies", {},
      flag ? drawRemedies(flag, done) : el("p.note", {}, "This round awaits no ruling."),
      button("Another ruling", "/", () => done("other"), { kind: "quiet" }),
      button("Other rounds", ".", () => done("rounds"), { kind: "quiet" })),
  ], { kind: "review" });
}

async function askOtherRuling(round) {
  const action = await choose("Another ruling", [
    { label: "Correct a card's face", value: "face" },
    { label: "Move a card to another hand", value: "move" },
    { label: "Void a box", value: "void_box" },
    { label: "Void the round", value: "void_round" },
  ]);
  if (action === "void_round") return { action, label: "Void the round", effect: "Every stake goes back." };
  if (action === "void_box") {
    const boxes = [...new Set(round.hands.map((hand) => hand.box))];
    const box = await choose("Void which box?", boxes.map((value) => ({ label: `Box ${value}`, value })));
    return box && { action, box, label: `Void box ${box}`, effect: "Its stakes go back." };
  }
  const chosen = action && (await askCard("Which card?", round));
  return chosen && { action, card_number: chosen.number, label: `${action === "face" ? "Correct" : "Move"} ${cardText(chosen.face)}` };
}

/** Ask for what the remedy leaves open. */
async function completed(remedy, round) {
  const needsFace = !remedy.face && remedy.action === "face";
  const face = needsFace ? await askFace("Which card is it?") : remedy.face;
  if (needsFace && !face) return null;
  const needsHand = !remedy.to && remedy.action === "move";
  const to = needsHand ? await askHand("To which hand?", round) : remedy.to;
  if (needsHand && !to) return null;
  const label = [remedy.label, needsFace && cardText(face), needsHand && `to ${handName(to, round).toLowerCase()}`].filter(Boolean).join(" · ");
  return { ...remedy, face, to, label };
}

async function rule(round, flag, remedy) {
  const note = el("input", { maxlength: 200, autocomplete: "off" });
  const agreed = await sheet(remedy.label, (done) => [
    drawCost("Payouts after this ruling", remedy.payouts) || (remedy.effect && el("p.note", {}, remedy.effect)),
    el("label.field", {}, "Reason, if you want to add one", note),
    button("Confirm the ruling", "Enter", () => done(true), { kind: "primary wide" }),
  ]);
  if (!agreed) return false;
  const { action, to, face, box, card_number } = remedy;
  const why = note.value.trim() || remedy.label;
  return order({ do: "ruling", round: round.round, revision: round.revision, flag: flag?.id, action, to, card: face, box, card_number, why });
}

async function changeLimits() {
  const bet = await choose("Which limits?", [{ label: "Main bet", value: "main" }, table.info.rules.pairs && { label: "Bonus Pairs", value: "pairs" }]);
  const minimum = bet && (await askAmount("Minimum for each bettor"));
  const maximum = minimum && (await askAmount("Maximum"));
  if (maximum) await order({ do: "limits", bet, minimum, maximum });
}

/** Resolves to whether the supervisor wants the list of rounds next. */
async function review(number, isOver) {
  let hasRuled = false;
  while (!isOver()) {
    const round = await fetchRound(number);
    const flag = round?.flags.find((each) => each.holds);
    if (hasRuled && !flag) return table.view.held.some((other) => other !== number);
    const answer = round && (await showReview(round, flag));
    if (!answer || answer === "rounds") return Boolean(answer);
    const isOther = answer === "other";
    const chosen = isOther ? await askOtherRuling(round) : answer;
    const remedy = chosen && (await completed(chosen, round));
    hasRuled = Boolean(remedy) && (await rule(round, isOther ? null : flag, remedy));
  }
  return false;
}

export async function supervise() {
  if (!(await signIn("Supervisor", `${BASE}/session`, { people: table.session.supervisors }))) return;
  const visit = new AbortController();
  const leave = () => (visit.abort(), closeSheets());
  let idle;
  const stay = () => (clearTimeout(idle), (idle = setTimeout(leave, IDLE_MS)));
  for (const name of ["pointerdown", "keydown"]) addEventListener(name, stay, { signal: visit.signal });
  addEventListener("signedout", leave, { signal: visit.signal });
  stay();
  if (table.view.supervisor_called) order({ do: "cancel_call" });

  // The newest hold is the one that the table is waiting on.
  let choice = table.view.held.at(-1);
  while (!visit.signal.aborted) {
    choice ??= await askRound("Supervisor", [{ label: "Change the limits", value: "limits" }]);
    if (choice === "limits") await changeLimits();
    else if (!choice || !(await review(choice, () => visit.signal.aborted))) break;
    choice = null;
  }
  clearTimeout(idle);
  visit.abort();
  await endSupervision();
}
