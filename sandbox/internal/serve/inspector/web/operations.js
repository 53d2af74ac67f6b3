// Groups requests and webhooks into operations.

/**
 * The attempts at one purchase and what followed from them, oldest first.
 * @typedef {object} Operation
 * @property {Control.Request[]} requests
 * @property {Control.Delivery[]} webhooks
 * @property {Control.Finding[]} findings
 * @property {boolean} partial Whether later requests may be missing.
 */

/**
 * Returns the operations in order of their first request. The journal groups attempts by key or
 * header. To that are added the reads of a payment, and the retries under another key, which only the
 * verdict can tell from new orders.
 * @param {Control.Request[]} requests Oldest first.
 * @param {Control.Delivery[]} webhooks Oldest first.
 * @param {Control.Finding[]} findings
 * @param {{partial: boolean}} options
 * @returns {Operation[]}
 */
export function groupOperations(requests, webhooks, findings, { partial }) {
  const groups = new Groups();
  for (const request of requests) {
    groups.join(request.id, `operation ${request.operation}`);
    if (request.payment) groups.join(request.id, `payment ${request.payment}`);
    if (request.copyOf) groups.join(request.id, request.copyOf);
  }
  for (const { id, requests: cited, payments = [] } of findings) {
    if (id === "key-changed") cited.forEach((request) => groups.join(request, cited[0]));
    if (id === "duplicate-payment") payments.forEach((payment) => groups.join(`payment ${payment}`, `payment ${payments[0]}`));
  }

  /** @type {Map<string, Operation>} */
  const operations = new Map();
  for (const request of requests) {
    const group = groups.of(request.id);
    const operation = operations.get(group) || { requests: [], webhooks: [], findings: [], partial };
    operation.requests.push(request);
    operations.set(group, operation);
  }
  for (const webhook of webhooks) {
    const operation = operations.get(groups.of(`payment ${webhook.payment}`));
    if (operation) operation.webhooks.push(webhook);
  }
  for (const finding of findings) {
    for (const operation of new Set(finding.requests.map((id) => operations.get(groups.of(id))))) {
      if (operation) operation.findings.push(finding);
    }
  }
  return [...operations.values()];
}

/** Disjoint sets of names. */
class Groups {
  constructor() {
    /** @type {Map<string, string>} */
    this.parents = new Map();
  }

  /**
   * Returns the name that stands for a name's whole group.
   * @param {string} name
   */
  of(name) {
    let root = name;
    for (let parent; (parent = this.parents.get(root)); ) root = parent;
    if (root !== name) this.parents.set(name, root);
    return root;
  }

  /**
   * @param {string} name
   * @param {string} other
   */
  join(name, other) {
    if (this.of(name) !== this.of(other)) this.parents.set(this.of(name), this.of(other));
  }
}
