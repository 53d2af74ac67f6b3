"""Orders, which buyers pay by Pix through Bob."""

import json
import logging
import sqlite3
import time
import uuid

import db
from providers import Data, Refused, Unknown, bob

DOMAIN = "shop.example.com"
# Bob forgets a key after an hour, and would then make a second payment.
KEY_LIFE = 55 * 60

# Bob's statuses and events, in the shop's words. Any other is "pending".
STATUSES = {"paid": "paid", "refunded": "refunded", "expired": "failed", "cancelled": "failed", "failed": "failed"}
# News comes late, twice and out of order, so an order only moves to the right. Money that arrives
# after an expiry still counts.
PROGRESS = ["pending", "failed", "paid", "refunded"]


def get(order_id: str) -> sqlite3.Row | None:
    return next(iter(db.run("SELECT * FROM orders WHERE id = ?", order_id)), None)


def place(order_id: str, cents: int, customer: Data) -> sqlite3.Row:
    """Commit the order with its key and body before Bob hears of it. A second click finds the first's."""
    request = json.dumps({
        "customer": customer,
        # Bob takes no reference of ours, so the product's name carries it.
        "payment": {"product": f"Order {order_id}", "amountCents": cents},
        "paymentMethod": "pix",
        "originDomain": DOMAIN,
    })
    db.run("INSERT OR IGNORE INTO orders (id, cents, placed, key, request) VALUES (?, ?, ?, ?, ?)",
           order_id, cents, time.time(), str(uuid.uuid4()), request)
    return db.run("SELECT * FROM orders WHERE id = ?", order_id)[0]


def charge(order: sqlite3.Row, now: float) -> None:
    """Ask Bob for the order's Pix, unless it has one. This is safe to repeat."""
    if order["external_id"] or order["status"] != "pending" or now - order["placed"] > KEY_LIFE:
        return
    try:
        record(order["id"], bob("/transactions", order["request"], order["key"])["data"])
    except Unknown:
        logging.warning("order %s is left to the recovery job", order["id"])
    except Refused as refusal:
        logging.error("order %s: %s", order["id"], refusal)
        abandon(order["id"])


def abandon(order_id: str) -> None:
    """Fail an order that has no Pix."""
    db.run("UPDATE orders SET status = 'failed' WHERE id = ? AND external_id IS NULL", order_id)


def refresh(order: sqlite3.Row) -> None:
    """Ask Bob about an open order. A read that fails changes nothing."""
    if order["payment"] and order["status"] == "pending":
        try:
            record(order["id"], bob(f"/transactions/{order['payment']}")["data"])
        except (Unknown, Refused) as error:
            logging.warning("order %s may be out of date: %s", order["id"], error)


def notice(transaction: Data) -> None:
    """Take in a transaction from a webhook or a list. The account may serve other sites too."""
    if transaction["originDomain"] == DOMAIN:
        record(transaction["product"].removeprefix("Order "), transaction)


def record(order_id: str, transaction: Data) -> None:
    """Book what Bob says. All news comes through here, and the goods move in the same commit."""
    status = STATUSES.get(transaction["status"], "pending")
    with db.transaction() as tx:
        order = tx.execute("SELECT * FROM orders WHERE id = ?", [order_id]).fetchone()
        if not order:
            return
        if order["external_id"] not in (None, transaction["externalId"]):
            logging.error("order %s has a second payment, %s", order_id, transaction["externalId"])
            return
        tx.execute(
            "UPDATE orders SET external_id = ?, payment = coalesce(payment, ?), pix_code = coalesce(pix_code, ?)"
            " WHERE id = ?", [transaction["externalId"], transaction["id"], transaction.get("pixCode"), order_id])
        if PROGRESS.index(status) <= PROGRESS.index(order["status"]):
            return
        tx.execute("UPDATE orders SET status = ? WHERE id = ?", [status, order_id])
        if status == "paid":
            tx.execute("INSERT INTO shipments VALUES (?, 'send')", [order_id])
        elif order["status"] == "paid":
            tx.execute("INSERT INTO shipments VALUES (?, 'recall')", [order_id])
