// Draws an operation: one track for each attempt, then one for each webhook.
import { openRequest, openWebhook } from "./details.js";
import { el } from "./dom.js";
import { abridge, count } from "./format.js";
import { orderIn } from "./order.js";
import { isUnheard, requestSteps, wasTold, webhookSteps } from "./steps.js";
import { apiTag, badge } from "./widgets.js";

/** @typedef {import("./operations.js").Operation} Operation */

/** A client that polls would otherwise bury its creates under reads. */
const MAX_TRACKS = 8;

/** @param {Operation} operation */
export function operationCard(operation) {
  const tracks = [
    ...operation.requests.map((request) => requestTrack(request, operation)),
    ...operation.webhooks.map(webhookTrack),
  ];
  const folded = tracks.splice(MAX_TRACKS);
  return el("article.card.operation", {},
    operationHeader(operation),
    ...tracks,
    folded.length > 0 && el("details", {}, el("summary", {}, `${folded.length} more`), ...folded));
}

/** @param {Operation} operation */
function operationHeader({ requests, findings }) {
  const first = requests.find((request) => request.kind === "create") || requests[0];
  const order = orderIn(first);
  const payments = requests.filter((request) => request.committed).length;
  const kinds = new Map(findings.map((finding) => [finding.id, finding.severity]));
  return el("header", {},
    apiTag(first.api),
    el("h3", {}, abridge(order.name || `${first.request.method} ${first.request.path}`, 90)),
    el("span.muted", {}, [order.amount, order.customer].filter(Boolean).map((part) => abridge(part, 50)).join(" · ")),
    el("span.badges", {},
      first.ignored && badge("plain", "not judged"),
      ...[...kinds].map(([id, severity]) => badge(severity === "error" ? "bad" : "warn", id)),
      payments > 0 && el("span.badge.commit", {}, count(payments, "payment"))));
}

/**
 * @param {Control.Request} request
 * @param {Operation} operation
 */
function requestTrack(request, operation) {
  const row = track(request.id, requestSteps(request), () => openRequest(request));
  if (isUnheard(request)) {
    const recovery = operation.requests.find((other) => other.payment === request.payment && wasTold(other));
    row.classList.add(recovery ? "recovered" : "unheard");
    row.append(el("span.remark", {}, recovery
      ? `Committed, and the answer was lost. The client learned of the payment from ${recovery.id}.`
      : "Committed, but the client never heard"));
  } else if (request.hint) {
    row.append(el("span.remark", {}, abridge(request.hint, 300)));
  }
  return row;
}

/** @param {Control.Delivery} webhook */
export function webhookTrack(webhook) {
  const row = track(webhook.id, webhookSteps(webhook), () => openWebhook(webhook));
  row.classList.add("webhook");
  if (webhook.reason) row.append(el("span.remark", {}, abridge(webhook.reason, 300)));
  return row;
}

/**
 * @param {string} id
 * @param {import("./steps.js").Step[]} steps
 * @param {() => void} open
 */
function track(id, steps, open) {
  return el("button.track", { type: "button", "data-focus": id, click: open }, el("span.id", {}, id), ...steps.map(stepOnTrack));
}

/** @param {import("./steps.js").Step} step */
function stepOnTrack({ mark, label, note = "", faults = [], broken }) {
  return el(`span.step.${mark}${broken ? ".broken" : ""}`, {},
    el("span.mark"),
    el("span.label", {}, label),
    el("span.note", { title: note }, abridge(note, 44)),
    el("span.line", {}, ...faults.map((action) => el("span.fault", {}, action))));
}
