// The supervisor's review: what happened, the picture, each remedy with its effect, and the ruling.

import { card, cardText } from "../cards.js";
import { el } from "../dom.js";
import { request, send } from "./api.js";
import { button, listKey } from "./keys.js";
import { askHand } from "./mend.js";
import { drawPayouts } from "./payouts.js";
import { drawRecord } from "./record.js";
import { askRound, drawHistory, fetchRound, roundTitle, showRound } from "./rounds.js";
import { askAmount, askFace, choose, closeSheets, sheet } from "./sheet.js";
import { signIn } from "./sign-in.js";
import { awaitsConfirmation, betName, handName, openingBets, table } from "./table.js";
import { cardName, t } from "./texts.js";

const BASE = "/console/supervisor";
// Shorter than the server's own limit, so that the sheets close before they stop working.
const IDLE_MS = 100_000;

export const endSupervision = () => request("DELETE", `${BASE}/session`);
const order = (command) => send(command, `${BASE}/commands`);

/** Whole frames in the order taken, opening on the one in which the last card landed. */
function drawPictures(kept) {
  const pictures = kept.filter((picture) => picture.kind === "frame").sort((a, b) => a.wall_s - b.wall_s);
  if (!pictures.length) return null;
  const image = el("img", { alt: t("felt_picture") });
  const lastCardAt = Math.max(...kept.filter((picture) => picture.kind === "crop").map((picture) => picture.wall_s));
  let index = pictures.findLastIndex((picture) => picture.wall_s <= lastCardAt);
  if (index < 0) index = pictures.length - 1;
  const caption = el("span.muted");
  const step = (by) => () => {
    index = (index + by + pictures.length) % pictures.length;
    image.src = `${BASE}/pictures/${encodeURIComponent(pictures[index].name)}`;
    caption.textContent = t("picture_of", { number: index + 1, count: pictures.length });
  };
  step(0)();
  return el("figure", {}, image, pictures.length > 1 &&
    el("figcaption.row", {}, button(t("earlier"), "-", step(-1), { repeats: true }), caption, button(t("later"), "+", step(1), { repeats: true })));
}

const drawCost = (title, payouts) => payouts?.length > 0 && el("section", {}, el("h3", {}, title), drawPayouts(payouts));

/** Where both are known, only the stakes that the mistake changes. */
function drawDifference({ as_dealt, as_due }) {
  const only = (rows, others) => rows?.filter((row) => !others?.some((other) => JSON.stringify(other) === JSON.stringify(row)));
  const [dealt, due] = [only(as_dealt, as_due), only(as_due, as_dealt)];
  if (dealt?.length === 0 && due?.length === 0) return el("p.note", {}, t("changes_no_payout"));
  return el(".costs", {}, drawCost(t("as_dealt"), dealt), drawCost(t("as_due"), due));
}

function drawRemedies(flag, done) {
  return flag.remedies.map((remedy, index) =>
    button([index === 0 && el("span.label", {}, t("suggested")), " ", el("b", {}, remedy.label)], listKey(index, flag.remedies.length), () => done(remedy),
      { kind: index === 0 ? "remedy primary" : "remedy", hint: remedy.effect }));
}

/** Resolves to a remedy, "record", "other" or "rounds". */
function showReview(round, flag) {
  return sheet(roundTitle(round), (done) => [
    el(".stack", {},
      flag && el(".banner.bad.finding", {}, flag.card && card(flag.card, cardName),
        el("div", {}, el("strong", {}, flag.message), el("p", {}, flag.rule), flag.stop_dealing && el("p", {}, t("no_card_until_ruling")))),
      el(".evidence", {}, drawPictures(round.pictures), drawRecord(round, { marked: flag && { box: flag.box, hand: flag.hand ?? 1 } })),
      flag ? drawDifference(flag.cost) : drawPayouts(round.payouts),
      drawHistory(round, round.flags.filter((other) => other !== flag))),
    el(".stack.remedies", {},
      flag ? drawRemedies(flag, done) : el("p.note", {}, t("awaits_no_ruling")),
      button(awaitsConfirmation(round) ? t("check_round", { number: round.round }) : t("correct"), "0", () => done("record"), { kind: "quiet" }),
      button(t("another_ruling"), "/", () => done("other"), { kind: "quiet" }),
      button(t("other_rounds"), ".", () => done("rounds"), { kind: "quiet" })),
  ], { kind: "review" });
}

function askCard(round) {
  const option = ({ face, number, to, aside }) => ({ label: card(face, cardName), hint: aside ? t("on_no_hand") : handName(to, round), value: { face, number } });
  return choose(t("which_card"), round.record.cards.toReversed().map(option), { kind: "faces", note: t("latest_first") });
}

