// Starts the live page.
import { action, explain, field, valuesOf } from "./actions.js";
import { Refusal, get, namespace, newest, send, setAdminToken } from "./api.js";
import { setUpClock, showClock } from "./clock.js";
import { byId, el, reconcile } from "./dom.js";
import { loadChoices, setUpFaults, showFaults } from "./faults.js";
import { Judge } from "./judge.js";
import { Listing } from "./listing.js";
import { poll, refresh } from "./poll.js";
import { loadScenarios, setUpScenarios } from "./scenarios.js";
import { keysOf } from "./welcome.js";
import { badge, openPanel } from "./widgets.js";

/** How many of the latest webhooks are watched for a change that could alter the verdict. */
const WATCHED_WEBHOOKS = 20;

const judge = new Judge();
const listing = new Listing(judge);
let connected = false;

/** Reads what is cheap to read, and shows it. */
async function takePulse() {
  const [requests, payments, webhooks, faults, clock, namespaces] = await Promise.all([
    newest("/requests", 1), newest("/payments", 0), newest("/webhooks", WATCHED_WEBHOOKS),
    get("/faults", { limit: "1000" }), get("/clock"), get("/namespaces", { limit: "1000" }),
  ]);
  showFaults(faults.items);
  showClock(clock);
  showNamespaces(namespaces.items);
  listing.showTotals({ traffic: requests.total, payments: payments.total, webhooks: webhooks.total });
  judge.notice(JSON.stringify([requests, payments, webhooks, faults]), requests.items[0]);
}

async function watch() {
  const wasConnected = connected;
  try {
    await takePulse();
    // A sandbox that comes back may be another version.
    if (!wasConnected) await Promise.all([loadScenarios(), loadChoices()]);
    connected = true;
    showConnection();
  } catch (error) {
    connected = false;
    showConnection(error);
  }
  if (connected && !wasConnected) refresh();
}

/** @param {unknown} [error] */
function showConnection(error) {
  const status = error instanceof Refusal ? error.status : 0;
  const signIn = byId("sign-in");
  const state = connected ? "Live" : status ? "Refused" : "Reconnecting";
  reconcile(byId("connection"), [state], () => badge(connected ? "good" : status ? "bad" : "wait", state));

  const trouble = status ? explain(error) : "The sandbox does not answer. The page will catch up when it is back.";
  reconcile(byId("trouble"), connected || status === 401 ? [] : [trouble], () =>
    el("span", {}, trouble, " ", status === 404 && el("a", { href: "?" }, "Go to the default namespace.")));

  const asks = status === 401;
  if (asks && signIn.hidden) {
    signIn.hidden = false;
    field(signIn, "token").focus();
  }
  if (connected || status) {
    signIn.hidden = !asks;
    byId("workspace").hidden = !connected;
  }
}

/** @param {Control.Namespace[]} namespaces */
function showNamespaces(namespaces) {
  const names = new Set([...namespaces.map(({ name }) => name), namespace]);
  reconcile(byId("namespace"), [...names], (name) => el("option", { selected: name === namespace }, name));
}

function askToReset() {
  const reset = action(async () => {
    await send("POST", "/reset");
    listing.rewind();
    panel.close();
  });
  const panel = openPanel(`Reset ${namespace}?`,
    el("p", {}, "Its requests, payments, webhooks, faults and clock go back to the start-up state. Its keys stay."),
    el("p", {}, el("button.primary", { type: "button", click: reset }, "Reset namespace")),
    el("p.error", { role: "alert" }));
  panel.classList.add("small");
}

function setUpHeader() {
  showNamespaces([]);
  byId("namespace").addEventListener("change", (event) => {
    location.search = String(new URLSearchParams({ namespace: /** @type {HTMLSelectElement} */ (event.target).value }));
  });
  byId("keys").addEventListener("click", action(async () => {
    openPanel(`Keys of ${namespace}`, keysOf(await get(`/namespaces/${namespace}`))).classList.add("small");
  }));
  byId("reset").addEventListener("click", askToReset);
  byId("sign-in").addEventListener("submit", action(async (event) => {
    setAdminToken(valuesOf(event.target).token || "");
    await get("/clock").catch((error) => {
      throw error instanceof Refusal && error.status === 401 ? new Refusal({ status: 401, detail: "That is not its token." }) : error;
    });
  }));
}

/** The controls sit beside the traffic on a wide screen, and fold away above it on a narrow one. */
function setUpLayout() {
  const wide = matchMedia("(min-width: 960px)");
  const fit = () => byId("controls").toggleAttribute("open", wide.matches);
  wide.addEventListener("change", fit);
  fit();
}

setUpLayout();
setUpHeader();
setUpFaults();
setUpScenarios();
setUpClock();
poll(watch);
poll(async () => (connected ? listing.update() : undefined));
poll(async () => (connected ? judge.update() : undefined));
