// The alarm for chips or cards that are about to move too soon. It must reach a dealer who is looking at the felt.

import { el, redraw } from "../dom.js";
import { sound, URGENT_TONES_HZ } from "./sound.js";
import { t } from "./texts.js";

const REPEAT_MS = 1500;
// If the camera is mistaken, the alarm may stand until the next card. So it soon falls silent, and uncovers the felt.
const MOST_SOUNDS = 4;

let timers = [];

/** It lies over the felt and any open sheet, and lets taps through, so it moves no button and blocks none. */
export function drawUrgent(place, message) {
  if (!redraw(place, message, () => message && el(".content", {}, el("strong", {}, t("urgent")), el("p", {}, message)))) return;
  place.togglePopover(Boolean(message));
  place.classList.remove("lasting");
  timers.forEach(clearTimeout);
  timers = Array.from({ length: message ? MOST_SOUNDS : 0 }, (_, index) => setTimeout(sound, index * REPEAT_MS, URGENT_TONES_HZ));
  timers.push(setTimeout(() => place.classList.add("lasting"), MOST_SOUNDS * REPEAT_MS));
}
