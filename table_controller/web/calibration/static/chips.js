// The page on which a technician shows the side cameras a stack of each of the house's chips.
import { el, redraw } from "/static/dom.js";
import { drawSide, stackWords } from "./side-drawing.js";
import { $, ask, fetchPicture, PICTURE_EVERY_MS, post, repeat, REPORT_EVERY_MS, say, showHealth, showPlay, stopPlay } from "./talk.js";

const views = [...document.querySelectorAll("[data-camera]")];
const houseAmounts = JSON.parse(document.querySelector("main").dataset.amounts);
const reports = new Map();
let isBusy = false;

async function change(action, amount) {
  isBusy = true;
  show();
  await post(`chips/${action}`, { amount }).then(
    (answer) => say(answer.message, "good"),
    (error) => say(error.message, "bad"));
  isBusy = false;
  await fetchReports();
}

function amountRow(amount) {
  const lacking = [...reports].filter(([, report]) => !report.enrolled.includes(amount)).map(([name]) => name);
  const isKnown = lacking.length < reports.size;
  const state = !isKnown ? el("span.muted", {}, "Not yet") : lacking.length ? el("span.warn", {}, `Not on ${lacking}`) : el("span.good", {}, "✓ Known");
  const forget = () => confirm(`Forget every design of the ${amount} chip?`) && change("forget", amount);
  return el("tr", { "data-amount": amount },
    el("th", { scope: "row" }, amount),
    el("td", {}, state),
    el("td", {}, el(".row", {},
      el(lacking.length ? "button.primary" : "button", { disabled: isBusy, onclick: () => change("enrol", amount) }, isKnown ? "Add" : "Enrol"),
      isKnown && el("button.quiet", { disabled: isBusy, onclick: forget }, "Forget"))));
}

function show() {
  const enrolled = [...reports].map(([name, report]) => [name, report.enrolled]);
  const amounts = [...new Set([...houseAmounts, ...enrolled.flatMap(([, each]) => each)])].sort((a, b) => a - b);
  redraw($("amounts"), [enrolled, isBusy], () => amounts.map(amountRow));
  const read = [...reports].flatMap(([name, { stacks }]) => stacks.map((stack) => [`Box ${stack.box}, ${name}`, stackWords(stack), stack.is_sure]));
  redraw($("read"), read, () => [
    read.map(([where, words, isSure]) => el("tr", {}, el("th", { scope: "row" }, where), el(isSure ? "td.good" : "td.warn", {}, words))),
    !read.length && el("tr", {}, el("td.muted", {}, "No stack is in view.")),
  ]);
}

async function fetchReports() {
  for (const view of views) {
    const name = view.dataset.camera;
    let fault;
    const report = await ask(`side/${name}/report`).catch((error) => void (fault = error.message));
    showHealth(view.querySelector(".badge"), view.querySelector(".banner"), report?.health, fault);
    if (!report) continue;
    reports.set(name, report);
    showPlay(report.is_stopped);
    drawSide(view.querySelector("svg"), report);
  }
  show();
}

$("other").onsubmit = (event) => {
  event.preventDefault();
  change("enrol", event.target.elements.amount.value);
};

show();
await stopPlay();
for (const view of views) repeat(2 * PICTURE_EVERY_MS, () => fetchPicture(view.querySelector("img"), `side/${view.dataset.camera}/picture.jpg`));
repeat(REPORT_EVERY_MS, fetchReports);
