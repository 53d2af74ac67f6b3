// Keeps the verdict on top of the page current.
import { action } from "./actions.js";
import { Refusal, get, operationsOf } from "./api.js";
import { byId, reconcile } from "./dom.js";
import { refresh } from "./poll.js";
import { openFinding, verdictBanner } from "./verdict.js";
import { webhooksOf } from "./webhooks.js";

/** The pulse misses a change to an old request or webhook, so a verdict is never kept longer than this. */
const MAX_AGE_MS = 30000;

/** A verdict reads the whole journal, so a Judge asks for one only when something has happened. */
export class Judge extends EventTarget {
  constructor() {
    super();
    /** @type {Control.Finding[]} */
    this.findings = [];
    this.pulse = "";
    this.judgedPulse = "";
    this.judgedAt = 0;
    this.arrivals = 0;
  }

  /**
   * @param {string} pulse Text that changes when the sandbox does.
   * @param {Control.Request | undefined} latest The journal's last entry.
   */
  notice(pulse, latest) {
    const arrivals = latest ? Number(latest.id.replace("req_", "")) : 0;
    // After a reset the old findings would cite new requests, so they cannot wait out a long rest.
    if (arrivals < this.arrivals) refresh();
    this.pulse = pulse;
    this.arrivals = arrivals;
  }

  async update() {
    const { pulse, arrivals } = this;
    if (pulse === this.judgedPulse && performance.now() - this.judgedAt < MAX_AGE_MS) return;
    /** @type {Control.Verdict | undefined} */
    const verdict = await get("/verdict").catch(() => undefined); // the pulse reports a lost connection
    if (!verdict) return;
    this.judgedPulse = pulse;
    this.judgedAt = performance.now();
    this.findings = verdict.findings;

    const worthShowing = arrivals > 0 || verdict.findings.length > 0;
    document.title = worthShowing ? `${verdict.result} · paysandbox` : "paysandbox";
    reconcile(byId("verdict"), worthShowing ? [verdict] : [], () =>
      verdictBanner(verdict, (finding) => action(() => this.open(finding))));
    this.dispatchEvent(new Event("verdict"));
  }

  /**
   * Fetches a finding's evidence, which may be far back in the journal, and shows it.
   * @param {Control.Finding} finding
   */
  async open(finding) {
    const found = await Promise.all(finding.requests.map((id) => get(`/requests/${id}`).catch((error) => {
      if (error instanceof Refusal && error.status === 404) return undefined; // the journal has dropped it
      throw error;
    })));
    const requests = found.filter(Boolean);
    const webhooks = await webhooksOf([...requests.map((request) => request.payment), ...(finding.payments || [])]);
    openFinding(finding, { operations: await operationsOf(requests), requests, webhooks }, this.findings);
  }
}
