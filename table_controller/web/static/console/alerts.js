// What needs the dealer's attention now: errors, questions, earlier rounds and faults.

import { el } from "../dom.js";
import { changedPayouts } from "../round.js";
import { send } from "./api.js";
import { doubtsOf } from "./check.js";
import { button, listKey } from "./keys.js";
import { drawPayouts } from "./payouts.js";
import { supervise } from "./review.js";
import { showRound } from "./rounds.js";
import { askFace } from "./sheet.js";
import { ERROR_TONES_HZ, QUESTION_TONES_HZ, sound } from "./sound.js";
import { isChecking, onFelt, table } from "./table.js";
import { hasText, t } from "./texts.js";

let announced = new Set();

const openErrors = (view) => view.round.flags.filter((flag) => flag.holds);
const doubts = () => (onFelt().status === "open" && !onFelt().marks.includes("confirmed") ? doubtsOf(onFelt()) : []);
// A question about a round comes before its check.
const leftUnconfirmed = ({ unconfirmed, round_number, question }) => unconfirmed.filter((number) => number !== round_number && number !== question?.round);

/** Sound each thing once. */
export function announce(view) {
  const errors = [...view.held.map(String), ...[...openErrors(view), ...view.chip_alarms].map((flag) => `${flag.round}.${flag.id}`)];
  const prompts = [
    ...(view.question ? [`?${view.question.id}`] : []),
    ...view.due.map(({ round, revision }) => `due ${round}.${revision}`),
    ...leftUnconfirmed(view).map((number) => `check ${number}`),
    ...doubts(),
  ];
  const isNew = (name) => !announced.has(name);
  if (errors.some(isNew)) sound(ERROR_TONES_HZ);
  else if (prompts.some(isNew)) sound(QUESTION_TONES_HZ);
  announced = new Set([...errors, ...prompts]);
}

function drawQuestion({ id, kind, text, choices, round }) {
  const answer = (choice) => choice && send({ do: "answer", question: id, choice });
  const textOf = (choice) => (kind === "place" ? `place_${choice.id}` : `answer_${choice.label.toLowerCase()}`);
  const label = (choice) => (hasText(textOf(choice)) ? t(textOf(choice)) : choice.label);
  const drawChoice = (choice, index) => button(label(choice), listKey(index, choices.length, "0"), () => answer(choice.id));
  const enterCard = async () => answer(await askFace(text));
  return el(".banner.question", {}, el("strong", {}, text),
    el(".row", {},
      round !== table.view.round_number && button(t("show_round", { number: round }), "0/", () => showRound(round)),
      kind === "face" ? button(t("enter_card"), "01", enterCard) : choices.map(drawChoice)));
}

const drawAlarm = (headline, message, action) => el(".banner.bad.error", {}, el("p", {}, el("strong", {}, headline), " ", message), action);

function drawError(view) {
  const error = view.stop_dealing ?? openErrors(view)[0];
  if (!error) return null;
  const isEarlier = error.round !== view.round_number;
  const headline = [view.stop_dealing && t("stop_dealing"), isEarlier ? t("round_is_held", { number: error.round }) : !view.stop_dealing && t("do_not_pay")];
  return drawAlarm(headline.filter(Boolean).join(" "), error.message, button(t("supervisor_rules"), null, () => supervise(error.round)));
}

/** It holds nothing, and goes by itself once the cameras see the chips put right. */
function drawChipAlarm({ round, box, message }) {
  const headline = t(round === table.view.round_number ? "check_chips" : "check_earlier_chips", { number: round, box });
  return drawAlarm(headline, `${message}.`, button(t("supervisor_rules"), null, () => supervise(round)));
}

/** The oldest round that was decided after its sweep. The others follow it, one at a time. */
function drawDue([due, ...others]) {
  const { round, revision, status } = due;
  const { payouts, earlier } = changedPayouts(due);
  const headline = t(status === "void" ? "due_void" : earlier ? "due_changed" : "due", { number: round });
  return el(".banner.due", {},
    el(".stack", {}, el("strong", {}, headline), (payouts.length > 0 || earlier) && drawPayouts(payouts, earlier)),
    button(t("due_done"), "0+", () => send({ do: "acknowledge", round, revision }), { hint: others.length > 0 && t("more_rounds", { number: others.length }) }));
}

function drawUnconfirmed([number, ...others]) {
  return el(".banner.question.unconfirmed", {}, el("strong", {}, t("unconfirmed", { number })),
    button(t("check_round", { number }), "0-", () => showRound(number), { hint: others.length > 0 && t("more_rounds", { number: others.length }) }));
}

export function drawAlerts() {
  const { view } = table;
  if (!table.isLive) return drawAlarm(t("no_connection"), t("no_connection_note"));
  const unconfirmed = leftUnconfirmed(view);
  const faults = [...(isChecking() ? [] : doubts()), ...view.trouble, ...view.warnings];
  return [
    drawError(view),
    view.chip_alarms.toReversed().map(drawChipAlarm),
    view.question && drawQuestion(view.question),
    faults.length > 0 && el(".banner.warn.fault", {}, faults.map((text) => el("p", {}, text))),
    unconfirmed.length > 0 && drawUnconfirmed(unconfirmed),
    view.due.length > 0 && drawDue(view.due),
  ];
}
