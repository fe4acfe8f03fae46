// The console's words, from the house's catalogue.

import { language } from "../language.js";

let say = language({}, "en", null);

/** Resolves to whether the table answered. */
export async function loadTexts() {
  try {
    const { texts, locale } = await (await fetch("/console/texts")).json();
    say = language(texts, locale, null);
    return true;
  } catch {
    return false;
  }
}

export const t = (key, values) => say.text(key, values);
export const hasText = (key) => say.text(key) !== key;
export const cardName = (face) => say.cardName(face);
