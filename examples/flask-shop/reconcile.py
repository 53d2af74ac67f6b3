"""The recovery job: it finds what lost answers and lost webhooks left open. Run it every few minutes."""

import argparse
import time
from datetime import date, datetime

import db
import orders
import payouts
from providers import Refused, Unknown, bob

# How long after a purchase a refund is still looked for.
LOOK_BACK = 30 * 24 * 3600


def sync(now: float) -> None:
    """Book Bob's recent transactions. New ones push the rest down the list, so some may come twice."""
    since = date.fromtimestamp(now - LOOK_BACK)
    page = pages = 1
    while page <= pages:
        answer = bob(f"/transactions?dateFrom={since}&limit=100&page={page}")
        for transaction in answer["data"]:
            orders.notice(transaction)
        page, pages = page + 1, answer["meta"]["totalPages"]


def recover_orders(now: float) -> None:
    sync(now)
    for order in db.run("SELECT * FROM orders WHERE status = 'pending' AND external_id IS NULL"):
        if now - order["placed"] > orders.KEY_LIFE:
            orders.abandon(order["id"])  # the whole list has no Pix for it, and its key is too old to send
        else:
            orders.charge(order, now)


def recover_payouts() -> None:
    for payout in db.run("SELECT * FROM payouts WHERE status = 'pending' AND queued = 0"):
        payouts.send(payout)


def timestamp(text: str) -> float:
    return datetime.fromisoformat(text).timestamp()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--now", type=timestamp, default=time.time(), help="the time to go by, in RFC 3339")
    now = parser.parse_args().now
    recover_payouts()
    try:
        recover_orders(now)
    except (Unknown, Refused) as error:
        raise SystemExit(f"Bob's list could not be read: {error}")
