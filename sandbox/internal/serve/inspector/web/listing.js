// The tabs, their filters and the page of items under them.
import { explain, field, valuesOf } from "./actions.js";
import { Refusal, newest } from "./api.js";
import { byId, el, reconcile, setText } from "./dom.js";
import { count } from "./format.js";
import { paymentsView } from "./payments.js";
import { refresh } from "./poll.js";
import { trafficView } from "./traffic.js";
import { webhooksView } from "./webhooks.js";
import { prepareWelcome } from "./welcome.js";

/**
 * One tab.
 * @typedef {object} View
 * @property {string} path Its listing in the control API.
 * @property {string} noun What it lists.
 * @property {string[]} filters The fields of the filter form that the listing takes.
 * @property {string} statusHint
 * @property {string} whenEmpty
 * @property {(items: any[], pulse: string) => Promise<Draw>} prepare Fetches what else the
 *   items need. The pulse is text that changes when the sandbox does.
 */

/** @typedef {(list: HTMLElement, findings: Control.Finding[]) => void} Draw */

const PAGE_SIZE = 50;
const TYPING_PAUSE_MS = 250;

/** @type {Map<string, View>} */
const VIEWS = new Map([["#traffic", trafficView], ["#payments", paymentsView], ["#webhooks", webhooksView]]);

export class Listing {
  /** @param {import("./judge.js").Judge} judge */
  constructor(judge) {
    this.judge = judge;
    this.view = trafficView;
    /** @type {string[]} The last item of each newer page. */
    this.cursors = [];
    this.lastID = "";
    /** What the list shows now. */
    this.shownQuery = "";
    this.draw = () => {};

    const filters = byId("filters");
    let typing = 0;
    filters.addEventListener("input", () => {
      clearTimeout(typing);
      typing = setTimeout(() => this.turnTo([]), TYPING_PAUSE_MS);
    });
    filters.addEventListener("submit", (event) => event.preventDefault());
    byId("older").addEventListener("click", () => this.turnTo([...new Set([...this.cursors, this.lastID])]));
    byId("newer").addEventListener("click", () => this.turnTo(this.cursors.slice(0, -1)));
    byId("paused").addEventListener("change", refresh);
    judge.addEventListener("verdict", () => this.draw());
    addEventListener("hashchange", () => this.switchView());
    addEventListener("keydown", (event) => {
      if (event.key !== "/" || event.target instanceof HTMLInputElement) return;
      event.preventDefault();
      field(filters, this.view.filters[0]).focus();
    });
    this.switchView();
  }

  /** @param {Record<string, number>} totals By the name of the tab. */
  showTotals(totals) {
    for (const [name, total] of Object.entries(totals)) {
      setText(/** @type {HTMLElement} */ (document.querySelector(`nav a[href="#${name}"] .total`)), total.toLocaleString("en"));
    }
  }

  /** Shows the newest page again, even if the list is paused. */
  rewind() {
    this.shownQuery = "";
    this.turnTo([]);
  }

  /** @param {string[]} cursors */
  turnTo(cursors) {
    this.cursors = cursors;
    refresh();
  }

  switchView() {
    this.view = VIEWS.get(location.hash) || trafficView;
    for (const link of document.querySelectorAll("nav a")) {
      link.setAttribute("aria-current", VIEWS.get(link.getAttribute("href") || "") === this.view ? "page" : "false");
    }
    const filters = byId("filters");
    for (const input of filters.querySelectorAll("[name]")) {
      input.toggleAttribute("disabled", !this.view.filters.includes(input.getAttribute("name") || ""));
    }
    // Each tab means something else by a status.
    Object.assign(field(filters, "status"), { value: "", placeholder: this.view.statusHint });
    this.turnTo([]);
  }

  query() {
    return { ...valuesOf(byId("filters")), after: this.cursors[this.cursors.length - 1] || "" };
  }

  async update() {
    const describe = () => this.view.path + JSON.stringify(this.query());
    const asked = describe();
    if (asked === this.shownQuery && /** @type {HTMLInputElement} */ (byId("paused")).checked) return;
    try {
      const draw = await this.load();
      if (asked !== describe()) return;
      if (asked !== this.shownQuery) setText(byId("list-error"), "");
      this.shownQuery = asked;
      this.draw = draw;
      draw();
    } catch (error) {
      if (!(error instanceof Refusal)) return; // the pulse reports a lost connection
      this.shownQuery = "";
      if (this.cursors.length > 0) this.turnTo([]); // a reset took the page away
      else setText(byId("list-error"), explain(error));
    }
  }

  /** Fetches the page that is asked for, and returns the function that draws it. */
  async load() {
    const { view, cursors } = this;
    const filtered = Object.keys(valuesOf(byId("filters"))).length > 0;
    // The extra item tells whether there is an older page.
    const { items, total } = await newest(view.path, PAGE_SIZE + 1, this.query());
    const hasOlder = items.splice(PAGE_SIZE).length > 0;
    if (items.length === 0 && cursors.length > 0) this.turnTo([]);

    const note = filtered ? `No ${view.noun} matches these filters.` : view.whenEmpty;
    const welcomes = items.length === 0 && !filtered && view === trafficView;
    /** @type {Draw} */
    const drawItems = welcomes ? await prepareWelcome()
      : items.length === 0 ? (list) => reconcile(list, [note], () => el("p.card.nothing", {}, note))
        : await view.prepare(items, this.judge.pulse);
    return () => {
      drawItems(byId("list"), this.judge.findings);
      this.lastID = hasOlder ? items[items.length - 1].id : "";
      byId("filters").hidden = welcomes && !byId("filters").contains(document.activeElement);
      byId("pager").hidden = !hasOlder && cursors.length === 0;
      byId("older").toggleAttribute("disabled", !hasOlder);
      byId("newer").toggleAttribute("disabled", cursors.length === 0);
      setText(byId("range"), `Page ${cursors.length + 1} · ${count(total, view.noun)}`);
    };
  }
}
