// Draws an operation: one track for each attempt, then one for each webhook.
import { openRequest, openWebhook } from "./details.js";
import { el } from "./dom.js";
import { abridge, count } from "./format.js";
import { isUnheard, requestSteps, webhookSteps } from "./steps.js";
import { apiTag, badge, fold, severityTone } from "./widgets.js";

/** @typedef {import("./cards.js").Card} Card */

/** Further tracks are folded, unless they commit: a client that polls makes many. */
const MAX_TRACKS = 8;

/** @type {Record<string, string>} The ways in which a client hears of a payment. */
const NEWS = { answer: "an answer", read: "a read", list: "a list", webhook: "a webhook" };

/** @param {Card} card */
export function operationCard(card) {
  const tracks = [...card.requests.map((request) => requestTrack(request, card.operation)), ...card.webhooks.map(webhookTrack)];
  const folded = tracks.slice(MAX_TRACKS).filter((row) => !row.querySelector(".commit"));
  return el("article.card.operation", {},
    operationHeader(card),
    ...tracks.filter((row) => !folded.includes(row)),
    folded.length > 0 && fold(`more ${card.requests[0].id}`, `${folded.length} more`, ...folded));
}

/** @param {Card} card */
function operationHeader({ operation, requests, findings }) {
  const [first] = requests;
  const { reference = "", name = "", amount = "", currency = "", customer = "" } = operation || {};
  const payments = operation ? operation.payments.length : requests.filter((request) => request.committed).length;
  const [gravest] = findings;
  const others = findings.length > 1 ? ` +${findings.length - 1}` : "";
  return el("header", {},
    apiTag(first.api),
    el("h3", {}, abridge(reference || name || `${first.request.method} ${first.request.path}`, 90)),
    el("span.muted", {}, [amount && `${amount} ${currency}`, customer].filter(Boolean).map((part) => abridge(part, 50)).join(" · ")),
    el("span.badges", {},
      first.ignored && badge("plain", "not judged"),
      gravest && badge(severityTone(gravest), gravest.id + others),
      payments > 0 && el("span.badge.commit", {}, count(payments, "payment"))));
}

/**
 * @param {Control.Request} request
 * @param {Control.Operation} [operation]
 */
function requestTrack(request, operation) {
  const row = track(request.id, requestSteps(request), () => openRequest(request));
  if (isUnheard(request)) {
    const { kind, remark } = aftermath(operation?.payments.find(({ id }) => id === request.payment));
    row.classList.add(kind);
    row.append(el("span.remark", {}, remark));
  } else if (request.hint) {
    row.append(el("span.remark", {}, abridge(request.hint, 300)));
  }
  const attempt = operation?.attempts.find((other) => other.request === request.id);
  if (attempt?.link === "likeness") {
    const remark = attempt.unsure ? "Perhaps a retry: it is like the attempt before it, but may be a new order." : "Taken for a retry: it is like the attempt before it.";
    row.append(el("span.remark.link", {}, remark));
  }
  return row;
}

/**
 * Says what became of a payment whose answer was lost.
 * @param {Control.OperationPayment} [payment] Absent if no operation holds it.
 */
function aftermath(payment) {
  const lost = "Committed, but the answer was lost.";
  if (!payment) return { kind: "lost", remark: lost };
  if (!payment.heardBy) return { kind: "unheard", remark: "Committed, but the client never heard" };
  return { kind: "lost", remark: `${lost} The client learned of the payment from ${payment.heardIn}, ${NEWS[payment.heardBy]}.` };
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
