// Places a deposit order with C2C, once. Usage: node c2c.js [ORDER [AMOUNT]]
'use strict';

const { createHmac } = require('node:crypto');
const { Client, setting, toCents } = require('./once');

/** @typedef {{orderId: string, status: string}} Placed */

// The defaults fit: C2C's keys never expire, and its 409 is final (the reference is taken).
function connect() {
  return new Client({ baseUrl: setting('C2C_BASE_URL'), headers: { 'C2C-API-Key': setting('C2C_API_KEY') } });
}

/**
 * @param {Client} c2c
 * @param {string} secret
 * @param {string} order
 * @param {number} cents
 */
async function deposit(c2c, secret, order, cents) {
  const fields = {
    orderType: 'Deposit',
    amount: cents / 100, // one division of up to 15 digits prints as the exact decimal
    currency: 'BRL',
    walletType: 'Pix',
    merchantOrderRef: order,
  };
  const body = JSON.stringify({ ...fields, signature: sign(fields, secret) });
  return /** @type {Placed} */ (await c2c.create(`c2c-${order}`, cents, '/api/merchant/orders', body));
}

/**
 * The sandbox's algorithm, an HMAC of the sorted, compact JSON. It is not C2C's: before you go live,
 * replace it with the one in C2C's signature guide.
 * @param {Record<string, string | number>} fields
 * @param {string} secret
 */
function sign(fields, secret) {
  return createHmac('sha256', secret).update(JSON.stringify(fields, Object.keys(fields).sort())).digest('hex');
}

/**
 * @param {string} order
 * @param {string} amount
 */
async function main(order, amount) {
  const made = await deposit(connect(), setting('C2C_SIGNING_SECRET'), order, toCents(amount));
  console.log(order, made.orderId, made.status);
}

if (require.main === module) {
  const [order = 'INV-7', amount = '19.99'] = process.argv.slice(2);
  main(order, amount).catch((error) => {
    console.error(`${order}: ${error.message}`);
    process.exitCode = 1;
  });
}

module.exports = { connect, deposit };
