// @ts-check
"use strict";

const shown = document.querySelector("main")?.dataset.status;
let leaving = false;

/** Follows a payment that a timer or the control API has moved. */
async function watch() {
  const status = await fetch("?status").then(answer => (answer.ok ? answer.text() : shown)).catch(() => shown);
  if (leaving) return;
  if (status === shown) setTimeout(watch, 500);
  else location.replace("?return");
}

/** Selects the Pix code and copies it. Browsers keep the clipboard from a plain-HTTP host other than this machine. */
async function copy() {
  const code = /** @type {HTMLInputElement} */ (document.querySelector("#pix-code"));
  const button = /** @type {HTMLElement} */ (document.querySelector("#copy"));
  code.select();
  try {
    await navigator.clipboard.writeText(code.value);
    button.textContent = "Copied";
  } catch {
    button.textContent = "Selected";
  }
}

document.querySelector("#copy")?.addEventListener("click", copy);
// A button's own redirect must be the only visit to the shop.
addEventListener("submit", () => { leaving = true; });
watch();
