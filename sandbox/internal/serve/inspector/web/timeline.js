// Draws an operation: one track for each attempt, then one for each webhook.
import { openRequest, openWebhook } from "./details.js";
import { el } from "./dom.js";
import { abridge, count } from "./format.js";
import { orderIn } from "./order.js";
import { isUnheard, requestSteps, wasTold, webhookSteps } from "./steps.js";
import { apiTag, badge, fold, severityTone } from "./widgets.js";

/** @typedef {import("./operations.js").Operation} Operation */

/** Further tracks are folded, unless they commit: a client that polls makes many. */
const MAX_TRACKS = 8;

/** @param {Operation} operation */
export function operationCard(operation) {
  const tracks = [
    ...operation.requests.map((request) => requestTrack(request, operation)),
    ...operation.webhooks.map(webhookTrack),
  ];
  const folded = tracks.slice(MAX_TRACKS).filter((row) => !row.querySelector(".commit"));
  return el("article.card.operation", {},
    operationHeader(operation),
    ...tracks.filter((row) => !folded.includes(row)),
    folded.length > 0 && fold(`more ${operation.requests[0].id}`, `${folded.length} more`, ...folded));
}

/** @param {Operation} operation */
function operationHeader({ requests, findings }) {
  const first = requests.find((request) => request.kind === "create") || requests[0];
  const order = orderIn(first);
  const payments = requests.filter((request) => request.committed).length;
  const [gravest] = findings;
  const others = findings.length > 1 ? ` +${findings.length - 1}` : "";
  return el("header", {},
    apiTag(first.api),
    el("h3", {}, abridge(order.name || `${first.request.method} ${first.request.path}`, 90)),
    el("span.muted", {}, [order.amount, order.customer].filter(Boolean).map((part) => abridge(part, 50)).join(" · ")),
    el("span.badges", {},
      first.ignored && badge("plain", "not judged"),
      gravest && badge(severityTone(gravest), gravest.id + others),
      payments > 0 && el("span.badge.commit", {}, count(payments, "payment"))));
}

/**
 * @param {Control.Request} request
 * @param {Operation} operation
 */
function requestTrack(request, operation) {
  const row = track(request.id, requestSteps(request), () => openRequest(request));
  if (isUnheard(request)) {
    const { kind, remark } = aftermath(request.payment || "", operation);
    row.classList.add(kind);
    row.append(el("span.remark", {}, remark));
  } else if (request.hint) {
    row.append(el("span.remark", {}, abridge(request.hint, 300)));
  }
  return row;
}

/**
 * Says what became of a payment whose answer was lost. "Never" is said only on evidence, so not when a
 * filter may hide the retry.
 * @param {string} payment
 * @param {Operation} operation
 */
function aftermath(payment, { requests, webhooks, findings, partial }) {
  const news = requests.find((request) => request.payment === payment && wasTold(request))
    || webhooks.find((webhook) => webhook.payment === payment && webhook.state === "delivered" && !webhook.invalid);
  const orphaned = findings.some(({ id, payments = [] }) => id === "orphaned-payment" && payments.includes(payment));
  if (orphaned || (!news && !partial)) return { kind: "unheard", remark: "Committed, but the client never heard" };
  return { kind: "lost", remark: `Committed, but the answer was lost.${news ? ` The client learned of the payment from ${news.id}.` : ""}` };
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
    el("span.note", {}, note),
    el("span.line", {}, ...faults.map((action) => el("span.fault", {}, action))));
}
