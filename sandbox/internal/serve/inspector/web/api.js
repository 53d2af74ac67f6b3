// Calls the control API, in the namespace that the page's URL names.

const TOKEN_KEY = "paysandbox-admin-token";

export const namespace = new URLSearchParams(location.search).get("namespace") || "default";

/** An error answer. Any other failure of a call means that the sandbox was not reached. */
export class Refusal extends Error {
  /** @param {{status: number, detail: string}} problem */
  constructor({ status, detail }) {
    super(detail);
    this.status = status;
  }
}

function adminToken() {
  return sessionStorage.getItem(TOKEN_KEY) || "";
}

/** @param {string} token */
export function setAdminToken(token) {
  sessionStorage.setItem(TOKEN_KEY, token);
}

/**
 * @param {string} path
 * @param {Record<string, string>} [query]
 */
export function get(path, query = {}) {
  return call("GET", path, query);
}

/**
 * Reads the latest items of a listing, newest first.
 * @param {string} path
 * @param {number} limit
 * @param {Record<string, string>} [query]
 * @returns {Promise<Control.List<any>>}
 */
export function newest(path, limit, query = {}) {
  return get(path, { ...query, order: "newest", limit: String(limit) });
}

/**
 * Fetches the operations that hold some requests, or the payments that those show.
 * @param {Control.Request[]} requests
 * @returns {Promise<Control.Operation[]>}
 */
export async function operationsOf(requests) {
  const request = requests.map(({ id }) => id).join(",");
  return request ? (await get("/operations", { request, limit: "1000" })).items : [];
}

/**
 * @param {string} method
 * @param {string} path
 * @param {unknown} [body]
 */
export function send(method, path, body) {
  return call(method, path, {}, body);
}

/**
 * @param {string} method
 * @param {string} path
 * @param {Record<string, string>} query
 * @param {unknown} [body]
 * @returns {Promise<any>}
 */
async function call(method, path, query, body) {
  const parameters = new URLSearchParams([...Object.entries(query).filter(([, value]) => value), ["namespace", namespace]]);
  // A header takes bytes, one to a character.
  const token = String.fromCharCode(...new TextEncoder().encode(adminToken()));
  const response = await fetch(`/_sandbox${path}?${parameters}`, {
    method,
    headers: token ? { Authorization: `Bearer ${token}` } : {},
    body: JSON.stringify(body),
  });
  if (!response.ok) throw new Refusal(await response.json());
  return response.status === 204 ? undefined : response.json();
}
