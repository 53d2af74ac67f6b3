"""Sends the payouts that are queued. Run one."""

import time

import db
import payouts


def work() -> None:
    for payout in db.run("SELECT * FROM payouts WHERE queued > 0"):
        payouts.send(payout)
        # Only now, so that neither a crash nor a callback in the meantime is lost.
        db.run("UPDATE payouts SET queued = queued - ? WHERE id = ?", payout["queued"], payout["id"])


if __name__ == "__main__":
    db.migrate()
    while True:
        work()
        time.sleep(0.1)
