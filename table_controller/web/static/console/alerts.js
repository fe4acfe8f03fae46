// What needs the dealer's attention now: errors, questions and faults.

import { el } from "../dom.js";
import { send } from "./api.js";
import { button, listKey } from "./keys.js";
import { supervise } from "./review.js";
import { showRound } from "./rounds.js";
import { askFace } from "./sheet.js";
import { table } from "./table.js";

const ERROR_TONES_HZ = [880, 660, 880, 660];
const QUESTION_TONES_HZ = [740];
const TONE_S = 0.16;

let audio;
let announced = new Set();

function sound(tones) {
  audio ??= new AudioContext();
  // A browser keeps quiet until the page has been touched. Sounds must not pile up until then.
  if (!navigator.userActivation.hasBeenActive) return;
  audio.resume();
  tones.forEach((frequency, index) => {
    const start = audio.currentTime + index * TONE_S;
    const [tone, volume] = [new OscillatorNode(audio, { frequency, type: "triangle" }), new GainNode(audio)];
    volume.gain.setValueAtTime(0.5, start).exponentialRampToValueAtTime(0.01, start + TONE_S);
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
    tone.stop(start + TONE_S);
  });
}

const openErrors = (view) => view.round.flags.filter((flag) => flag.holds);

/** Sound each error and question once. */
export function announce(view) {
  const errors = [...view.held.map(String), ...openErrors(view).map((flag) => `${flag.round}.${flag.id}`)];
  const questions = view.question ? [`?${view.question.id}`] : [];
  const isNew = (name) => !announced.has(name);
  if (errors.some(isNew)) sound(ERROR_TONES_HZ);
  else if (questions.some(isNew)) sound(QUESTION_TONES_HZ);
  announced = new Set([...errors, ...questions]);
}

function drawQuestion({ id, kind, text, choices, round }) {
  const answer = (choice) => choice && send({ do: "answer", question: id, choice });
  const drawChoice = (choice, index) => button(choice.label, listKey(index, choices.length, "0"), () => answer(choice.id));
  const enterCard = async () => answer(await askFace(text));
  return el(".banner.question", {}, el("strong", {}, text),
    el(".row", {},
      round !== table.view.round_number && button(`Show round ${round}`, "0.", () => showRound(round)),
      kind === "face" ? button("Enter the card", "01", enterCard) : choices.map(drawChoice)));
}

function drawError(headline, message) {
  return el(".banner.bad.error", {}, el("p", {}, el("strong", {}, headline), " ", message), button("Supervisor rules", null, supervise));
}

export function drawAlerts() {
  const { view } = table;
  if (!table.isLive) return el(".banner.bad.error", {}, el("p", {}, el("strong", {}, "No connection to the table."), " This screen is out of date. Reconnecting…"));
  const [error] = openErrors(view);
  const headline = view.round.round === view.round_number ? "Do not pay this round." : `Round ${view.round.round} is held.`;
  const faults = [...view.trouble, ...view.warnings];
  return [
    error && drawError(error.stop_dealing ? "Stop dealing." : headline, error.message),
    view.question && drawQuestion(view.question),
    faults.length > 0 && el(".banner.warn.fault", {}, faults.map((text) => el("p", {}, text))),
  ];
}
