// Writes numbers and times for people.

/**
 * @param {number} number
 * @param {string} noun
 */
export function count(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/**
 * Writes the time from one instant to another.
 * @param {string} from
 * @param {string} to
 */
export function elapsed(from, to) {
  const ms = Date.parse(to) - Date.parse(from);
  if (ms < 1) return "<1 ms";
  if (ms < 1000) return `${ms} ms`;
  if (ms < 120000) return `${(ms / 1000).toFixed(1)} s`;
  return `${Math.round(ms / 60000)} min`;
}

/**
 * Writes the time of day in the viewer's zone.
 * @param {string} instant
 */
export function timeOfDay(instant) {
  return new Date(instant).toTimeString().slice(0, 8);
}

/**
 * Writes the date and time in the viewer's zone.
 * @param {string} instant
 */
export function dateAndTime(instant) {
  return `${new Date(instant).toLocaleDateString("en", { dateStyle: "medium" })}, ${timeOfDay(instant)}`;
}

/**
 * Shortens text in the middle, since keys often differ only at their end.
 * @param {string} text
 * @param {number} most
 */
export function abridge(text, most) {
  const half = Math.floor((most - 1) / 2);
  return text.length <= most ? text : `${text.slice(0, half)}…${text.slice(-half)}`;
}
