// Lists the armed rules, and arms one from a form. The sandbox checks the rule; the form only offers
// what fits the point and the action.
import { action, field, valuesOf } from "./actions.js";
import { get, send } from "./api.js";
import { byId, el, reconcile, setText } from "./dom.js";
import { count } from "./format.js";
import { badge } from "./widgets.js";

/** The fault that the form offers first. */
const FIRST = { at: "after-commit", do: "hang" };

/** @type {Control.PointChoice[]} */
let points = [];

/** Fills the forms with the sandbox's own points, actions and APIs. */
export async function loadChoices() {
  /** @type {Control.Choices} */
  const choices = await get("/inspector/choices.json");
  points = choices.points;
  for (const select of document.querySelectorAll("select[name=api]")) {
    reconcile(select, ["", ...choices.apis], (name) => (name ? el("option", {}, name) : new Option("Any API", "")));
  }
  offer(field(byId("arm"), "at"), points.map(({ at }) => at), FIRST.at);
  fitForm(byId("arm"));
}

/**
 * Gives a select its options, and keeps its value if that is still among them.
 * @param {HTMLInputElement} select
 * @param {string[]} names
 * @param {string} preferred
 */
function offer(select, names, preferred) {
  const chosen = [select.value, preferred].find((name) => names.includes(name)) || names[0];
  reconcile(select, names, (name) => el("option", {}, name));
  select.value = chosen;
  return names.indexOf(chosen);
}

export function setUpFaults() {
  const form = byId("arm");
  form.addEventListener("change", () => fitForm(form));
  form.addEventListener("submit", action(() => {
    const { api, kind, status, ...rest } = valuesOf(form);
    return send("POST", "/faults", { ...rest, match: { api, kind }, status: status && Number(status) });
  }));
}

/** @param {HTMLElement} form */
function fitForm(form) {
  const [{ onRequest, actions }] = points.filter(({ at }) => at === field(form, "at").value);
  const { summary, settings } = actions[offer(field(form, "do"), actions.map((choice) => choice.do), FIRST.do)];
  setText(byId("action-help"), summary);
  field(form, "kind").disabled = !onRequest;
  for (const input of form.querySelectorAll("input.setting")) {
    input.toggleAttribute("disabled", !settings.includes(input.getAttribute("name") || ""));
  }
}

/** @param {Control.Fault[]} faults */
export function showFaults(faults) {
  reconcile(byId("armed"), faults, faultRow);
  const held = faults.reduce((sum, fault) => sum + fault.held, 0);
  setText(byId("controls-state"), `${count(faults.length, "rule")}${held ? `, ${held} held` : ""}`);
}

/** @param {Control.Fault} fault */
function faultRow({ id, at, do: name, fired, held, ...options }) {
  const release = action(() => send("POST", `/faults/${id}/release`));
  const remove = action(() => send("DELETE", `/faults/${id}`));
  return el("li", {},
    el("p", {}, el("span.fault", {}, name), ` at ${at}`),
    el("p.note", {}, describeOptions(options).join(", ")),
    el("p.row", {},
      held > 0 ? badge("wait", `${held} held`) : badge("plain", fired ? `fired ${count(fired, "time")}` : "not fired yet"),
      held > 0 && el("button.primary", { type: "button", "data-focus": `release ${id}`, click: release }, "Release"),
      el("button", { type: "button", "data-focus": `remove ${id}`, "aria-label": `Remove ${name} at ${at}`, click: remove }, "Remove")));
}

/**
 * @param {object} options
 * @returns {string[]}
 */
function describeOptions(options) {
  return Object.entries(options).flatMap(([name, value]) => (typeof value === "object" ? describeOptions(value) : `${name}: ${value}`));
}
