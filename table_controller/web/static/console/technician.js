// Signing in and out of the technician's page.

import { drawCards } from "../cards.js";
import { request } from "./api.js";
import { explainEnrolment, signIn } from "./sign-in.js";

const SESSION = "/technician/session";
const reload = () => location.reload();
const { needs } = document.querySelector("main").dataset;

drawCards();
document.getElementById("sign-out")?.addEventListener("click", () => request("DELETE", SESSION).then(reload));
if (needs === "enrolment") explainEnrolment("technician");
if (needs === "sign-in") signIn("Technician or supervisor", SESSION, { canClose: false }).then(reload);
