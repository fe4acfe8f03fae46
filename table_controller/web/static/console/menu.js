// The table's day: shoe, pauses, opening and closing, and who is dealing.

import { el } from "../dom.js";
import { hasCards } from "../round.js";
import { request, send } from "./api.js";
import { correctCard } from "./corrections.js";
import { button } from "./keys.js";
import { supervise } from "./review.js";
import { recall } from "./rounds.js";
import { confirm, sheet } from "./sheet.js";
import { signIn } from "./sign-in.js";
import { keyStakeLate } from "./stakes.js";
import { forThisRound, isComplete, onFelt, table } from "./table.js";

export const setMode = (mode) => send({ do: "table", mode });

export async function finishShuffle() {
  const wasShuffling = table.view.mode === "shuffling";
  if ((await send({ do: "shuffle" })) && wasShuffling) setMode("playing");
}

export async function handOver() {
  const people = table.session.dealers.filter((person) => person.id !== table.view.dealer?.id);
  const person = await signIn("Hand over to the next dealer", "/console/session", { people });
  if (!person) return;
  dispatchEvent(new Event("signedin"));
}

export const callSupervisor = () => send({ do: table.view.supervisor_called ? "cancel_call" : "call" });

async function signOut() {
  if (table.view.dealer?.id === table.session.person.id) await send({ do: "sign_out" });
  await request("DELETE", "/console/session");
  location.reload();
}

export async function sweep() {
  const keyIt = forThisRound();
  const isUnfinished = !isComplete() && onFelt().status === "open";
  if (!isUnfinished || (await confirm("Are the cards swept?", "This round is not finished, so a supervisor will have to rule on it.", "Yes, they are swept"))) keyIt({ do: "clear" });
}

/** Each entry keeps its key whether or not it is available, so that fingers can learn them. */
export async function openMenu() {
  const { mode, supervisor_called } = table.view;
  const isBare = !hasCards(onFelt());
  const entries = [
    ["1", "Shoe shuffled", finishShuffle],
    ["2", "Burn the next card", () => send({ do: "burn" })],
    ["3", "Cut card is out", () => send({ do: "cut" })],
    ["4", "Correct a card", correctCard, isBare],
    ["5", "Key a stake", keyStakeLate],
    ["6", "Cards swept", sweep, isBare],
    ["7", "Recall a round", recall],
    ["8", "Hand over", handOver],
    ["9", "Supervisor", supervise],
    ["0", supervisor_called ? "Cancel the call" : "Call the supervisor", callSupervisor],
    ["+", mode === "playing" ? "Pause" : "Resume play", () => setMode(mode === "playing" ? "paused" : "playing"), mode === "closed"],
    ["-", mode === "closed" ? "Open the table" : "Close the table", () => setMode(mode === "closed" ? "playing" : "closed")],
    ["/1", "Start shuffling", () => setMode("shuffling"), mode === "shuffling"],
    ["/2", "Inspect the cards", () => setMode("inspecting"), mode === "inspecting"],
    ["/3", "Shoe refilled from discards", () => send({ do: "refill" })],
    [".", "Sign out", signOut],
  ];
  const drawEntry = (done) => ([key, label, action, disabled]) => button(label, key, () => done(action), { disabled });
  const action = await sheet("Table", (done) => el(".options", {}, entries.map(drawEntry(done))), { kind: "menu" });
  action?.();
}
