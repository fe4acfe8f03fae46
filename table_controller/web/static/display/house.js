// What the house prints on its table: limits, side bets, rules and the last results.

import { el, svg } from "../dom.js";

const LINES_IN_A_ROW = 4;

export function drawLimits({ limits }, say) {
  const bound = (key) => limits?.[key] && el("p.limit", {}, el("span", {}, say.text(key)), " ", el("bdi", {}, say.amount(limits[key])));
  return el(".content", {},
    (limits?.minimum || limits?.maximum) && el(".plaque", { role: "group", "aria-label": say.text("limits") }, bound("minimum"), bound("maximum")));
}

export function drawSideBet({ title, minimum, maximum, pays }, say) {
  const range = [minimum, maximum].map((amount) => (amount ? say.amount(amount) : ""));
  const drawLine = ({ line, odds }) => el("p", {}, el("span", {}, say.title(line)), " ", el("b", {}, say.odds(odds)));
  return el(".content", { vars: { columns: Math.ceil(pays.length / Math.ceil(pays.length / LINES_IN_A_ROW)) } },
    el("h2", {}, say.title(title), " ", range.some(Boolean) && el("bdi", {}, range.join(" – "))),
    pays.map(drawLine));
}

export function drawRules(rules, say) {
  const mayDouble = rules.double_on !== "none";
  const lines = [
    say.text("decks", { number: rules.decks }),
    rules.hole_card && rules.hole_card !== "none" && say.text(`hole_${rules.hole_card}`),
    mayDouble && say.text(`double_${rules.double_on}`),
    mayDouble && rules.double_with_ace === false && say.text("no_double_with_ace"),
    mayDouble && rules.double_for_less && say.text("double_for_less"),
    rules.max_hands > 1 && say.text("split_up_to", { number: rules.max_hands }),
    rules.surrender && say.text(rules.surrender_when === "late" ? "late_surrender" : "surrender_offered"),
    rules.even_money && say.text("even_money_offered"),
    rules.must_draw_to_12 && say.text("must_draw_to_12"),
    rules.charlie_cards > 0 && say.text("charlie_wins", { number: rules.charlie_cards }),
    rules.dealer_blackjack_takes !== "all" && rules.hole_card !== "peek" && say.text(`takes_${rules.dealer_blackjack_takes}`),
    rules.play_order === "as_decided" && say.text("as_decided"),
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
