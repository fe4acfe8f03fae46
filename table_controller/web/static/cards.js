// Playing cards. Their size is the CSS variable --card-width.

import { faceArt } from "./card-art.js";
import { el } from "./dom.js";

const SYMBOLS = { C: "♣", D: "♦", H: "♥", S: "♠" };
const SUIT_NAMES = { C: "clubs", D: "diamonds", H: "hearts", S: "spades" };
const RANK_NAMES = { A: "ace", T: "10", J: "jack", Q: "queen", K: "king" };

export const isFace = (face) => /^[A2-9TJQK][CDHS]$/.test(face ?? "");

/** "TD" as people write it: "10♦". */
export const cardText = (face) => (isFace(face) ? face[0].replace("T", "10") + SYMBOLS[face[1]] : "?");

function englishName(face) {
  if (face === null) return "face-down card";
  return isFace(face) ? `${RANK_NAMES[face[0]] ?? face[0]} of ${SUIT_NAMES[face[1]]}` : "unread card";
}

/** One card, such as "TD". Anything that is not a face is drawn as a card's back. */
export function card(face, name = englishName) {
  const label = { role: "img", "aria-label": name(face) };
  if (!isFace(face)) return el("span.card.back", label);
  const [rank, suit] = face;
  const index = rank.replace("T", "10");
  return el("span.card", { ...label, "data-card": face, "data-index": index },
    faceArt(rank, suit), el("span.index", {}, index, el("span.symbol", {}, SYMBOLS[suit])));
}

/** Overlapping cards with every index showing. */
export function fan(faces, name = englishName) {
  return el("span.fan", { vars: { cards: faces.length } }, faces.map((face) => card(face, name)));
}

/** Draw every <span data-cards="8S TD"> that a template left under `root`. */
export function drawCards(root = document) {
  for (const place of root.querySelectorAll("[data-cards]")) {
    place.replaceChildren(fan(place.dataset.cards.split(" ").filter(Boolean)));
  }
}
