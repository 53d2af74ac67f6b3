// Shows a verdict, and a finding with its evidence.
import { cardsOf } from "./cards.js";
import { comparisons } from "./diff.js";
import { el } from "./dom.js";
import { count } from "./format.js";
import { operationCard, webhookTrack } from "./timeline.js";
import { badge, facts, fold, openPanel, section, severityTone } from "./widgets.js";

/** More findings than this are folded, to keep the traffic in sight. */
const MAX_UNFOLDED = 3;

/** The findings that are about two attempts, or two orders, being unlike. */
const COMPARED = ["duplicate-payment", "key-changed", "body-changed", "key-reused"];

/**
 * @param {string} result
 * @returns {import("./widgets.js").Tone}
 */
export function resultTone(result) {
  return result === "pass" ? "good" : result === "fail" ? "bad" : result === "skipped" ? "plain" : "wait";
}

/**
 * @param {Control.Verdict} verdict
 * @param {(finding: Control.Finding) => (event: Event) => unknown} opener Makes the listener that opens a finding.
 */
export function verdictBanner(verdict, opener) {
  const rows = verdict.findings.map((finding) => findingRow(finding, opener(finding)));
  const folded = rows.splice(MAX_UNFOLDED);
  return el(`div.card.verdict.${resultTone(verdict.result)}`, {},
    el("header", {}, el("span.mark"), el("h2", {}, verdict.result), el("span", {}, verdictSummary(verdict))),
    ...rows,
    folded.length > 0 && fold("findings", count(folded.length, "more finding"), el("div.scroll", {}, ...folded)),
    ...(verdict.reasons || []).map((reason) => el("p.reason", {}, reason)));
}

/**
 * @param {Control.Finding} finding
 * @param {(event: Event) => unknown} open
 */
function findingRow(finding, open) {
  const [headline] = finding.message.split(/(?<=\.) /, 1);
  return el("button.finding", { type: "button", "data-focus": `${finding.id} ${finding.requests[0]}`, click: open },
    badge(severityTone(finding), finding.id),
    el("span.story", {}, headline, el("span.muted", {}, finding.message.slice(headline.length))));
}

/** @param {Control.Verdict} verdict */
function verdictSummary({ result, findings, usage }) {
  const errors = findings.filter((finding) => finding.severity === "error").length;
  const warnings = findings.length - errors;
  /** @param {"payments" | "operations"} what */
  const sum = (what) => Object.values(usage).reduce((total, counts) => total + counts[what], 0);
  return [
    result === "pass" && "No payment was lost or doubled",
    errors > 0 && count(errors, "error"),
    warnings > 0 && count(warnings, "warning"),
    sum("operations") > 0 && `${count(sum("payments"), "payment")} from ${count(sum("operations"), "operation")}`,
  ].filter(Boolean).join(" · ");
}

/**
 * @param {Control.Finding} finding
 * @param {import("./cards.js").Records} records The requests that the finding does not cite are left out.
 * @param {Control.Finding[]} findings All of the verdict's.
 */
export function openFinding(finding, { operations, requests, webhooks }, findings) {
  const cited = requests.filter((request) => finding.requests.includes(request.id));
  const cards = cardsOf({ operations, requests: cited, webhooks }, findings);
  const drawn = cards.flatMap((card) => card.webhooks);
  const citedWebhooks = webhooks.filter((webhook) => (finding.webhooks || []).includes(webhook.id) && !drawn.includes(webhook));
  const missing = finding.requests.length - cited.length;
  openPanel(finding.id,
    el(`p.callout.${severityTone(finding)}`, {}, finding.message),
    finding.fix && section("Fix", el("p", {}, finding.fix)),
    finding.rows && section("Your books", ...finding.rows.map((row) => facts({
      Order: row.order, Status: row.status, Payment: row.payment, Key: row.key, Amount: row.amount,
      Fulfilled: row.fulfilled?.toString(), Reversed: row.reversed?.toString(),
    }))),
    finding.ledger && section("At the provider", ...finding.ledger.map((payment) => facts({
      Payment: payment.id, Amount: `${payment.amount} ${payment.currency}`, Status: payment.history?.map((step) => step.status).join(" → "),
    }))),
    cards.length > 0 && section("Attempts", el("div.stack", {}, ...cards.map(operationCard))),
    citedWebhooks.length > 0 && section("Webhooks", el("div.card.operation", {}, ...citedWebhooks.map(webhookTrack))),
    missing > 0 && el("p.muted", {}, `${count(missing, "request")} of this finding can no longer be shown.`),
    ...(COMPARED.includes(finding.id) ? comparisons(cited) : []));
}
