// The sheet that asks for a staff id and a PIN.

import { el } from "../dom.js";
import { request } from "./api.js";
import { button, listKey } from "./keys.js";
import { keypad, sheet } from "./sheet.js";
import { t } from "./texts.js";

/** Resolves to the person. `people` are offered by name, to save typing an id. */
export function signIn(title, path, { people = [], canClose = true } = {}) {
  const only = people.length === 1 ? people[0].id : "";
  const id = el("input", { maxlength: 64, autocomplete: "off", autocapitalize: "off", value: only, autofocus: !only });
  // Not a password field: a shared tablet's browser must not offer to remember a supervisor's PIN.
  const pin = el("input.digits.secret", { inputmode: "none", maxlength: 12, autocomplete: "off", autofocus: Boolean(only) });
  const problem = el("p.bad.problem", { role: "alert" });
  let field = only ? pin : id;
  for (const input of [id, pin]) input.addEventListener("focus", () => (field = input));

  function pick(person) {
    id.value = person.id;
    pin.focus();
  }

  async function submit(done) {
    if (!id.value.trim()) return id.focus();
    if (!pin.value) return pin.focus();
    const proof = { id: id.value, pin: pin.value };
    pin.value = problem.textContent = "";
    const { status, body } = await request("POST", path, proof);
    if (status === 200) return done(body);
    problem.textContent = body.detail;
    pin.focus();
  }

  // A name is picked from the keypad by "/" and its number, which no id or PIN contains.
  function onkeyup() {
    const person = people[Number(field.value.match(/\/(\d)$/)?.[1]) - 1];
    if (!person) return;
    field.value = "";
    pick(person);
  }

  return sheet(title, (done) => [
    el(".stack", { onkeyup },
      people.length > 1 && el(".options.names", {}, people.map((person, index) => button(person.name, listKey(index, people.length, "/"), () => pick(person)))),
      el("label.field", {}, t("staff_id"), id),
      el("label.field", {}, t("pin"), pin),
      problem,
      button(t("sign_in"), "Enter", () => submit(done), { kind: "primary wide", repeats: true })),
    keypad(() => field),
  ], { kind: "sign-in", canClose });
}

export function explainEnrolment(role) {
  return sheet(t("nobody_enrolled"), () => [
    el("p.note", {}, t("enrol_note")),
    el("p.note", {}, el("code", {}, `table-controller staff add ID --role ${role}`)),
    el("p.muted", {}, t("enrol_advice")),
    button(t("check_again"), "Enter", () => location.reload(), { kind: "primary wide" }),
  ], { canClose: false });
}
