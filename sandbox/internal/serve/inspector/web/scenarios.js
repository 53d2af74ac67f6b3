// Loads a built-in scenario.
import { action, field } from "./actions.js";
import { get, send } from "./api.js";
import { byId, el, reconcile, setText } from "./dom.js";

export function setUpScenarios() {
  const card = byId("scenarios");
  card.addEventListener("change", describeChoice);
  card.addEventListener("submit", action(() => send("PUT", "/scenario", field(card, "scenario").value)));
}

export async function loadScenarios() {
  /** @type {Control.List<Control.Scenario>} */
  const { items } = await get("/scenarios");
  reconcile(field(byId("scenarios"), "scenario"), items, ({ name, description }) =>
    el("option", { title: description, selected: name === "timeout-after-commit" }, name));
  describeChoice();
}

function describeChoice() {
  const chosen = byId("scenarios").querySelector("option:checked");
  setText(byId("scenario-help"), `${chosen ? chosen.getAttribute("title") : ""} Loading it replaces the armed faults.`);
}
