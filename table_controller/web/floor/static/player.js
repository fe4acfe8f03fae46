// Steps through a round card by card, with the pictures kept in time with the steps.

import { drawCards, fan } from "/static/cards.js";
import { el, fill } from "/static/dom.js";

const CHECK_MS = 2000;
// A step is shown with the first picture taken this long after it, when the dealer's hand has left.
const SETTLE_S = 0.2;
const byId = (id) => document.getElementById(id);
// The table may place a card some time after the camera saw it land.
const momentOf = (step) => step?.rested_s ?? step?.at_s ?? 0;
const pictureUrl = (picture) => `/surveillance/pictures/${picture.id}`;

function hand(name, { cards, total, outcome, card_numbers }, marks) {
  const faces = fan(cards);
  card_numbers.forEach((number, index) => marks[number] && faces.children[index].classList.add(marks[number]));
  return el("figure", {}, faces, el("figcaption", {}, name, el("strong", {}, cards.length ? String(total ?? "?") : ""), outcome && ` ${outcome}`));
}

/** The dealer's hand as it lies, with the back of a hole card that has not been turned. */
function dealersHand({ dealer, dealer_hand: { hole, card_numbers } }) {
  if (!hole || hole.turned) return { ...dealer, card_numbers };
  const at = hole.position - 1;
  return { ...dealer, cards: dealer.cards.toSpliced(at, 0, "??"), card_numbers: card_numbers.toSpliced(at, 0, hole.card_number) };
}

function drawFelt(felt, marks) {
  if (!felt) return fill(byId("felt"));
  const name = ({ box, hand, from_split }) => `Box ${box}${from_split ? `.${hand}` : ""}`;
  const dealer = dealersHand(felt);
  const aside = felt.aside.map((card) => hand("Set aside", { cards: [card.face], total: "", card_numbers: [card.number] }, marks));
  fill(byId("felt"),
    el("div.hands", {}, dealer.cards.length > 0 && hand("Dealer", dealer, marks), aside),
    el("div.hands.boxes", {}, felt.hands.filter((each) => each.cards.length).map((each) => hand(name(each), each, marks))));
}

function play(player) {
  const { steps, pictures, start, card_number: inQuestion } = JSON.parse(player.dataset.round);
  const rows = [...player.querySelectorAll(".steps tbody tr")];
  const frames = pictures.filter((picture) => picture.kind === "frame");
  const scrub = byId("scrub");
  let position;

  function showFrame(index) {
    const frame = frames[index];
    scrub.value = index;
    byId("frame").src = pictureUrl(frame);
    byId("frame-time").value = frame.time;
    player.querySelector("polygon").setAttribute("points", frame.outline?.join(" ") ?? "");
  }

  function showStep(index) {
    position = Math.max(0, Math.min(steps.length - 1, index));
    const step = steps[position];
    if (!step) return;
    drawFelt(steps.slice(0, position + 1).findLast((each) => each.felt)?.felt, { [step.card_number]: "latest", [inQuestion]: "in-question" });
    rows.forEach((row, at) => (at === position ? row.setAttribute("aria-current", "step") : row.removeAttribute("aria-current")));
    const list = player.querySelector(".scroll");
    list.scrollTop = rows[position].offsetTop - (list.clientHeight - rows[position].clientHeight) / 2;
    byId("place").textContent = `Step ${position + 1} of ${steps.length}`;
    const crops = pictures.filter((picture) => picture.kind === "crop" && picture.track === step.track).slice(0, 4);
    fill(byId("crops"), crops.map((crop) =>
      el("a", { href: pictureUrl(crop), target: "_blank" }, el("img", { src: pictureUrl(crop), alt: `The card, close up, at ${crop.time}` }))));
  }

  function goTo(index) {
    showStep(index);
    if (!frames.length) return;
    const after = frames.findIndex((frame) => frame.at_s >= momentOf(steps[position]) + SETTLE_S);
    showFrame(after < 0 ? frames.length - 1 : after);
  }

  function move(index) {
    goTo(index);
    history.replaceState({ position }, "");
  }

  if (scrub) scrub.max = frames.length - 1;
  scrub?.addEventListener("input", () => {
    showFrame(scrub.valueAsNumber);
    showStep(steps.findLastIndex((step) => momentOf(step) <= frames[scrub.valueAsNumber].at_s));
    history.replaceState({ position }, "");
  });
  rows.forEach((row, index) => row.addEventListener("click", () => move(index)));
  byId("back").addEventListener("click", () => move(position - 1));
  byId("next").addEventListener("click", () => move(position + 1));
  byId("to-flag").addEventListener("click", () => move(start));
  addEventListener("keydown", (event) => {
    const stride = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (stride && !event.altKey && !event.target.matches("input, textarea, select")) move(position + stride);
  });
  goTo(history.state?.position ?? start);
}

// Pictures and a ruling come after the flag. An untouched page shows them; a page in use only says so.
function watch(player) {
  let inUse = Boolean(document.querySelector("textarea")?.value || document.querySelector("[role=alert]"));
  for (const gesture of ["pointerdown", "keydown", "input"]) addEventListener(gesture, () => (inUse = true));
  const timer = setInterval(async () => {
    const response = await fetch(player.dataset.stampPath).catch(() => null);
    if (!response?.ok || response.redirected || (await response.text()) === player.dataset.stamp) return;
    clearInterval(timer);
    if (inUse) byId("news").hidden = false;
    else location.reload();
  }, CHECK_MS);
}

drawCards();
if (byId("player")) {
  play(byId("player"));
  watch(byId("player"));
}
