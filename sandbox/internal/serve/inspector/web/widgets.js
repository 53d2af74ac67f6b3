// The small parts that every view is made of.
import { el } from "./dom.js";

/** @typedef {import("./dom.js").Child} Child */

/**
 * A tone has a colour and a sign, so that colour is never alone.
 * @typedef {"good" | "bad" | "warn" | "wait" | "plain"} Tone
 */

/**
 * @param {Tone} tone
 * @param {string} text
 */
export function badge(tone, text) {
  return el(`span.badge.${tone}`, {}, text);
}

/**
 * @param {Control.Finding} finding
 * @returns {Tone}
 */
export function severityTone(finding) {
  return finding.severity === "error" ? "bad" : "warn";
}

/** @param {string} api */
export function apiTag(api) {
  return el("span.api", {}, api);
}

/**
 * Lists the facts that have a value.
 * @param {Record<string, Child>} values
 */
export function facts(values) {
  const known = Object.entries(values).filter(([, value]) => value);
  return el("dl.facts", {}, ...known.flatMap(([name, value]) => [el("dt", {}, name), el("dd", {}, value)]));
}

/**
 * @param {string} title
 * @param {...Child} content
 */
export function section(title, ...content) {
  return el("section", {}, el("h3", {}, title), ...content);
}

/** @type {Set<string>} */
const unfolded = new Set();

/**
 * Folded content. Once opened, it stays open when it is drawn anew under the same name.
 * @param {string} name
 * @param {string} summary
 * @param {...Child} content
 */
export function fold(name, summary, ...content) {
  const remember = () => (details.hasAttribute("open") ? unfolded.add(name) : unfolded.delete(name));
  /** @type {HTMLElement} */
  const details = el("details", { open: unfolded.has(name), toggle: remember }, el("summary", { "data-focus": name }, summary), ...content);
  return details;
}

/**
 * A button that copies text. It copies a selection, because navigator.clipboard is missing from a
 * plain HTTP page under any name but localhost.
 * @param {string} label
 * @param {string} text
 */
export function copyButton(label, text) {
  const button = el("button", { type: "button", "aria-live": "polite", click: copy }, label);
  function copy() {
    const source = el("textarea.offscreen", {}, text);
    button.after(source);
    /** @type {HTMLTextAreaElement} */ (source).select();
    button.textContent = document.execCommand("copy") ? "Copied" : "Could not copy";
    source.remove();
    button.focus();
    setTimeout(() => (button.textContent = label), 1500);
  }
  return button;
}

/**
 * Opens a panel over the page. Panels stack, and Escape closes the top one.
 * @param {string} title
 * @param {...Child} content
 */
export function openPanel(title, ...content) {
  const close = () => panel.close();
  const panel = /** @type {HTMLDialogElement} */ (el(
    "dialog.panel",
    // The content fills the dialog, so a click on the dialog itself is on its backdrop.
    { "aria-label": title, close: () => panel.remove(), mousedown: (event) => event.target === panel && close() },
    el("header", {}, el("h2", {}, title), el("button", { type: "button", click: close }, "Close")),
    el("div.content", {}, ...content),
  ));
  document.body.append(panel);
  panel.showModal();
  return panel;
}
