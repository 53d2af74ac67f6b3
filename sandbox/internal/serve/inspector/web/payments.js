// The Payments tab, and the panel that shows and moves one payment.
import { action, valuesOf } from "./actions.js";
import { send } from "./api.js";
import { el, reconcile } from "./dom.js";
import { abridge, dateAndTime, timeOfDay } from "./format.js";
import { apiTag, badge, copyButton, facts, openPanel, section } from "./widgets.js";

/** @type {import("./listing.js").View} */
export const paymentsView = {
  path: "/payments",
  noun: "payment",
  filters: ["key", "api", "status"],
  statusHint: "Status: paid, Completed",
  whenEmpty: "No payments yet.",
  prepare: async (payments) => (list) => reconcile(list, payments, paymentRow),
};

/** @param {Control.Payment} payment */
function statusBadge({ status }) {
  if (/^(paid|completed)$/i.test(status)) return badge("good", status);
  return badge(/fail|expire|cancel|reject/i.test(status) ? "bad" : /refund|dispute|chargeback/i.test(status) ? "warn" : "wait", status);
}

/** @param {Control.Payment} payment */
function paymentRow(payment) {
  return el("button.card.payment", { type: "button", "data-focus": payment.id, click: () => openPayment(payment) },
    apiTag(payment.api),
    el("span.what", {}, el("strong", {}, abridge(payment.reference, 90) || payment.method), el("span.note", {}, payment.id)),
    el("span.what.wide", {}, `${payment.method} · ${timeOfDay(payment.createdAt)}`, el("span.note", {}, abridge(payment.key, 44) || "no key")),
    el("strong.amount", {}, `${payment.amount} ${payment.currency}`),
    statusBadge(payment));
}

/** @param {Control.Payment} payment */
function openPayment(payment) {
  const content = el("div");
  /** @param {Control.Payment} current */
  const show = (current) => reconcile(content, [current], () => paymentDetails(current, show));
  show(payment);
  openPanel(`Payment ${payment.id}`, content);
}

/**
 * @param {Control.Payment} payment
 * @param {(moved: Control.Payment) => void} onMove
 */
function paymentDetails(payment, onMove) {
  const { pixCode } = payment;
  return el("div.content", {},
    facts({
      "Status": statusBadge(payment),
      "Stage": payment.stage,
      "Amount": `${payment.amount} ${payment.currency}`,
      "Reference": payment.reference,
      "Method": payment.method,
      "Account": `${payment.api} / ${payment.account}`,
      "Key": payment.key,
      "Made": `${dateAndTime(payment.createdAt)}, from ${payment.origin}`,
    }),
    section("Change the status", payment.next.length > 0 ? moveForm(payment, onMove) : el("p.muted", {}, "This status is final.")),
    pixCode && section("Pix", el("div.pix", {},
      el("img", { src: `/_sandbox/inspector/qr.png?${new URLSearchParams({ text: pixCode })}`, alt: "The Pix code as a QR code" }),
      el("div.stack", {}, el("pre", {}, pixCode), el("p", {}, copyButton("Copy Pix code", pixCode))))));
}

/**
 * @param {Control.Payment} payment
 * @param {(moved: Control.Payment) => void} onMove
 */
function moveForm(payment, onMove) {
  const move = action(async (event) => onMove(await send("POST", `/payments/${encodeURIComponent(payment.id)}/status`, valuesOf(event.target))));
  return el("form.row", { submit: move },
    el("select", { name: "status", "aria-label": "New status" }, ...payment.next.map((status) => el("option", {}, status))),
    Boolean(payment.stage) && el("input", { name: "stage", placeholder: "Stage (optional)", "aria-label": "Stage" }),
    el("button.primary", { "data-focus": "move" }, "Move payment"),
    el("p.error", { role: "alert" }));
}
