import "./camera.js";
import { el } from "/static/dom.js";
import { openFeed } from "/static/feed.js";

const buttons = new Map([...document.querySelectorAll("[data-mistake]")].map((button) => [button.dataset.mistake, button]));
const step = document.getElementById("step");

for (const [code, button] of buttons) {
  button.addEventListener("click", () => fetch(`/demo/mistakes/${code}`, { method: "POST" }));
}

function showPlan({ wished, playing }) {
  for (const [code, button] of buttons) {
    button.setAttribute("aria-pressed", code === wished);
    button.classList.toggle("playing", code === playing);
  }
  const title = (code) => buttons.get(code).textContent.toLowerCase();
  const plans = [playing && `This round: ${title(playing)}.`, wished && `Next round: ${title(wished)}.`];
  document.getElementById("plan").textContent = plans.filter(Boolean).join(" ") || "It happens in the next round.";
}

function showTable({ round, step: text, held, mispays }) {
  step.textContent = `Round ${round} · ${text}`;
  const banners = held.map(({ round, error }) =>
    el(
      "p.banner.bad",
      {},
      el("strong", {}, `Round ${round} is held. `),
      `${error}. `,
      el("a", { href: "/console", target: "_blank" }, "Rule on it"),
      ", or the supervisor will in a minute.",
    ),
  );
  banners.push(...mispays.map((message) => el("p.banner.bad", {}, el("strong", {}, "The console says: "), `${message}.`)));
  const shown = document.getElementById("held");
  if (shown.textContent !== banners.map((banner) => banner.textContent).join("")) shown.replaceChildren(...banners);
}

openFeed("/demo/feed", {
  onPart: (name, data) => (name === "plan" ? showPlan(data) : showTable(data)),
  onLive(isLive) {
    for (const button of buttons.values()) button.disabled = !isLive;
    if (!isLive) step.textContent = "The demo is not running";
  },
});
