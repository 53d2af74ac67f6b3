// Starts the report: one file, with the run's results in it as JSON.
import { byId, el } from "./dom.js";
import { count } from "./format.js";
import { groupOperations } from "./operations.js";
import { operationCard } from "./timeline.js";
import { openFinding, resultTone, verdictBanner } from "./verdict.js";
import { badge } from "./widgets.js";

/**
 * @typedef {object} ScenarioReport
 * @property {string} name
 * @property {string} description
 * @property {string} result
 * @property {Control.Verdict} verdict
 * @property {Control.Request[]} requests
 * @property {Control.Delivery[]} webhooks
 */

/** How many timelines are drawn at a time. */
const BATCH = 50;

/** @param {{result: string, scenarios: ScenarioReport[]}} report */
function showReport({ result, scenarios }) {
  const results = scenarios.map((scenario) => scenario.result);
  const tally = [...new Set(results)].map((kind) => `${results.filter((other) => other === kind).length} ${kind}`);
  const firstFailure = scenarios.find((scenario) => scenario.result === "fail");
  byId("scenarios").append(
    el(`div.card.verdict.${resultTone(result)}`, {},
      el("header", {}, el("span.mark"), el("h2", {}, result), el("span", {}, [count(scenarios.length, "scenario"), ...tally].join(" · ")))),
    ...scenarios.map((scenario) => scenarioSection(scenario, scenario === firstFailure || scenarios.length === 1)));
}

/**
 * A scenario's timelines are drawn when it is first opened, since a run may have thousands.
 * @param {ScenarioReport} scenario
 * @param {boolean} open
 */
function scenarioSection(scenario, open) {
  const section = el("details.card.scenario", { open },
    el("summary", {},
      badge(resultTone(scenario.result), scenario.result),
      el("span", {}, el("strong", {}, scenario.name), " ", el("span.muted", {}, scenario.description)),
      el("span.note", {}, [...new Set(scenario.verdict.findings.map((finding) => finding.id))].join(", "))));
  section.addEventListener("toggle", () => section.append(scenarioContent(scenario)), { once: true });
  return section;
}

/** @param {ScenarioReport} scenario */
function scenarioContent({ result, verdict, requests, webhooks }) {
  const operations = groupOperations(requests, webhooks, verdict.findings, { partial: false });
  // What was found, then what met a fault, then the rest: each in its order of arrival.
  /** @param {import("./operations.js").Operation} operation */
  const rank = (operation) => (operation.findings.length > 0 ? 0 : operation.requests.some((request) => request.faults) ? 1 : 2);
  operations.sort((a, b) => rank(a) - rank(b));

  const more = el("button", { type: "button", click: drawBatch });
  function drawBatch() {
    more.before(...operations.splice(0, BATCH).map(operationCard));
    more.textContent = `Show more (${count(operations.length, "operation")} left)`;
    more.hidden = operations.length === 0;
  }
  const content = el("div.stack", {},
    verdictBanner({ ...verdict, result }, (finding) => () => openFinding(finding, requests, webhooks, verdict.findings)),
    more);
  drawBatch();
  return content;
}

showReport(JSON.parse(byId("data").textContent || ""));
