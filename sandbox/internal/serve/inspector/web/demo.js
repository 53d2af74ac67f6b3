// Plays a merchant whose request times out after the payment was made.
import { get, send } from "./api.js";
import { refresh } from "./poll.js";
import { SAMPLE } from "./sample.js";

/** How long the merchant waits for an answer, once its request has got as far as it will. */
const PATIENCE_MS = 1200;

/**
 * @param {Control.Namespace} namespace
 * @param {boolean} keepsKey Whether the retry has the first attempt's idempotency key, as it should.
 */
export async function playDemo({ env }, keepsKey) {
  const newKey = () => `demo-${crypto.getRandomValues(new Uint32Array(1))[0].toString(16)}`;
  /** @type {(key: string, signal?: AbortSignal) => Promise<Response>} */
  const charge = (key, signal) => fetch(SAMPLE.path, {
    method: "POST",
    headers: {
      "Authorization": `Bearer ${env[SAMPLE.keyVariable]}`,
      "Content-Type": "application/json",
      "Idempotency-Key": key,
    },
    body: JSON.stringify(SAMPLE.body),
    credentials: "omit",
    signal,
  });

  const key = newKey();
  // A hang, because a browser answers a broken connection by resending in silence.
  await send("POST", "/faults", { match: { idempotencyKey: key }, at: "after-commit", do: "hang" });
  const timeout = new AbortController();
  const first = charge(key, timeout.signal).catch(() => undefined);
  await get("/requests", { key, wait: "10s" });
  refresh();
  await new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
  timeout.abort();
  await first;
  await (await charge(keepsKey ? key : newKey())).text();
}
