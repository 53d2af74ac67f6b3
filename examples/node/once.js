// Sends a payment request so that it takes effect once, whatever the network does and wherever the
// process dies. This is the part that bob.js and c2c.js share.
'use strict';

const { randomUUID } = require('node:crypto');
const { existsSync } = require('node:fs');
const fs = require('node:fs/promises');
const { dirname, join } = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');

const MAX_ATTEMPTS = 6;
// The longest pause that is waited out here and not left to the caller.
const MAX_RETRY_AFTER_MS = 60 * 1000;

/** The payment may exist. Never show this as a failure. */
class Unknown extends Error {}
/** The payment may exist, and a retry is no longer safe. */
class KeyTooOld extends Error {}
/** The same request will never succeed. */
class Refused extends Error {}

/**
 * @typedef {object} Provider
 * @property {string} baseUrl
 * @property {Record<string, string>} headers
 * @property {boolean} [retryConflict] its 409 means "still working on it"
 * @property {number} [keyLifeMs] how long a key is safe to send again; for ever if left out
 */

/** @typedef {Record<string, unknown>} Data the `data` of an answer */

class Client {
  /** @param {Provider} provider */
  constructor(provider) {
    this.provider = provider;
    // The folder holds each order's request and result. It stands in for your orders table.
    this.dir = process.env.PAYSANDBOX_RUN_DIR || setting('PAYMENTS_DIR');
    this.timeoutMs = milliseconds('PAYMENTS_TIMEOUT_MS', '35000');
    this.backoffMs = milliseconds('PAYMENTS_BACKOFF_MS', '500');
  }

  /**
   * Posts an order. Call it again with the same name after a crash or Unknown: it sends the first
   * call's key and body, or returns the stored result.
   * @param {string} name
   * @param {number} cents
   * @param {string} path
   * @param {string} body
   * @returns {Promise<Data>}
   */
  async create(name, cents, path, body) {
    const file = join(this.dir, encodeURIComponent(name));
    const stored = await keepFirst(`${file}.request`, { key: randomUUID(), body, cents, made: Date.now() });
    if (stored.cents !== cents) throw new Error(`${name} was first sent with another amount`);
    if (existsSync(`${file}.result`)) return JSON.parse(await fs.readFile(`${file}.result`, 'utf8'));

    const headers = { ...this.provider.headers, 'Content-Type': 'application/json', 'Idempotency-Key': stored.key };
    const deadline = stored.made + (this.provider.keyLifeMs || Infinity);
    const data = await this.send(path, { method: 'POST', headers, body: stored.body }, deadline);
    return keepFirst(`${file}.result`, data);
  }

  /** @param {string} path */
  read(path) {
    return this.send(path, { headers: this.provider.headers }, Infinity);
  }

  /**
   * Repeats a request until it has a whole answer or a definite refusal.
   * @private
   * @param {string} path
   * @param {RequestInit} request
   * @param {number} deadline from then on, the provider may take the key for a new one
   * @returns {Promise<Data>}
   */
  async send(path, request, deadline) {
    for (let attempt = 1; Date.now() < deadline; attempt++) {
      let retryAfterMs = 0;
      try {
        // @ts-ignore: TypeScript 4.8 does not know AbortSignal.timeout.
        const signal = AbortSignal.timeout(this.timeoutMs); // covers the body too
        const response = await fetch(this.provider.baseUrl + path, { ...request, signal, redirect: 'manual' });
        retryAfterMs = parseRetryAfter(response.headers.get('Retry-After') || '');
        return await this.dataOf(response);
      } catch (error) {
        if (error instanceof Refused) throw error;
        if (attempt === MAX_ATTEMPTS || retryAfterMs > MAX_RETRY_AFTER_MS) {
          throw new Unknown(`outcome unknown, try the same order again later: ${error}`);
        }
        console.error(`attempt ${attempt}: ${error}`);
      }
      // The jitter keeps clients that failed together from coming back together.
      await sleep(retryAfterMs + this.backoffMs * 2 ** (attempt - 1) * (1 + Math.random()) / 2);
    }
    throw new KeyTooOld('the key is too old to send again, look the payment up at the provider');
  }

  /**
   * @private
   * @param {Response} response
   * @returns {Promise<Data>}
   */
  async dataOf(response) {
    const { status } = response;
    const body = await response.text(); // throws if the body is cut short
    if (status >= 500 || status === 429 || (status === 409 && this.provider.retryConflict)) {
      throw new Error(`HTTP ${status}`);
    }
    if (!response.ok) throw new Refused(`refused: HTTP ${status} ${body}`);
    // A 2xx that cannot be read is no answer: ask again.
    const { data } = JSON.parse(body);
    if (!data) throw new Error(`HTTP ${status} without data`);
    return data;
  }
}

/**
 * Reads seconds or a date, as milliseconds. Anything else is no pause.
 * @param {string} value
 */
function parseRetryAfter(value) {
  return /^\d+$/.test(value) ? Number(value) * 1000 : Math.max(0, Date.parse(value) - Date.now() || 0);
}

/**
 * Stores a value unless the file exists, and returns what the file holds. In a database it is
 * INSERT ... ON CONFLICT DO NOTHING, a commit, and a SELECT.
 * @template T
 * @param {string} file
 * @param {T} value
 * @returns {Promise<T>}
 */
async function keepFirst(file, value) {
  const draft = join(dirname(file), `draft-${randomUUID()}`);
  try {
    await fs.writeFile(draft, JSON.stringify(value), { mode: 0o600 });
    await flush(draft);
    // A link appears whole or not at all, and of two workers only one can make it.
    await fs.link(draft, file).catch((error) => {
      if (error.code !== 'EEXIST') throw error;
    });
  } finally {
    await fs.rm(draft, { force: true });
  }
  await flush(dirname(file));
  return JSON.parse(await fs.readFile(file, 'utf8'));
}

/** @param {string} path a file or a folder */
async function flush(path) {
  const handle = await fs.open(path);
  await handle.sync().finally(() => handle.close());
}

/**
 * Reads an amount such as "19.99" digit by digit. In floating point, 19.99 * 100 is below 1999.
 * @param {string} amount
 */
function toCents(amount) {
  const parts = /^(\d{1,13})(?:\.(\d{1,2}))?$/.exec(amount);
  if (!parts) throw new Error(`"${amount}" is not an amount such as 19.99`);
  return Number(parts[1] + (parts[2] || '').padEnd(2, '0'));
}

/** @param {string} name an environment variable that must be set */
function setting(name) {
  const value = process.env[name];
  if (!value) throw new Error(`set ${name}`);
  return value;
}

/**
 * @param {string} name
 * @param {string} fallback
 */
function milliseconds(name, fallback) {
  const value = Number(process.env[name] || fallback);
  if (!Number.isInteger(value) || value < 1) throw new Error(`${name} must be a whole number above 0`);
  return value;
}

module.exports = { Client, Unknown, KeyTooOld, Refused, setting, toCents };
