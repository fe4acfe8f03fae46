// The pictures on the cards, as SVG in a 100 by 140 frame whose origin is the card's centre.

import { svg } from "./dom.js";

const SUITS = {
  S: "M0-50C10-30 44-12 44 12C44 34 16 40 4 22C5 36 9 44 17 50H-17C-9 44-5 36-4 22C-16 40-44 34-44 12C-44-12-10-30 0-50Z",
  H: "M0 50C-8 30-46 4-46-22C-46-52-8-56 0-26C8-56 46-52 46-22C46 4 8 30 0 50Z",
  D: "M0-52Q17-23 40 0Q17 23 0 52Q-17 23-40 0Q-17-23 0-52Z",
  C: "M-12-8A23 23 0 1 1 12-8A23 23 0 1 1 4 20C5 36 9 44 17 50H-17C-9 44-5 36-4 20A23 23 0 1 1-12-8Z",
};

// Each pip as [column, row], both from -1 to 1.
const pair = (row) => [[-1, row], [1, row]];
const CORNERS = [...pair(-1), ...pair(1)];
const FOUR_ROWS = [...CORNERS, ...pair(-1 / 3), ...pair(1 / 3)];
const PIPS = {
  2: [[0, -0.8], [0, 0.8]],
  3: [[0, -1], [0, 0], [0, 1]],
  4: CORNERS,
  5: [...CORNERS, [0, 0]],
  6: [...CORNERS, ...pair(0)],
  7: [...CORNERS, ...pair(0), [0, -0.5]],
  8: [...CORNERS, ...pair(0), [0, -0.5], [0, 0.5]],
  9: [...FOUR_ROWS, [0, 0]],
  T: [...FOUR_ROWS, [0, -2 / 3], [0, 2 / 3]],
};

const GOLD = "#d5a738";
const NAVY = "#25406f";
const RED = "#b9252b";
const SKIN = "#f8e2c4";
const INK = "#2a2320";

// Half a court figure, as [path, fill]; the other half is the same, turned round.
const ROBE = "M-19 0V-8Q-17-16-6-18H6Q17-16 19-8V0Z";
const STOLE = ["M-9-17L0-5L9-17L13-15L3 0H-3L-13-15Z", GOLD];
const FACE = ["M-6.5-33H6.5V-25Q6-18 0-16.5Q-6-18-6.5-25Z", SKIN];
const FEATURES = ["M-4.5-28.5H-1.8M1.8-28.5H4.5M0-28V-24.5H1.2M-1.8-21.8H1.8", "none"];
const COURTS = {
  K: [
    ["M-8-34Q-13-22-10-17H10Q13-22 8-34Z", "#ddd8cc"], STOLE, FACE,
    ["M-6.5-25Q-3-22 0-23.5Q3-22 6.5-25Q7-14 0-10Q-7-14-6.5-25Z", "#ddd8cc"], FEATURES,
    ["M-8-32.5L-11-44L-5-38.5L0-46L5-38.5L11-44L8-32.5Z", GOLD],
  ],
  Q: [
    ["M-7-35Q-13-28-11-21Q-15-15-9-12H9Q15-15 11-21Q13-28 7-35Z", "#8a4a22"],
    ["M-6-18L0-6L6-18Z", SKIN], STOLE, FACE, FEATURES,
    ["M-7.5-32.5L-9-40Q-5-37-3.5-41L0-45L3.5-41Q5-37 9-40L7.5-32.5Q0-35-7.5-32.5Z", GOLD],
  ],
  J: [
    ["M-8-34Q-12-24-9-20H9Q12-24 8-34Z", GOLD], STOLE, ["M-8-18L0-11L8-18Z", "#fff"], FACE, FEATURES,
    ["M2-38Q6-47 15-45Q12-38 2-36Z", "#fff"],
    ["M-8-32Q-14-37-6-40Q6-42 10-36L8-32Z", RED],
  ],
};

function pip(suit, x, y, size) {
  const turn = y > 0 ? 180 : 0;
  return svg("path", { d: SUITS[suit], transform: `translate(${x} ${y}) rotate(${turn}) scale(${size / 100})` });
}

function court(rank, suit) {
  const parts = [[ROBE, "HD".includes(suit) ? RED : NAVY], ...COURTS[rank]];
  const half = (turn) =>
    svg("g", { transform: `rotate(${turn}) scale(1 1.12)`, stroke: INK, "stroke-width": 0.6, "stroke-linejoin": "round" },
      ...parts.map(([d, fill]) => svg("path", { d, fill })));
  const frame = svg("rect", { x: -19, y: -55, width: 38, height: 110, rx: 2, fill: "#f6ebcb", stroke: GOLD });
  return [frame, half(0), half(180)];
}

function middle(rank, suit) {
  if (rank === "A") return [pip(suit, 0, 0, 40)];
  if (rank in COURTS) return court(rank, suit);
  const few = PIPS[rank].length < 4;
  return PIPS[rank].map(([column, row]) => pip(suit, column * 10, row * (few ? 36 : 44), few ? 26 : 16));
}

/** Everything on a card's face but the ranks in its corners, which are text. */
export function faceArt(rank, suit) {
  return svg("svg", { viewBox: "-50 -70 100 140", "aria-hidden": "true", fill: "currentColor" },
    pip(suit, -34, -18, 24), pip(suit, 34, 18, 24), ...middle(rank, suit));
}
