// Plays a merchant whose request times out after the payment was made.
import { get, send } from "./api.js";
import { refresh } from "./poll.js";

/** How long the merchant waits for an answer, once its request has got as far as it will. */
const PATIENCE_MS = 1200;

const DEMO_ORDER = {
  customer: {
    name: "Maria Souza",
    document: "52998224725",
    documentType: "CPF",
    email: "maria@example.com",
    address: { street: "Rua das Flores", streetNumber: "12", neighborhood: "Centro", zipCode: "01001000", city: "São Paulo", state: "SP" },
  },
  payment: { amountCents: 14990, product: "Concert ticket" },
  originDomain: "shop.example.com",
  paymentMethod: "pix",
};

/**
 * @param {string} apiKey
 * @param {boolean} keepsKey Whether the retry has the first attempt's idempotency key, as it should.
 */
export async function playDemo(apiKey, keepsKey) {
  const newKey = () => `demo-${crypto.getRandomValues(new Uint32Array(1))[0].toString(16)}`;
  /** @type {(key: string, signal?: AbortSignal) => Promise<Response>} */
  const charge = (key, signal) => fetch("/api/v1/transactions", {
    method: "POST",
    headers: {
      "Authorization": `Bearer ${apiKey}`,
      "Content-Type": "application/json",
      "Idempotency-Key": key,
      // Without it, a receiver that acknowledges the first payment's webhook makes the retry look like a new order.
      "X-Sandbox-Operation": DEMO_ORDER.payment.product,
    },
    body: JSON.stringify(DEMO_ORDER),
    credentials: "omit",
    signal,
  });

  const key = newKey();
  // A hang, because a browser answers a broken connection by resending in silence.
  await send("POST", "/faults", { match: { api: "bob", idempotencyKey: key }, at: "after-commit", do: "hang" });
  const timeout = new AbortController();
  const first = charge(key, timeout.signal).catch(() => undefined);
  await get("/requests", { key, wait: "10s" });
  refresh();
  await new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
  timeout.abort();
  await first;
  await (await charge(keepsKey ? key : newKey())).text();
}
