BEGIN IMMEDIATE;

CREATE TABLE IF NOT EXISTS orders (
    id          TEXT PRIMARY KEY,
    cents       INTEGER NOT NULL,
    status      TEXT NOT NULL DEFAULT 'pending',
    placed      REAL NOT NULL, -- Unix time
    key         TEXT NOT NULL, -- the idempotency key and
    request     TEXT NOT NULL, -- the body of every attempt
    payment     TEXT,          -- Bob's id, which a 202 lacks
    external_id TEXT,          -- Bob's other id, which is always there
    pix_code    TEXT
);

-- What the warehouse is told to do.
CREATE TABLE IF NOT EXISTS shipments (
    order_id TEXT NOT NULL REFERENCES orders,
    kind     TEXT NOT NULL CHECK (kind IN ('send', 'recall'))
);

CREATE TABLE IF NOT EXISTS payouts (
    id      TEXT PRIMARY KEY,
    cents   INTEGER NOT NULL,
    status  TEXT NOT NULL DEFAULT 'pending',
    key     TEXT NOT NULL,
    request TEXT NOT NULL,
    payment TEXT,                       -- C2C's orderId
    queued  INTEGER NOT NULL DEFAULT 1, -- calls for the worker that it has yet to answer
    refusal TEXT                        -- set while it waits for a person
);

-- Changes to the sellers' balances.
CREATE TABLE IF NOT EXISTS wallet (
    payout_id TEXT NOT NULL REFERENCES payouts,
    cents     INTEGER NOT NULL
);

-- One row for each order and payout, for the accountant.
CREATE VIEW IF NOT EXISTS books AS
SELECT id AS "order", status, payment, key, cents AS amount_cents,
    (SELECT count(*) FROM shipments WHERE order_id = id AND kind = 'send') AS fulfilled,
    (SELECT count(*) FROM shipments WHERE order_id = id AND kind = 'recall') AS reversed
FROM orders
UNION ALL
SELECT id, status, payment, key, cents,
    (SELECT count(*) FROM wallet WHERE payout_id = id AND wallet.cents < 0),
    (SELECT count(*) FROM wallet WHERE payout_id = id AND wallet.cents > 0)
FROM payouts;

COMMIT;
