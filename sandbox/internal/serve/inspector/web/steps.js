// Tells a request's or a webhook's story as the four steps of a timeline.
import { abridge, count, elapsed, timeOfDay } from "./format.js";

/**
 * @typedef {object} Step
 * @property {import("./widgets.js").Tone | "commit" | "skipped"} mark
 * @property {string} label
 * @property {string} [note]
 * @property {string[]} [faults] What struck between this step and the next.
 * @property {boolean} [broken] Whether nothing got through to the next step.
 */

/** How an attempt ended with no whole answer. */
const LOSSES = {
  abandoned: "the client left",
  closed: "connection closed",
  reset: "connection reset",
  truncated: "body cut short",
};

/** @param {Control.Request} request */
function statusOf(request) {
  return (request.answer && request.answer.status) || 0;
}

/**
 * Reports whether a request made a payment, and its client got no answer that says so.
 * @param {Control.Request} request
 */
export function isUnheard(request) {
  return request.committed && Boolean(request.ending) && !wasTold(request);
}

/**
 * Reports whether the client got a whole answer of success.
 * @param {Control.Request} request
 */
function wasTold(request) {
  return request.delivered && statusOf(request) < 300;
}

/**
 * @param {Control.Request} request
 * @returns {Step[]}
 */
export function requestSteps(request) {
  /** @param {string} point */
  const faultsAt = (point) => (request.faults || []).filter((hit) => hit.at === point).map((hit) => hit.do);
  const lost = Boolean(request.ending) && (!request.delivered || (Boolean(request.payment) && !wasTold(request)));
  return [
    { ...arrivalStep(request), faults: faultsAt("on-arrival") },
    { ...keyStep(request), faults: faultsAt("in-flight") },
    { ...commitStep(request), faults: faultsAt("after-commit"), broken: lost },
    clientStep(request),
  ];
}

/**
 * @param {Control.Request} request
 * @returns {Step}
 */
function arrivalStep(request) {
  const label = request.copyOf ? "Copy arrived" : request.kind === "create" ? "Arrived" : `${request.request.method} arrived`;
  return { mark: "plain", label, note: timeOfDay(request.arrivedAt) };
}

/**
 * @param {Control.Request} request
 * @returns {Step}
 */
function keyStep(request) {
  if (request.kind !== "create") return { mark: "skipped", label: "" };
  if (!request.key) return { mark: "warn", label: "No key" };
  const note = abridge(request.key, 25);
  if (request.claimedAt) return { mark: "plain", label: "Key claimed", note };
  if (request.replayed) return { mark: "plain", label: "Key known", note };
  return { mark: "skipped", label: "Key not claimed", note };
}

/**
 * @param {Control.Request} request
 * @returns {Step}
 */
function commitStep(request) {
  if (request.committed) return { mark: "commit", label: "Committed", note: request.payment };
  if (request.payment) return { mark: "plain", label: request.replayed ? "Replayed" : "Read", note: request.payment };
  if (request.kind !== "create") return { mark: "skipped", label: "" };
  return request.state === "done" ? { mark: "skipped", label: "No commit" } : { mark: "wait", label: "No commit yet" };
}

/**
 * @param {Control.Request} request
 * @returns {Step}
 */
export function clientStep(request) {
  if (request.copyOf) return { mark: "skipped", label: "No client", note: `the network copied ${request.copyOf}` };
  if (!request.ending) return { mark: "wait", label: "Client is waiting" };
  const after = `after ${elapsed(request.arrivedAt, request.endedAt || request.arrivedAt)}`;
  if (request.ending !== "answered") return { mark: "bad", label: "No answer", note: `${LOSSES[request.ending]} ${after}` };
  const status = statusOf(request);
  return { mark: status < 300 ? "good" : status < 500 ? "warn" : "bad", label: `Client got ${status}`, note: after };
}

/**
 * @param {Control.Delivery} webhook
 * @returns {Step[]}
 */
export function webhookSteps(webhook) {
  const sent = webhook.attempts.length;
  const origin = webhook.invalid ? "Invalid copy" : webhook.copyOf ? "Webhook copy" : "Webhook";
  return [
    { mark: "plain", label: origin, note: timeOfDay(webhook.createdAt) },
    { mark: "plain", label: webhook.event, note: webhook.payment, faults: (webhook.faults || []).map((hit) => hit.do) },
    sent ? { mark: "plain", label: "Sent", note: count(sent, "attempt") } : { mark: "skipped", label: "Not sent" },
    receiverStep(webhook),
  ];
}

/**
 * @param {Control.Delivery} webhook
 * @returns {Step}
 */
export function receiverStep(webhook) {
  const last = webhook.attempts[webhook.attempts.length - 1];
  const note = last && (last.status ? `receiver said ${last.status}` : "no answer");
  if (webhook.state === "pending") return { mark: "wait", label: "Pending", note };
  if (webhook.invalid && last && last.status) {
    return webhook.state === "delivered" ? { mark: "bad", label: "Accepted", note } : { mark: "good", label: "Turned away", note };
  }
  const label = webhook.state[0].toUpperCase() + webhook.state.slice(1);
  return { mark: webhook.state === "delivered" ? "good" : "bad", label, note };
}
