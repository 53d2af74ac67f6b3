// What an empty sandbox shows: how to reach it, and the demo.
import { action } from "./actions.js";
import { get, namespace } from "./api.js";
import { shellQuote } from "./curl.js";
import { playDemo } from "./demo.js";
import { el, reconcile } from "./dom.js";
import { copyButton, facts } from "./widgets.js";

/** Fetches the namespace's keys, and returns the function that draws the welcome. */
export async function prepareWelcome() {
  /** @type {Control.Namespace} */
  const current = await get(`/namespaces/${namespace}`);
  return (/** @type {HTMLElement} */ list) => reconcile(list, [current], welcomeCard);
}

/** @param {Control.Namespace} current */
function welcomeCard(current) {
  /** @type {(spec: string, label: string, keepsKey: boolean) => HTMLElement} */
  const demoButton = (spec, label, keepsKey) => el(spec, { type: "button", click: action(() => playDemo(current, keepsKey)) }, label);
  return el("div.card.welcome", {},
    el("h2", {}, "See a customer charged twice"),
    el("p", {}, "The demo sends real requests from this page. The payment commits, its answer is lost, and the client tries again under a new idempotency key."),
    el("p.row", {}, demoButton("button.primary", "Play the double charge", false), demoButton("button", "Play it with the key kept", true)),
    el("p.error", { role: "alert" }),
    el("h2", {}, "Or point your code here"),
    keysOf(current));
}

/** @param {Control.Namespace} current */
export function keysOf({ env }) {
  const script = Object.entries(env).map(([name, value]) => `export ${name}=${shellQuote(value)}\n`).join("");
  return el("div.keys.stack", {}, facts(env), el("p", {}, copyButton("Copy as shell exports", script)));
}
