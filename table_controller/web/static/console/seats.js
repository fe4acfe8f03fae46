// Who sits where, for the pit's ratings.

import { el } from "../dom.js";
import { upTo } from "../round.js";
import { send } from "./api.js";
import { button } from "./keys.js";
import { choose, keypad, sheet } from "./sheet.js";
import { table } from "./table.js";
import { t } from "./texts.js";

const seatedOn = (box) => table.view.seats.filter((seat) => seat.box === box);
export const namesOn = (box) => seatedOn(box).map((seat) => seat.name).join(", ");

/** Resolves to a name, "" for nobody, or null if the dealer gave up. */
function askName(title, present) {
  // A loyalty card's reader types its number and Enter.
  const input = el("input.digits.name", { maxlength: 64, autofocus: true, autocomplete: "off", "aria-label": t("player_name") });
  const others = [...new Set(table.view.seats.map((seat) => seat.name))].filter((name) => name !== present && name !== "?");
  return sheet(title, (done) => [
    el("p.note", {}, present ? t("seated_now", { name: present }) : t("player_name")),
    others.length > 0 && el(".row", {}, others.map((name) => button(name, null, () => done(name), { kind: "name" }))),
    input,
    keypad(() => input),
    button(t("record"), "Enter", () => done(input.value.trim()), { kind: "primary wide" }),
  ], { kind: "narrow" });
}

export async function seatPlayer() {
  const { boxes, bettors_per_box } = table.info.rules;
  const box = await choose(t("which_box"), upTo(boxes).map((value) => ({ label: t("box", { box: value }), hint: namesOn(value) || "–", value, kind: "name" })));
  if (!box) return;
  const nameOf = (bettor) => seatedOn(box).find((seat) => seat.bettor === bettor)?.name;
  const option = (value) => ({ label: t("bettor", { bettor: value }), hint: nameOf(value) ?? "–", value, kind: "name" });
  const bettor = bettors_per_box > 1 ? await choose(t("box", { box }), upTo(bettors_per_box).map(option)) : 1;
  const name = bettor && (await askName(t("who_sits", { box }), nameOf(bettor)));
  if (name !== null) send({ do: "player", box, bettor, name });
}
