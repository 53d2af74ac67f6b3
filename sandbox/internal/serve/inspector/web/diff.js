// Shows what a client changed between two attempts.
import { el } from "./dom.js";
import { abridge } from "./format.js";
import { leaves } from "./json.js";
import { section } from "./widgets.js";

const MAX_DIFFERENCES = 50;

/**
 * Compares each create with the one before it, where they differ.
 * @param {Control.Request[]} requests Oldest first.
 */
export function comparisons(requests) {
  const attempts = requests.filter((request) => request.kind === "create" && !request.copyOf);
  return attempts.slice(1).flatMap((later, i) => {
    const earlier = attempts[i];
    return earlier.key === later.key && earlier.request.body === later.request.body ? [] : [comparison(earlier, later)];
  });
}

/**
 * @param {Control.Request} earlier
 * @param {Control.Request} later
 */
function comparison(earlier, later) {
  const inBody = bodyDifferences(earlier.request.body, later.request.body);
  const rows = earlier.key === later.key ? inBody : [{ field: "Idempotency-Key", before: earlier.key, after: later.key }, ...inBody];
  /** @type {(tag: string, value?: string) => HTMLElement} */
  const cell = (tag, value) => el("td", {}, value ? el(tag, {}, abridge(value, 400)) : el("span.muted", {}, "absent"));
  const sameBody = earlier.request.body === later.request.body ? "The bodies are the same." : "The bodies differ only in spacing or order.";
  return section(`What changed from ${earlier.id} to ${later.id}`,
    rows.length > 0 && el("table.diff", {},
      el("tr", {}, ...["Field", earlier.id, later.id].map((title) => el("th", { scope: "col" }, title))),
      ...rows.slice(0, MAX_DIFFERENCES).map((row) => el("tr", {}, el("th", { scope: "row" }, row.field), cell("del", row.before), cell("ins", row.after)))),
    rows.length > MAX_DIFFERENCES && el("p.muted", {}, `${rows.length - MAX_DIFFERENCES} more fields differ.`),
    inBody.length === 0 && el("p.muted", {}, sameBody));
}

/**
 * @param {string} earlier
 * @param {string} later
 * @returns {{field: string, before?: string, after?: string}[]}
 */
function bodyDifferences(earlier, later) {
  const [before, after] = [leaves(earlier), leaves(later)];
  if (before.size === 0 || after.size === 0) {
    return earlier === later ? [] : [{ field: "The whole body", before: earlier, after: later }];
  }
  return [...new Set([...before.keys(), ...after.keys()])]
    .map((field) => ({ field, before: before.get(field), after: after.get(field) }))
    .filter((row) => row.before !== row.after);
}
