// Sheets that rise over the console to ask one thing. Each resolves to the answer, or to null if closed.

import { card, cardText } from "../cards.js";
import { el } from "../dom.js";
import { button, listKey } from "./keys.js";
import { cardName, t } from "./texts.js";

/** `draw(done)` gives the content. Removing the dialog with `.close()` answers null. */
export function sheet(title, draw, { kind = "", canClose = true } = {}) {
  return new Promise((resolve) => {
    const dialog = el("dialog.sheet", { class: kind, "aria-label": title, tabindex: -1, closedby: canClose ? null : "none" });
    const done = (answer) => {
      dialog.remove();
      resolve(answer);
    };
    dialog.addEventListener("close", () => done(null));
    dialog.append(
      el("header", {}, el("h2", {}, title), canClose && button(t("close"), "*", () => done(null), { kind: "quiet" })),
      el(".content", {}, draw(done)));
    document.body.append(dialog);
    dialog.showModal();
    (dialog.querySelector("[autofocus]") ?? dialog).focus();
  });
}

export function closeSheets() {
  for (const dialog of document.querySelectorAll("dialog[open]")) dialog.close();
}

/** `options` are {label, value, hint, kind}; those that are false are left out. */
export function choose(title, options, { kind = "", note, picture } = {}) {
  const offered = options.filter(Boolean);
  return sheet(title, (done) => [
    picture,
    note && el("p.note", {}, note),
    el(".options", {}, offered.map(({ label, value, ...rest }, index) => button(label, listKey(index, offered.length), () => done(value), rest))),
  ], { kind });
}

export function confirm(title, note, label) {
  return sheet(title, (done) => [el("p.note", {}, note), button(label, "Enter", () => done(true), { kind: "primary wide" })], { kind: "narrow" });
}

export const confirmBreach = (title, why) =>
  confirm(title, `${why} ${t("breach_note")}`, t("record_it"));

/** On-screen digits that type into `field()`. */
export function keypad(field, extra) {
  const type = (change) => () => {
    field().value = change(field().value).slice(0, field().maxLength);
    field().focus();
  };
  const digit = (text) => button(text, null, type((value) => value + text), { repeats: true });
  const rub = button("⌫", null, type((value) => value.slice(0, -1)), { repeats: true, "aria-label": t("delete") });
  // The field keeps the focus, so that the digits go where the caret is.
  return el(".keypad", { onmousedown: (event) => event.preventDefault() }, [..."123456789"].map(digit), extra ? digit(extra) : el("span"), digit("0"), rub);
}

/** An amount as typed; the table reads it. "" if it was left empty. */
export function askAmount(title, note) {
  const input = el("input.digits", { inputmode: "none", maxlength: 15, autofocus: true, autocomplete: "off", "aria-label": t("amount") });
  return sheet(title, (done) => [
    note && el("p.note", {}, note),
    input,
    keypad(() => input, "."),
    button(t("record"), "Enter", () => done(input.value.trim()), { kind: "primary wide" }),
  ], { kind: "narrow" });
}

export async function askFace(title) {
  const rank = await choose(title, [..."A23456789TJQK"].map((value) => ({ label: value.replace("T", "10"), value })), { kind: "ranks" });
  if (!rank) return null;
  const suited = (suit) => ({ label: card(rank + suit, cardName), value: rank + suit, "aria-label": cardText(rank + suit) });
  return choose(title, [..."SHDC"].map(suited), { kind: "faces" });
}
