// The console's main panel: what the dealer can do at this step.

import { el } from "../dom.js";
import { send } from "./api.js";
import { enterFace } from "./corrections.js";
import { button } from "./keys.js";
import { finishShuffle, setMode, sweep } from "./menu.js";
import { drawPayouts } from "./payouts.js";
import { drawDecisions } from "./play.js";
import { drawBetting, drawInsurance, sameAsLastRound } from "./stakes.js";
import { isBetting, isComplete, onFelt, table } from "./table.js";

const major = (label, action, hint) => button(label, "Enter", action, { kind: "primary major", hint });
const alone = (...content) => el(".alone", {}, content);

function drawNotPlaying(mode) {
  if (mode === "shuffling") return alone(major("Shuffle finished", finishShuffle, "The cards are in the shoe"));
  return alone(major(mode === "closed" ? "Open the table" : "Resume play", () => setMode("playing")));
}

function drawSettlement(round) {
  const unpaid = { held: "Pay and take nothing until the supervisor has ruled.", void: "The round is void. Give every stake back." };
  return el(".settlement", {},
    round.payouts.length ? drawPayouts(round.payouts) : el("p.idle", {}, unpaid[round.status] ?? "Nothing to pay or take yet."),
    el(".side", {}, sameAsLastRound(), button("New stakes", "+", sweep, { hint: "The cards are swept" })));
}

export function drawWork() {
  const { step, mode } = table.view;
  const round = onFelt();
  if (step.kind === "not_playing") return drawNotPlaying(mode);
  if (isBetting()) return drawBetting();
  if (step.kind === "confirm") return alone(major("The cards are as shown", () => send({ do: "confirm", round: round.round }), "Check every hand first"));
  if (step.kind === "complete" || (step.kind === "burn" && isComplete())) return drawSettlement(round);
  const decisions = (step.allowed.length > 0 || table.picked) && drawDecisions();
  const unread = step.kind === "face" && table.view.question?.kind !== "face" &&
    button("Enter the card", ".", () => enterFace(round.round, step.card_number), { kind: "outlined major", hint: "The shoe could not read it" });
  const idle = !unread && el("p.idle", {}, "Nothing needs keying now.");
  return el(".playing", {}, unread, step.kind === "insurance" && drawInsurance(), decisions || idle);
}
