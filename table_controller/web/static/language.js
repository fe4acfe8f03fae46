// The house's words, numbers and currency.

import { isFace } from "./cards.js";
import { formats, knownLocale, ratio, sign } from "./money.js";

const RIGHT_TO_LEFT_SCRIPTS = ["Arab", "Hebr", "Thaa", "Syrc", "Nkoo", "Adlm", "Rohg"];

export function language(texts, localeName, currency, english = {}) {
  const locale = knownLocale(localeName);
  const format = formats(localeName, currency);

  function text(key, values = {}) {
    const show = (value) => (typeof value === "string" ? value : format.number(value));
    return (texts[key] ?? key).replace(/\{(\w+)\}/g, (whole, name) => (name in values ? show(values[name]) : whole));
  }

  /** A name from the house rules, such as a side bet's. It is translated if the catalogue has the same words. */
  const title = (words) => texts[Object.keys(english).find((key) => english[key] === words)] ?? words;

  function odds(decimal) {
    const [win, stake] = ratio(decimal);
    return text("ratio", { win, stake });
  }

  /** A result whose stake is not known. */
  function resultAtOdds(decimal, isDoubled) {
    if (sign(decimal) === 0) return text("push");
    const inStakes = isDoubled && { 1: "wins_two_stakes", "-1": "loses_two_stakes", "-0.5": "loses_one_stake" }[Number(decimal)];
    if (inStakes) return text(inStakes);
    if (sign(decimal) > 0) return text("wins_at", { odds: odds(decimal) });
    const key = { "1,1": "loses", "1,2": "loses_half" }[ratio(decimal)] ?? "loses_share";
    return text(key, { odds: odds(decimal) });
  }

  function cardName(face) {
    if (!isFace(face)) return text(face === null ? "face_down_card" : "unread_card");
    const rank = texts[`rank_${face[0]}`] ?? Number(face[0].replace("T", "10"));
    return text("card", { rank, suit: text(`suit_${face[1]}`) });
  }

  const direction = RIGHT_TO_LEFT_SCRIPTS.includes(locale.maximize().script) ? "rtl" : "ltr";
  return { ...format, tag: locale.baseName, direction, text, title, odds, resultAtOdds, cardName };
}
