// Keeps the page up to date by asking. The sandbox keeps nothing for a viewer, so a stalled one costs
// it nothing, and a reset or a restart is just another answer.

const SHORTEST_REST_MS = 700;

/** A task rests this many times as long as it ran, so that it takes little of a busy sandbox's time. */
const REST_FACTOR = 9;

/** A sandbox that was suspended must not put the page to sleep for nine times as long. */
const LONGEST_REST_MS = 15000;

const alarm = new EventTarget();

/** Makes every task run again now. */
export function refresh() {
  alarm.dispatchEvent(new Event("ring"));
}

/**
 * Runs a task again and again while the page is visible, one run at a time.
 * @param {() => Promise<void>} task It must not throw.
 */
export async function poll(task) {
  let wake = () => {};
  alarm.addEventListener("ring", () => wake());
  document.addEventListener("visibilitychange", () => wake());
  for (;;) {
    // Made before the run, so that a refresh during it leads to another.
    const woken = new Promise((resolve) => (wake = () => resolve(undefined)));
    const started = performance.now();
    if (!document.hidden) await task();
    const rest = Math.max(SHORTEST_REST_MS, Math.min(REST_FACTOR * (performance.now() - started), LONGEST_REST_MS));
    const timer = setTimeout(wake, rest);
    await woken;
    clearTimeout(timer);
  }
}
