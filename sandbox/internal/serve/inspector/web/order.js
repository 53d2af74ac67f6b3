// Names the order in a create's body. The timelines know nothing else of either provider.
import { leaves } from "./json.js";

/**
 * Returns what was ordered, by whom and for how much. A part that the body lacks is empty.
 * @param {Control.Request} request
 */
export function orderIn(request) {
  const values = leaves(request.kind === "create" ? request.request.body : "");
  /** @param {string} path */
  const text = (path) => {
    const token = values.get(path) || "";
    return token.startsWith('"') ? String(JSON.parse(token)) : token.replace(/^null$/, "");
  };
  if (request.api === "bob") {
    const cents = text("payment.amountCents");
    const amount = /^\d+$/.test(cents) ? cents.padStart(3, "0").replace(/\d\d$/, ".$& BRL") : "";
    return { name: text("payment.product"), customer: text("customer.name"), amount };
  }
  const amount = text("amount") && `${text("amount")} ${text("currency")}`;
  return { name: text("merchantOrderRef"), customer: text("customerAccountName"), amount };
}
