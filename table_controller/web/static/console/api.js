// Requests to the table, and the queue that delivers commands in order, each once.

import { t } from "./texts.js";

const TIMEOUT_MS = 3000;
const PIN_TIMEOUT_MS = 15000;
// Past this, play has moved on, and a late decision would do more harm than a lost one.
const GIVE_UP_MS = 10000;
const RETRY_MS = 300;
const MAX_WAITING = 20;
const TOAST_MS = 8000;

/** {status, body}; the status is 0 if the table did not answer. */
export async function request(method, path, content, timeoutMs = PIN_TIMEOUT_MS) {
  try {
    const response = await fetch(path, {
      method,
      headers: { "content-type": "application/json" },
      body: content && JSON.stringify(content),
      signal: AbortSignal.timeout(timeoutMs),
    });
    const isJson = response.headers.get("content-type")?.includes("json");
    return { status: response.status, body: isJson ? await response.json() : { detail: await response.text() } };
  } catch {
    return { status: 0, body: { detail: t("no_answer") } };
  }
}

let toastTimer;

export function toast(message) {
  const place = document.getElementById("toast");
  place.textContent = message;
  // Shown afresh, it rises above any sheet that is open.
  place.togglePopover(false);
  place.togglePopover(Boolean(message));
  clearTimeout(toastTimer);
  if (message) toastTimer = setTimeout(() => toast(""), TOAST_MS);
}

// crypto.randomUUID needs HTTPS, which a table's own network may lack.
const newId = () => Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(36)).join("-");

/** A retry repeats the command's id, so the table acts on it once. */
async function deliver(path, command, giveUpAt) {
  while (performance.now() < giveUpAt) {
    const answer = await request("POST", path, command, TIMEOUT_MS);
    if (answer.status !== 0) return answer;
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
  return { status: 0, body: { detail: t("maybe_not_recorded") } };
}

let queue = Promise.resolve();
let waiting = 0;

/** Resolves to whether the table accepted the command. A refusal is shown. */
export function send(command, path = "/console/commands") {
  if (waiting >= MAX_WAITING) {
    toast(t("not_sent"));
    return Promise.resolve(false);
  }
  waiting += 1;
  const giveUpAt = performance.now() + GIVE_UP_MS;
  queue = queue.then(async () => {
    const { status, body } = await deliver(path, { id: newId(), ...command }, giveUpAt);
    waiting -= 1;
    toast(body.ok ? "" : (body.error ?? body.detail));
    if (status === 401) dispatchEvent(new CustomEvent("signedout", { detail: path }));
    return body.ok === true;
  });
  return queue;
}
