// Buttons that a numeric keypad can press, and that a double tap presses once.

import { el } from "../dom.js";

// The table answers faster than a finger bounces: a second tap on "Stand" would stand the next box.
const DOUBLE_TAP_MS = 400;
const SAME_PLACE_PX = 40;
const SEQUENCE_MS = 2000;
const KEY_NAMES = { Enter: "↵", Backspace: "⌫", Escape: "Esc" };
// Keypads of many countries have a comma for their decimal mark.
const SAME_AS = { ",": ".", Decimal: "." };

let last = { at: -Infinity };
let pressedKey = null;
let typed = { keys: "", at: 0 };

function isBounce(event, repeats) {
  const now = { at: performance.now(), key: pressedKey, x: event.clientX, y: event.clientY, repeats };
  const samePlace = pressedKey || last.key ? pressedKey === last.key : Math.hypot(now.x - last.x, now.y - last.y) < SAME_PLACE_PX;
  if (samePlace && now.at - last.at < DOUBLE_TAP_MS && !(repeats && last.repeats)) return true;
  last = now;
  return false;
}

/**
 * `key` is one key or a run of them, as "/1". `repeats` marks a button that people tap twice on purpose.
 * `kind` holds its classes, `hint` a second line, and `attributes` anything else.
 */
export function button(label, key, action, { kind = "", hint, repeats = false, ...attributes } = {}) {
  const onclick = (event) => isBounce(event, repeats) || action();
  return el("button", { type: "button", class: kind, "data-key": key, onclick, ...attributes },
    el("span.words", {}, label, hint && " ", hint && el("small", {}, hint)),
    key && el("kbd", { "aria-hidden": "true" }, KEY_NAMES[key] ?? key));
}

/** Keys for the buttons of a list: 1, 2, 3, or 01, 02, 03 in a long one. */
export const listKey = (index, count, prefix = "") => prefix + String(index + 1).padStart(String(count).length, "0");

function press(target, key) {
  pressedKey = key;
  target.click();
  pressedKey = null;
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.altKey || event.metaKey || event.key === "Shift") return;
  const scope = [...document.querySelectorAll("dialog[open]")].at(-1) ?? document;
  const isTyping = event.target.matches("input") && event.key !== "Enter" && !(event.key === "*" && event.target.matches(".digits"));
  if (isTyping) return;
  const begun = performance.now() - typed.at < SEQUENCE_MS ? typed.keys : "";
  const keys = begun + (SAME_AS[event.key] ?? event.key);
  const buttons = [...scope.querySelectorAll("button[data-key]")].filter((each) => each.checkVisibility() && !each.closest("[inert]"));
  const exact = buttons.find((each) => each.dataset.key === keys);
  const isPrefix = !exact && buttons.some((each) => !(each.dataset.key in KEY_NAMES) && each.dataset.key.startsWith(keys));
  typed = { keys: isPrefix ? keys : "", at: performance.now() };
  // Enter must never fall through to whichever button was tapped last.
  if (exact || isPrefix || (event.key === "Enter" && buttons.length)) event.preventDefault();
  if (exact && !event.repeat) press(exact, keys);
});
