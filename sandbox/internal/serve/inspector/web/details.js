// The panels that show one request or one webhook in full.
import { curlCommand } from "./curl.js";
import { el } from "./dom.js";
import { dateAndTime, elapsed } from "./format.js";
import { indent } from "./json.js";
import { clientStep, isUnheard, receiverStep } from "./steps.js";
import { copyButton, facts, openPanel, section } from "./widgets.js";

/** @param {Control.Request} request */
export function openRequest(request) {
  const { request: sent, answer } = request;
  /** @param {string | undefined} instant */
  const after = (instant) => instant && `${elapsed(request.arrivedAt, instant)} after arrival`;
  // The name that the client used may mean nothing outside its container, but a report knows no other.
  const origin = document.body.id === "report" ? `http://${sent.headers.Host[0]}` : location.origin;
  openPanel(`Request ${request.id}`,
    isUnheard(request) && el("p.callout.bad", {}, `This request made payment ${request.payment}, and its answer did not tell the client.`),
    request.hint && el("p.callout.warn", {}, el("strong", {}, "Hint: "), request.hint),
    facts({
      "Account": request.account && `${request.api} / ${request.account}`,
      "Key": request.key,
      "Payment": request.payment,
      "Arrived": dateAndTime(request.arrivedAt),
      "Key claimed": request.key && after(request.claimedAt),
      "Committed": after(request.committedAt),
      "Faults": describeHits(request.faults),
      "Outcome": describeStep(clientStep(request)),
    }),
    el("div.columns", {},
      section("Request",
        rawMessage(`${sent.method} ${sent.path}`, sent.headers, sent.body, copyButton("Copy as curl", curlCommand(sent, origin))),
        sent.bodyBase64 && el("p.muted", {}, "The body is not valid UTF-8. The curl command has its exact bytes.")),
      answer && section(request.delivered ? "Answer" : "Answer (not delivered)", rawMessage(`HTTP ${answer.status}`, answer.headers, answer.body))));
}

/** @param {Control.Delivery} webhook */
export function openWebhook(webhook) {
  openPanel(`Webhook ${webhook.id}`,
    webhook.reason && el("p.callout.warn", {}, webhook.reason),
    facts({
      "Event": webhook.event,
      "Payment": webhook.payment,
      "URL": webhook.url,
      "Copy of": webhook.copyOf && `${webhook.copyOf}${webhook.invalid ? ", made invalid: a receiver ought to refuse it" : ""}`,
      "Faults": describeHits(webhook.faults),
      "Outcome": describeStep(receiverStep(webhook)),
      "Next attempt": webhook.retryAt && `${dateAndTime(webhook.retryAt)}, by the sandbox clock`,
    }),
    section("Body", rawMessage("", {}, webhook.body)),
    ...webhook.attempts.map((attempt, i) => section(`Attempt ${i + 1}, ${dateAndTime(attempt.sentAt)}`,
      rawMessage(`POST ${webhook.url}`, attempt.headers, ""),
      attempt.error && el("p.callout.bad", {}, attempt.error),
      Boolean(attempt.status) && rawMessage(`HTTP ${attempt.status}`, {}, attempt.answer || ""))));
}

/** @param {Control.Hit[]} [hits] */
function describeHits(hits = []) {
  return hits.map((hit) => `${hit.do} at ${hit.at} (${hit.fault})`).join(", ");
}

/** @param {import("./steps.js").Step} step */
function describeStep({ label, note }) {
  return note ? `${label}, ${note}` : label;
}

/**
 * @param {string} firstLine
 * @param {Control.Headers} headers
 * @param {string} body
 * @param {...HTMLElement} actions
 */
function rawMessage(firstLine, headers, body, ...actions) {
  const lines = Object.entries(headers).flatMap(([name, values]) => values.flatMap((value) => ["\n", el("span.muted", {}, `${name}: `), value]));
  const indented = indent(body);
  const shown = el("pre.body", {}, indented);
  /** @param {Event} event */
  const toggle = (event) => (shown.textContent = /** @type {HTMLInputElement} */ (event.target).checked ? body : indented);
  if (indented !== body) actions.push(el("label", {}, el("input", { type: "checkbox", change: toggle }), " Body as sent"));
  return el("div.message", {},
    actions.length > 0 && el("div.row", {}, ...actions),
    firstLine && el("pre", {}, el("strong", {}, firstLine), ...lines),
    body && shown);
}
