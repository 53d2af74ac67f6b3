// Lists the armed rules, and arms one from a form. The sandbox checks the rule; the form only offers
// what fits the point and the action.
import { action, field, valuesOf } from "./actions.js";
import { send } from "./api.js";
import { byId, el, reconcile, setText } from "./dom.js";
import { count } from "./format.js";
import { badge } from "./widgets.js";

/** @type {Record<string, Record<string, string>>} The actions at each point, with what they mean. */
const ACTIONS = (() => {
  const anywhere = {
    "hang": "No answer comes, until the client gives up.",
    "tcp-reset": "The connection is reset, with no answer.",
    "close": "The connection is closed, with no answer.",
    "gateway-error": "A gateway in front of the provider answers with an error.",
    "hold": "The request pauses until you release it.",
    "delay": "The request pauses, then goes on.",
  };
  return {
    "after-commit": {
      ...anywhere,
      "provider-error": "The provider answers 5xx, though the payment stands.",
      "truncate": "Half of the body arrives.",
      "drip": "The body arrives slowly.",
    },
    "in-flight": {
      ...anywhere,
      "provider-error": "The provider answers 5xx, and commits nothing.",
      "bob.unpersisted": "Bob answers 202 with a null id.",
    },
    "on-arrival": { ...anywhere, duplicate: "The network delivers the request twice." },
    "webhook": {
      drop: "The webhook is never sent.",
      duplicate: "The webhook is sent twice.",
      delay: "The webhook is sent late.",
      reorder: "The next webhook overtakes this one.",
      early: "The webhook comes before the create is answered.",
      reformat: "The JSON is spelled differently, and its signature is valid.",
      forge: "An extra copy has a wrong signature.",
      stale: "An extra copy has an old timestamp.",
    },
  };
})();

export function setUpFaults() {
  const form = byId("arm");
  reconcile(field(form, "at"), Object.keys(ACTIONS), (point) => el("option", {}, point));
  form.addEventListener("change", () => fitForm(form));
  fitForm(form);
  form.addEventListener("submit", action(() => {
    const { api, kind, status, ...rest } = valuesOf(form);
    return send("POST", "/faults", { ...rest, match: { api, kind }, status: status && Number(status) });
  }));
}

/** @param {HTMLElement} form */
function fitForm(form) {
  const at = field(form, "at").value;
  const choices = field(form, "do");
  const before = choices.value;
  reconcile(choices, Object.keys(ACTIONS[at]), (name) => el("option", {}, name));
  choices.value = before in ACTIONS[at] ? before : Object.keys(ACTIONS[at])[0];
  const chosen = choices.value;
  setText(byId("action-help"), ACTIONS[at][chosen]);
  const applies = {
    kind: at !== "webhook",
    for: ["delay", "drip", "hang", "hold", "reorder"].includes(chosen),
    status: chosen.endsWith("-error"),
    commitAfter: at !== "after-commit" && ["hang", "tcp-reset", "close", "gateway-error"].includes(chosen),
  };
  for (const [name, enabled] of Object.entries(applies)) field(form, name).disabled = !enabled;
  field(form, "for").required = ["delay", "drip"].includes(chosen);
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
