// Runs what a control asks for, and shows a failure beside that control.
import { Refusal } from "./api.js";
import { byId } from "./dom.js";
import { refresh } from "./poll.js";

/** @param {unknown} error */
export function explain(error) {
  return error instanceof Refusal ? error.message : `The sandbox did not answer (${error}).`;
}

/**
 * Makes a listener for a click or a submit. A failure goes into the .error of the card or panel.
 * @param {(event: Event) => Promise<unknown>} work
 * @returns {(event: Event) => Promise<void>}
 */
export function action(work) {
  let busy = false;
  return async (event) => {
    event.preventDefault();
    // A double click must not arm two faults, of all places here.
    if (busy || (event instanceof MouseEvent && event.detail > 1)) return;
    const home = /** @type {Element} */ (event.currentTarget).closest(".card, .panel");
    const output = (home && home.querySelector(".error")) || byId("list-error");
    busy = true;
    output.textContent = "";
    try {
      await work(event);
    } catch (error) {
      output.textContent = explain(error);
    }
    busy = false;
    refresh();
  };
}

/**
 * Returns the values of a form's fields that are enabled and filled in.
 * @param {EventTarget | null} form
 * @returns {Record<string, string>}
 */
export function valuesOf(form) {
  const fields = [...new FormData(/** @type {HTMLFormElement} */ (form))];
  return Object.fromEntries(fields.map(([name, value]) => [name, String(value).trim()]).filter(([, value]) => value));
}

/**
 * @param {Element} parent
 * @param {string} name
 */
export function field(parent, name) {
  return /** @type {HTMLInputElement} */ (parent.querySelector(`[name="${name}"]`));
}
