"""Payouts, which the shop sends to its sellers through C2C."""

import json
import logging
import os
import sqlite3
import uuid

import db
from providers import Data, Refused, Unknown, c2c, sign_for_c2c

# C2C's final statuses, in the shop's words. Any other is "pending".
STATUSES = {"Completed": "paid", "Failed": "failed", "Cancelled": "failed", "Expired": "failed"}
# A payout only moves to the right, as an order does.
PROGRESS = ["pending", "failed", "paid"]


def queue(payout_id: str, cents: int, name: str, account: str) -> None:
    """Debit the seller and queue the payout in one commit. A repeat does neither."""
    fields = {
        "orderType": "Withdrawal",
        # C2C counts in reais. One division prints as the exact decimal; a whole amount is signed with no ".0".
        "amount": cents / 100 if cents % 100 else cents // 100,
        "currency": "BRL",
        "walletType": "Pix",
        "merchantOrderRef": payout_id,
        "customerAccountName": name,
        "customerAccountNumber": account,
        "callbackUrl": os.environ["SHOP_URL"] + "/hooks/c2c",
    }
    request = json.dumps({**fields, "signature": sign_for_c2c(fields)})
    with db.transaction() as tx:
        if tx.execute("INSERT OR IGNORE INTO payouts (id, cents, key, request) VALUES (?, ?, ?, ?)",
                      [payout_id, cents, str(uuid.uuid4()), request]).rowcount:
            tx.execute("INSERT INTO wallet VALUES (?, ?)", [payout_id, -cents])


def wake(payout_id: str) -> None:
    """Have the worker ask C2C about a payout."""
    db.run("UPDATE payouts SET queued = queued + 1 WHERE id = ?", payout_id)


def send(payout: sqlite3.Row) -> None:
    """Send a payout, or learn how it stands: C2C keeps a key for ever, and a repeat shows the status of now."""
    if payout["status"] == "paid" or payout["refusal"]:
        return
    try:
        record(payout["id"], c2c(payout["request"], payout["key"])["data"])
    except Unknown:
        logging.warning("payout %s is left to the recovery job", payout["id"])
    except Refused as refusal:
        # An earlier attempt may have gone through, so the seller is not credited without a look.
        logging.error("payout %s needs a person: %s", payout["id"], refusal)
        db.run("UPDATE payouts SET refusal = ? WHERE id = ?", str(refusal), payout["id"])


def record(payout_id: str, order: Data) -> None:
    """Book what C2C says. The seller's balance changes in the same commit."""
    status = STATUSES.get(order["status"], "pending")
    with db.transaction() as tx:
        payout = tx.execute("SELECT * FROM payouts WHERE id = ?", [payout_id]).fetchone()
        tx.execute("UPDATE payouts SET payment = ? WHERE id = ?", [order["orderId"], payout_id])
        if PROGRESS.index(status) <= PROGRESS.index(payout["status"]):
            return
        tx.execute("UPDATE payouts SET status = ? WHERE id = ?", [status, payout_id])
        if status == "failed":
            tx.execute("INSERT INTO wallet VALUES (?, ?)", [payout_id, payout["cents"]])
        elif payout["status"] == "failed":  # it was sent after all
            tx.execute("INSERT INTO wallet VALUES (?, ?)", [payout_id, -payout["cents"]])
