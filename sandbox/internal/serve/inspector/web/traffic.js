// The Traffic tab: the journal as timelines, the latest activity first.
import { operationsOf } from "./api.js";
import { cardsOf } from "./cards.js";
import { reconcile } from "./dom.js";
import { operationCard } from "./timeline.js";
import { webhooksOf } from "./webhooks.js";

/** The operations are worked out from the whole journal, so they are kept until something happens. */
let kept = { asOf: "", operations: /** @type {Control.Operation[]} */ ([]) };

/** @type {import("./listing.js").View} */
export const trafficView = {
  path: "/requests",
  noun: "request",
  filters: ["q", "key", "api", "status"],
  statusHint: "Status: 409, 5xx",
  whenEmpty: "No requests yet.",

  /**
   * @param {Control.Request[]} newestFirst
   * @param {string} pulse
   */
  async prepare(newestFirst, pulse) {
    const requests = [...newestFirst].reverse();
    const asOf = pulse + JSON.stringify(requests);
    if (asOf !== kept.asOf) kept = { asOf, operations: await operationsOf(requests) };
    const { operations } = kept;
    const webhooks = await webhooksOf(requests.map((request) => request.payment));
    /** @param {import("./cards.js").Card} card */
    const age = (card) => newestFirst.indexOf(card.requests[card.requests.length - 1]);
    return (list, findings) =>
      reconcile(list, cardsOf({ operations, requests, webhooks }, findings).sort((a, b) => age(a) - age(b)), operationCard);
  },
};
