// One table's tile.

import { el } from "/static/dom.js";
import { formats } from "/static/money.js";
import { totalText } from "/static/round.js";

const ATTENTION = { held: "Held", silent: "Silent", called: "Supervisor called" };
const MODES = { closed: "Closed", inspecting: "Inspecting cards", shuffling: "Shuffling", paused: "Paused" };
const OUTCOMES = { blackjack: "▲", win: "▲", push: "=", lose: "▼", bust: "▼", surrender: "½" };
const DEVICES = { shoe: "Shoe", camera: "Camera", journal: "Journal" };
const MOST_REASONS = 3;
const madeFormats = new Map();

export const tableName = (tile) => tile.table?.name || tile.id;
export const faults = (tile) => Object.entries(tile.devices).filter(([, health]) => health && !health.ok && health.state !== "none");

function formatsOf(table) {
  const key = `${table?.locale} ${table?.currency}`;
  if (!madeFormats.has(key)) madeFormats.set(key, formats(table?.locale, table?.currency));
  return madeFormats.get(key);
}

const total = (hand) => (hand.blackjack ? "BJ" : totalText(hand, true));

function box(number, boxes, round) {
  const hands = round.hands.filter((hand) => hand.box === number);
  // The boxes lie on the table's curve, box 1 at the dealer's left hand.
  const across = boxes > 1 ? (2 * (number - 1)) / (boxes - 1) - 1 : 0;
  return el("span.box", { vars: { rise: across * across }, class: round.turn?.box === number && "turn" },
    hands.length ? hands.map((hand) => el("span.hand", { class: hand.outcome ?? (hand.soft && !hand.blackjack && "soft"), title: `Box ${number} ${hand.outcome ?? ""}` },
      total(hand), hand.outcome && el("i", {}, OUTCOMES[hand.outcome]))) : el("span.hand.empty", {}, String(number)));
}

function felt(tile) {
  const { round } = tile;
  if (!round || MODES[round.mode]) return el("div.felt", {}, el("p.mode", {}, round ? MODES[round.mode] : "No round yet"));
  const boxes = Math.min(12, Math.max(tile.boxes ?? 7, ...round.hands.map((hand) => hand.box)));
  return el("div.felt", {},
    el("span.dealer", { title: "The dealer's total" }, round.dealer.cards.length ? total(round.dealer) : "–",
      round.dealer.hole?.turned === false && el("i.hole", { role: "img", "aria-label": "and a card face down" })),
    el("div.boxes", { vars: { hands: round.hands.length || 1 } }, Array.from({ length: boxes }, (_, index) => box(boxes - index, boxes, round))));
}

function device([name, health]) {
  if (!health || health.state === "none" || (name === "journal" && health.ok)) return null;
  const fault = !health.ok && ` ${health.state.replaceAll("_", " ")}`;
  return el("span.device", { class: health.ok ? "good" : "fault", title: health.message }, `${health.ok ? "●" : "✕"} ${DEVICES[name]}`, fault);
}

function reasons(tile) {
  if (tile.attention === "silent") return ["No heartbeat. The totals are out of date."];
  if (tile.attention !== "held") return [];
  const { held } = tile.round;
  const messagesOf = (round) => tile.errors.filter((error) => error.round === round).map((error) => error.message);
  const lines = held.slice(0, MOST_REASONS).map((round) => {
    const [first = "a ruling is awaited.", ...others] = messagesOf(round);
    return `Round ${round}: ${first}${others.length ? ` And ${others.length} more.` : ""}`;
  });
  const rest = held.slice(MOST_REASONS);
  return rest.length ? [...lines, `Also held: ${rest.slice(0, 6).join(", ")}${rest.length > 6 ? "…" : ""}`] : lines;
}

export function tileContent(tile) {
  const { table } = tile;
  const [low, high] = [table?.limits.minimum, table?.limits.maximum].map((amount) => amount && formatsOf(table).amount(amount));
  const limits = low && high ? `${low} – ${high}` : (low && `from ${low}`) || (high && `to ${high}`);
  return [
    tile.attention && el("p.attention", {}, el("span", {}, ATTENTION[tile.attention]), el("time")),
    el("header", {},
      el("strong.name", {}, tableName(tile)),
      tile.attention && table?.pit && el("span.muted", {}, table.pit),
      table?.shadow && el("span.muted", {}, "On trial"),
      faults(tile).length > 0 && el("span.fault-mark", { title: "A device has a fault" }, "✕"),
      el("span.limits", {}, limits)),
    felt(tile),
    reasons(tile).map((text) => el("p.reason", {}, text)),
    el("footer", {},
      el("span.dealer-name", {}, tile.dealer ?? el("span.muted", {}, "No dealer signed in")),
      el("span.takings", { class: tile.win?.startsWith("-") ? "bad" : "good", title: "The house's win this shift, where stakes are known" },
        tile.win !== null && formatsOf(table).net(tile.win)),
      el("span.devices", {}, tile.attention !== "silent" && Object.entries(tile.devices).map(device)),
      el("span.pace", {}, tile.rounds_an_hour !== null && `${tile.rounds_an_hour} rounds/h`)),
  ];
}
