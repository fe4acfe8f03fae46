// What every signed-in page does: it leaves when the sign-in ends, keeps what is being typed, and posts once.

const CHECK_MS = 2000;
const SECOND_CLICK_MS = 3000;
const account = document.querySelector(".who").textContent;

setInterval(async () => {
  const response = await fetch("/session").catch(() => null);
  if (response?.status !== 401) return;
  // Emptied first, in case the floor is too slow to send the next page.
  document.body.replaceChildren();
  location.replace(`/sign-in?${new URLSearchParams({ to: location.pathname + location.search, why: "ended" })}`);
}, CHECK_MS);

// A draft outlasts a reload and a new sign-in. The floor adds `saved` to the address once it has the text.
const address = new URL(location.href);
for (const field of document.querySelectorAll("textarea")) {
  const key = `draft ${account} ${location.pathname} ${field.name}`;
  if (address.searchParams.has("saved")) sessionStorage.removeItem(key);
  field.value ||= sessionStorage.getItem(key) ?? "";
  field.addEventListener("input", () => sessionStorage.setItem(key, field.value));
}
if (address.searchParams.has("saved")) {
  address.searchParams.delete("saved");
  history.replaceState(history.state, "", address);
}

const postedMs = new WeakMap();
addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  if (performance.now() - (postedMs.get(event.target) ?? -Infinity) < SECOND_CLICK_MS) event.preventDefault();
  else if (event.submitter?.dataset.sure && !confirm(event.submitter.dataset.sure)) event.preventDefault();
  else postedMs.set(event.target, performance.now());
});

// A part marked `data-live` follows its page, without disturbing the forms beside it.
async function follow(part) {
  const startedMs = performance.now();
  const response = await fetch(part.dataset.live).catch(() => null);
  const page = response?.ok && new DOMParser().parseFromString(await response.text(), "text/html");
  const next = page && page.getElementById(part.id);
  if (next && next.innerHTML !== part.innerHTML) part.replaceChildren(...next.childNodes);
  // A large page is asked for less often.
  setTimeout(follow, Math.max(CHECK_MS, 20 * (performance.now() - startedMs)), part);
}
for (const part of document.querySelectorAll("[data-live]")) setTimeout(follow, CHECK_MS, part);
