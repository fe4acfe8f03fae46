// Signing in and out of the technician's page.

import { drawCards } from "../cards.js";
import { request } from "./api.js";
import { explainEnrolment, signIn } from "./sign-in.js";
import { loadTexts, t } from "./texts.js";

const SESSION = "/technician/session";
const reload = () => location.reload();
const { needs } = document.querySelector("main").dataset;

drawCards();
document.getElementById("sign-out")?.addEventListener("click", () => request("DELETE", SESSION).then(reload));
await loadTexts();
if (needs === "enrolment") explainEnrolment("technician");
if (needs === "sign-in") signIn(t("technician_sign_in"), SESSION, { canClose: false }).then(reload);
