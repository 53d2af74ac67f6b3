const shown = document.getElementsByTagName("main")[0].dataset.status;
const button = document.querySelector("#copy");
let leaving = false;

/** Follows a payment that a timer or the control API has moved. */
async function watch() {
  const status = await fetch("?status").then(answer => (answer.ok ? answer.text() : shown)).catch(() => shown);
  if (leaving) return;
  if (status === shown) setTimeout(watch, 500);
  else location.replace("?return");
}

/**
 * Selects the Pix code and copies it. Browsers keep the clipboard from a plain-HTTP host other than this machine.
 * @returns {Promise<string>} the button's new label
 */
async function copy() {
  const code = /** @type {HTMLInputElement} */ (document.querySelector("#pix-code"));
  code.select();
  try {
    await navigator.clipboard.writeText(code.value);
    return "Copied";
  } catch {
    return "Selected";
  }
}

if (button) button.addEventListener("click", () => copy().then(label => { button.textContent = label; }));
// A button's own redirect must be the only visit to the shop.
addEventListener("submit", () => { leaving = true; });
watch();
