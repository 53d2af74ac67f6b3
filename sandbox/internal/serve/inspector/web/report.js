// Starts the report: one file, with the run's results in it as JSON.
import { cardsOf } from "./cards.js";
import { byId, el } from "./dom.js";
import { count } from "./format.js";
import { operationCard } from "./timeline.js";
import { openFinding, resultTone, verdictBanner } from "./verdict.js";
import { badge } from "./widgets.js";

/**
 * @typedef {object} ScenarioReport
 * @property {string} name
 * @property {string} description
 * @property {string} result
 * @property {Control.Verdict} verdict
 * @property {string[]} notes
 * @property {Control.Operation[]} operations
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
function scenarioContent({ result, verdict, notes, ...records }) {
  const cards = cardsOf(records, verdict.findings);
  // What was found, then what met a fault, then the rest: each in its order of arrival.
  /** @param {import("./cards.js").Card} card */
  const rank = (card) => (card.findings.length > 0 ? 0 : card.requests.some((request) => request.faults) ? 1 : 2);
  cards.sort((a, b) => rank(a) - rank(b));

  const more = el("button", { type: "button", click: drawBatch });
  function drawBatch() {
    more.before(...cards.splice(0, BATCH).map(operationCard));
    more.textContent = `Show more (${count(cards.length, "operation")} left)`;
    more.hidden = cards.length === 0;
  }
  const content = el("div.stack", {},
    verdictBanner({ ...verdict, result }, (finding) => () => openFinding(finding, records, verdict.findings)),
    ...notes.map((note) => el("p.callout.warn", {}, note)),
    more);
  drawBatch();
  return content;
}

showReport(JSON.parse(byId("data").textContent || ""));
