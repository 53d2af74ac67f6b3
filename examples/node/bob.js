// Charges an order by Pix through Bob, once. Usage: node bob.js [ORDER [AMOUNT]]
'use strict';

const { Client, setting, toCents } = require('./once');

/**
 * After a 202 the id is null: the Pix code is payable, and Bob has yet to save it. That is a success.
 * The externalId finds it later, in a list or a webhook.
 * @typedef {{id: string | null, externalId: string, status: string, pixCode: string}} Transaction
 */

function connect() {
  return new Client({
    baseUrl: setting('BOB_BASE_URL'),
    headers: { Authorization: `Bearer ${setting('BOB_API_KEY')}` },
    retryConflict: true, // Bob's 409: the first attempt is still running
    keyLifeMs: 55 * 60 * 1000, // Bob forgets a key after an hour
  });
}

/**
 * @param {Client} bob
 * @param {string} order
 * @param {number} cents
 * @param {object} customer
 */
async function charge(bob, order, cents, customer) {
  const body = JSON.stringify({
    customer,
    payment: { product: order, amountCents: cents },
    originDomain: 'shop.example.com',
  });
  return /** @type {Transaction} */ (await bob.create(`bob-${order}`, cents, '/api/v1/transactions', body));
}

/**
 * Reads the status of now. A replayed answer holds the status of the first attempt.
 * @param {Client} bob
 * @param {Transaction} transaction
 */
async function refresh(bob, transaction) {
  if (transaction.id === null) return;
  Object.assign(transaction, await bob.read(`/api/v1/transactions/${encodeURIComponent(transaction.id)}`));
}

const BUYER = {
  name: 'Ana Souza', email: 'ana@example.com', document: '52998224725', documentType: 'CPF',
  address: {
    street: 'Rua das Flores', streetNumber: '100', neighborhood: 'Centro',
    zipCode: '01001000', city: 'São Paulo', state: 'SP',
  },
};

/**
 * @param {string} order
 * @param {string} amount
 */
async function main(order, amount) {
  const bob = connect();
  const made = await charge(bob, order, toCents(amount), BUYER);
  await refresh(bob, made).catch((error) => {
    console.error(`the charge stands, but its status may be old: ${error.message}`);
  });
  console.log(order, made.externalId, made.status);
}

if (require.main === module) {
  const [order = 'INV-7', amount = '19.99'] = process.argv.slice(2);
  main(order, amount).catch((error) => {
    console.error(`${order}: ${error.message}`);
    process.exitCode = 1;
  });
}

module.exports = { connect, charge, refresh };
