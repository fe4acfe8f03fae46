// The table's day: shoe, pauses, opening and closing, and who is dealing.

import { el } from "../dom.js";
import { hasCards } from "../round.js";
import { request, send } from "./api.js";
import { button } from "./keys.js";
import { mend } from "./mend.js";
import { turnHoleCard } from "./play.js";
import { supervise } from "./review.js";
import { correctThisRound, recall } from "./rounds.js";
import { seatPlayer } from "./seats.js";
import { confirm, sheet } from "./sheet.js";
import { signIn } from "./sign-in.js";
import { forThisRound, isComplete, onFelt, table } from "./table.js";
import { t } from "./texts.js";

export const setMode = (mode) => send({ do: "table", mode });

export async function finishShuffle() {
  const wasShuffling = table.view.mode === "shuffling";
  if ((await send({ do: "shuffle" })) && wasShuffling) setMode("playing");
}

export async function handOver() {
  const people = table.session.dealers.filter((person) => person.id !== table.view.dealer?.id);
  const person = await signIn(t("hand_over_title"), "/console/session", { people });
  if (!person) return;
  dispatchEvent(new Event("signedin"));
}

export const callSupervisor = () => send({ do: table.view.supervisor_called ? "cancel_call" : "call" });

export const keyStake = () => mend(onFelt(), { kind: "new_stake", subject: table.picked?.box });

async function signOut() {
  if (table.view.dealer?.id === table.session.person.id) await send({ do: "sign_out" });
  await request("DELETE", "/console/session");
  location.reload();
}

export async function sweep() {
  const keyIt = forThisRound();
  const isUnfinished = !isComplete() && onFelt().status === "open";
  if (!isUnfinished || (await confirm(t("swept_title"), t("swept_note"), t("swept_yes")))) keyIt({ do: "clear" });
}

/** Each entry keeps its key whether or not it is available, so that fingers can learn them. */
export async function openMenu() {
  const { mode, supervisor_called } = table.view;
  const isBare = !hasCards(onFelt());
  const entries = [
    ["1", t("shoe_shuffled"), finishShuffle],
    ["2", t("burn_next"), () => send({ do: "burn" })],
    ["3", t("cut_card"), () => send({ do: "cut" })],
    ["4", t("correct"), correctThisRound],
    ["5", t("key_stake"), keyStake],
    ["6", t("cards_swept"), sweep, isBare],
    ["7", t("recall"), recall],
    ["8", t("hand_over"), handOver],
    ["9", t("supervisor"), supervise],
    ["0", t(supervisor_called ? "cancel_call" : "call_supervisor"), callSupervisor],
    ["+", t(mode === "playing" ? "pause" : "resume"), () => setMode(mode === "playing" ? "paused" : "playing"), mode === "closed"],
    ["-", t(mode === "closed" ? "open_table" : "close_table"), () => setMode(mode === "closed" ? "playing" : "closed")],
    ["/1", t("start_shuffling"), () => setMode("shuffling"), mode === "shuffling"],
    ["/2", t("inspect"), () => setMode("inspecting"), mode === "inspecting"],
    ["/3", t("refilled"), () => send({ do: "refill" })],
    ...(table.info.rules.hole_card === "none" ? [] : [["/4", t("hole_turned"), turnHoleCard, onFelt().dealer_hand.hole?.turned !== false]]),
    ["/5", t("seat_player"), seatPlayer],
    [".", t("sign_out"), signOut],
  ];
  const drawEntry = (done) => ([key, label, action, disabled]) => button(label, key, () => done(action), { disabled });
  const action = await sheet(t("table"), (done) => el(".options", {}, entries.map(drawEntry(done))), { kind: "menu" });
  action?.();
}