async function askOtherRuling(round) {
  const action = await choose(t("another_ruling"), ["face", "move", "void_box", "void_round"].map((value) => ({ label: t(`rule_${value}`), value })));
  if (action === "void_round") return { action, label: t("rule_void_round"), effect: t("void_round_effect") };
  if (action === "void_box") {
    const boxes = [...new Set(round.hands.map((hand) => hand.box))];
    const box = await choose(t("which_box"), boxes.map((value) => ({ label: t("box", { box: value }), value })));
    return box && { action, box, label: t("void_box", { box }), effect: t("void_box_effect") };
  }
  const chosen = action && (await askCard(round));
  return chosen && { action, card_number: chosen.number, label: t(action === "face" ? "correct_card" : "move_card", { card: cardText(chosen.face) }) };
}

/** Ask for what the remedy leaves open. */
async function completed(remedy, round) {
  const needsFace = !remedy.face && remedy.action === "face";
  const face = needsFace ? await askFace(t("which_card")) : remedy.face;
  if (needsFace && !face) return null;
  const needsHand = !remedy.to && remedy.action === "move";
  const to = needsHand ? await askHand(t("which_hand"), round) : remedy.to;
  if (needsHand && !to) return null;
  const label = [remedy.label, needsFace && cardText(face), needsHand && t("to_hand", { hand: handName(to, round) })].filter(Boolean).join(" · ");
  return { ...remedy, face, to, label };
}

async function rule(round, flag, remedy) {
  const note = el("input", { maxlength: 200, autocomplete: "off" });
  const agreed = await sheet(remedy.label, (done) => [
    drawCost(t("payouts_after"), remedy.payouts) || (remedy.effect && el("p.note", {}, remedy.effect)),
    el("label.field", {}, t("reason"), note),
    button(t("confirm_ruling"), "Enter", () => done(true), { kind: "primary wide" }),
  ]);
  if (!agreed) return false;
  const { action, to, face, box, card_number } = remedy;
  const why = note.value.trim() || remedy.label;
  return order({ do: "ruling", round: round.round, revision: round.revision, flag: flag?.id, action, to, card: face, box, card_number, why });
}

async function changeLimits() {
  const bet = await choose(t("which_limits"), openingBets().map((value) => ({ label: betName(value), value })));
  const minimum = bet && (await askAmount(t("minimum"), t("limit_note")));
  const maximum = minimum === null ? null : await askAmount(t("maximum"), t("limit_note"));
  const bound = (typed) => (/^0+$/.test(typed) ? "none" : typed || null);
  if (maximum !== null && (minimum || maximum)) await order({ do: "limits", bet, minimum: bound(minimum), maximum: bound(maximum) });
}

/** Resolves to whether the supervisor wants the list of rounds next. */
async function review(number, isOver) {
  let hasRuled = false;
  while (!isOver()) {
    const round = await fetchRound(number);
    const flag = round?.flags.find((each) => each.holds) ?? round?.flags.find((each) => each.chips && each.remedies.length);
    if (hasRuled && !flag) return table.view.held.some((other) => other !== number);
    const answer = round && (await showReview(round, flag));
    if (!answer || answer === "rounds") return Boolean(answer);
    if (answer === "record") {
      await showRound(number, order);
      continue;
    }
    const isOther = answer === "other";
    const chosen = isOther ? await askOtherRuling(round) : answer;
    const remedy = chosen && (await completed(chosen, round));
    hasRuled = Boolean(remedy) && (await rule(round, isOther ? null : flag, remedy));
  }
  return false;
}

/** Opens on round `number`, or on the newest hold, which is the one that the table is waiting on. */
export async function supervise(number) {
  if (!(await signIn(t("supervisor"), `${BASE}/session`, { people: table.session.supervisors }))) return;
  const visit = new AbortController();
  const leave = () => (visit.abort(), closeSheets());
  let idle;
  const stay = () => (clearTimeout(idle), (idle = setTimeout(leave, IDLE_MS)));
  for (const name of ["pointerdown", "keydown"]) addEventListener(name, stay, { signal: visit.signal });
  addEventListener("signedout", leave, { signal: visit.signal });
  stay();
  if (table.view.supervisor_called) order({ do: "cancel_call" });

  let choice = number ?? table.view.held.at(-1);
  while (!visit.signal.aborted) {
    choice ??= await askRound(t("supervisor"), [{ label: t("change_limits"), value: "limits" }]);
    if (choice === "limits") await changeLimits();
    else if (!choice || !(await review(choice, () => visit.signal.aborted))) break;
    choice = null;
  }
  clearTimeout(idle);
  visit.abort();
  await endSupervision();
}
