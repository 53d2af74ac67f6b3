// Sorts requests, webhooks and findings onto cards, one for each of the sandbox's operations.

/**
 * @typedef {object} Card
 * @property {Control.Operation} [operation] Absent for a request that is in none, such as a list.
 * @property {Control.Request[]} requests Oldest first.
 * @property {Control.Delivery[]} webhooks Oldest first.
 * @property {Control.Finding[]} findings
 */

/**
 * What the sandbox has on record, oldest first.
 * @typedef {{operations: Control.Operation[], requests: Control.Request[], webhooks: Control.Delivery[]}} Records
 */

/**
 * Returns the cards in order of their first request. Reads and webhooks go with the operation that made
 * their payment, or else with one that it was replayed to.
 * @param {Records} records
 * @param {Control.Finding[]} findings
 * @returns {Card[]}
 */
export function cardsOf({ operations, requests, webhooks }, findings) {
  /** @type {Map<string | undefined, Card>} */
  const byRequest = new Map();
  /** @type {Map<string | undefined, Card>} */
  const byPayment = new Map();
  for (const operation of operations) {
    const card = { operation, requests: [], webhooks: [], findings: [] };
    for (const id of operation.attempts.flatMap(({ request, copies = [] }) => [request, ...copies])) byRequest.set(id, card);
    for (const { id } of operation.payments) byPayment.set(id, card);
  }

  /** @type {Set<Card>} */
  const cards = new Set();
  for (const request of requests) {
    /** @type {Card} */
    const card = byRequest.get(request.id) || byPayment.get(request.payment) || { requests: [], webhooks: [], findings: [] };
    card.requests.push(request);
    cards.add(card);
    byRequest.set(request.id, card);
    if (request.payment && !byPayment.has(request.payment)) byPayment.set(request.payment, card);
  }
  for (const webhook of webhooks) byPayment.get(webhook.payment)?.webhooks.push(webhook);
  for (const finding of findings) {
    for (const card of new Set(finding.requests.map((id) => byRequest.get(id)))) card?.findings.push(finding);
  }
  return [...cards];
}
