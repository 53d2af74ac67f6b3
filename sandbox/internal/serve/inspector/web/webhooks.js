// The Webhooks tab.
import { action } from "./actions.js";
import { newest, send } from "./api.js";
import { el, reconcile } from "./dom.js";
import { abridge } from "./format.js";
import { webhookTrack } from "./timeline.js";
import { apiTag } from "./widgets.js";

const MAX_ON_TIMELINES = 500;

/** @type {import("./listing.js").View} */
export const webhooksView = {
  path: "/webhooks",
  noun: "webhook",
  filters: ["payment", "api", "state"],
  statusHint: "",
  whenEmpty: "No webhooks yet. Start the sandbox with --webhook-url, or give an order a callbackUrl.",
  prepare: async (webhooks) => (list) => reconcile(list, webhooks, webhookCard),
};

/**
 * Fetches the webhooks about some payments, oldest first.
 * @param {(string | undefined)[]} payments
 * @returns {Promise<Control.Delivery[]>}
 */
export async function webhooksOf(payments) {
  const payment = [...new Set(payments)].filter(Boolean).join(",");
  return payment ? (await newest("/webhooks", MAX_ON_TIMELINES, { payment })).items.reverse() : [];
}

/** @param {Control.Delivery} webhook */
function webhookCard(webhook) {
  const resend = action(() => send("POST", `/webhooks/${webhook.id}/resend`));
  return el("article.card.operation", {},
    el("header", {},
      apiTag(webhook.api),
      el("h3", {}, webhook.event),
      el("span.muted", {}, abridge(webhook.url, 80)),
      el("span.badges", {}, el("button", { type: "button", "data-focus": `resend ${webhook.id}`, click: resend }, "Resend"))),
    el("p.error", { role: "alert" }),
    webhookTrack(webhook));
}
