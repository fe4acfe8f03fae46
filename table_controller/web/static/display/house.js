// What the house prints on its table: limits, rules and the last results.

import { el, svg } from "../dom.js";

export function drawLimits({ limits, pairs_limits, rules }, say) {
  const bound = (key) => limits?.[key] && el("p.limit", {}, el("span", {}, say.text(key)), " ", el("bdi", {}, say.amount(limits[key])));
  const range = [pairs_limits?.minimum, pairs_limits?.maximum].map((amount) => (amount ? say.amount(amount) : ""));
  const pays = (kind) => el("p", {}, el("span", {}, say.text(`pairs_${kind}`)), " ", el("b", {}, say.odds(rules[`pairs_${kind}_pays`])));
  return el(".content", {},
    (limits?.minimum || limits?.maximum) && el(".plaque", { role: "group", "aria-label": say.text("limits") }, bound("minimum"), bound("maximum")),
    rules.pairs && el(".pairs", {},
      el("h2", {}, say.text("pairs"), " ", range.some(Boolean) && el("bdi", {}, range.join(" – "))),
      ["mixed", "coloured", "suited"].map(pays)));
}

export function drawRules(rules, say) {
  const lines = [
    say.text("decks", { number: rules.decks }),
    rules.double_on !== "none" && say.text(`double_${rules.double_on}`),
    rules.max_hands > 1 && say.text("split_up_to", { number: rules.max_hands }),
    rules.surrender && say.text("surrender_offered"),
  ];
  return lines.filter(Boolean).map((line) => el("span", {}, el("bdi", {}, line)));
}

const arc = (id, y, half, sag) => svg("path", { id, d: `M${-half} ${y - sag}Q0 ${y + sag} ${half} ${y - sag}` });

/** The lettering that curves across the felt. */
export function drawPrint(rules, say) {
  const second = [
    say.text(rules.dealer_hits_soft_17 ? "dealer_hits" : "dealer_stands"),
    rules.insurance && say.text("insurance_pays", { odds: say.odds(rules.insurance_pays) }),
  ];
  const line = (id, size, text) =>
    svg("text", { class: id, "font-size": Math.min(size, 1300 / text.length) }, svg("textPath", { href: `#${id}`, startOffset: "50%" }, text));
  return svg("svg", { viewBox: "-520 0 1040 130" },
    svg("defs", {}, arc("major", 62, 520, 52), arc("minor", 106, 520, 52)),
    svg("g", { class: "band" }, arc("inner", 80, 470, 42.5), arc("outer", 119, 478, 44)),
    line("major", 38, say.text("blackjack_pays", { odds: say.odds(rules.blackjack_pays) })),
    line("minor", 21, second.filter(Boolean).join("  ·  ")));
}

/** The dealer's last totals, newest first. */
export function drawRecent(recent, say) {
  if (!recent.length) return null;
  function token({ round, status, dealer_total, dealer_blackjack }) {
    const kind = status === "void" ? "void" : dealer_blackjack ? "blackjack" : dealer_total > 21 && "bust";
    return el("li", { class: kind || "", title: say.text("round", { number: round }) },
      el("b", {}, status === "void" || !dealer_total ? "–" : say.number(dealer_total)), " ", kind && el("span", {}, say.text(kind)));
  }
  return [el("h2", {}, `${say.text("last_results")} · ${say.text("dealer")}`), el("ol", {}, recent.slice(-7).reverse().map(token))];
}
