"""The shop's server. It leaves out logins, and the check that a seller's balance covers a payout."""

import json
import time

from flask import Flask, abort, request

import db
import orders
import payouts
from providers import Data, signed_by_bob

PRICES = {"lamp": 1999, "chair": 14900}

app = Flask(__name__)
app.config["MAX_CONTENT_LENGTH"] = 1 << 20
db.migrate()


def posted(**kinds: type) -> Data:
    """Return the request's JSON, which must have these fields."""
    body = request.get_json()
    if not isinstance(body, dict):
        abort(400, "the body must be an object")
    for name, kind in kinds.items():
        if type(body.get(name)) is not kind:
            abort(400, f"{name} must be of type {kind.__name__}")
    return body


def show(order_id: str) -> Data:
    order = orders.get(order_id) or abort(404)
    return {"order": order_id, "status": order["status"], "pixCode": order["pix_code"]}


@app.get("/health")
def health() -> str:
    return "ok"


@app.post("/orders/<order_id>/pay")
def pay(order_id: str) -> Data:
    """The checkout form carries the order's id, so that two clicks are one order."""
    form = posted(item=str, customer=dict)
    cents = PRICES.get(form["item"]) or abort(400, "no such item")
    orders.charge(orders.place(order_id, cents, form["customer"]), time.time())
    return show(order_id)


@app.get("/orders/<order_id>")
def return_page(order_id: str) -> Data:
    orders.refresh(orders.get(order_id) or abort(404))
    return show(order_id)


@app.post("/payouts/<int:number>")
def withdraw(number: int) -> tuple[Data, int]:
    form = posted(cents=int, name=str, account=str)
    if form["cents"] <= 0:
        abort(400, "cents must be above 0")
    payouts.queue(f"payout-{number}", form["cents"], form["name"], form["account"])
    return {"payout": number}, 202


@app.post("/hooks/bob")
def bob_webhook() -> str:
    """Answer only after the commit: Bob does not send again what was acknowledged."""
    raw = request.get_data()
    if not signed_by_bob(raw, request.headers.get("X-Webhook-Signature", "")):
        abort(401)
    event = json.loads(raw)
    data = event["data"]
    transaction = {**data, "id": data["transactionId"], "status": event["event"].removeprefix("transaction.")}
    orders.notice(transaction)
    return "ok"


@app.post("/hooks/c2c")
def c2c_callback() -> str:
    """Anyone can post here, so a callback is only a reason to ask C2C."""
    payouts.wake(posted(merchantOrderRef=str)["merchantOrderRef"])
    return "ok"
