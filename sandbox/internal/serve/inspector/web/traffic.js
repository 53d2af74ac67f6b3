// The Traffic tab: the journal as timelines, the latest activity first.
import { reconcile } from "./dom.js";
import { groupOperations } from "./operations.js";
import { operationCard } from "./timeline.js";
import { webhooksOf } from "./webhooks.js";

/** @type {import("./listing.js").View} */
export const trafficView = {
  path: "/requests",
  noun: "request",
  filters: ["q", "key", "api", "status"],
  statusHint: "Status: 409, 5xx",
  whenEmpty: "No requests yet.",

  /**
   * @param {Control.Request[]} newestFirst
   * @param {{partial: boolean}} options
   */
  async prepare(newestFirst, options) {
    const requests = [...newestFirst].reverse();
    const webhooks = await webhooksOf(requests.map((request) => request.payment));
    /** @param {import("./operations.js").Operation} operation */
    const age = (operation) => newestFirst.indexOf(operation.requests[operation.requests.length - 1]);
    return (list, findings) =>
      reconcile(list, groupOperations(requests, webhooks, findings, options).sort((a, b) => age(a) - age(b)), operationCard);
  },
};
