"""Charge an order by Pix through Bob, once. Usage: python3 bob.py [ORDER [AMOUNT]]"""

import json
import logging
import sys
from urllib.parse import quote

from once import Client, Data, PaymentError, setting, to_cents


def connect() -> Client:
    return Client(
        base_url=setting("BOB_BASE_URL"),
        headers={"Authorization": f"Bearer {setting('BOB_API_KEY')}"},
        retry_conflict=True,  # Bob's 409: the first attempt is still running
        key_life=55 * 60,  # Bob forgets a key after an hour
    )


def charge(bob: Client, order: str, cents: int, customer: Data) -> Data:
    """Return the transaction. After a 202 its id is None: the Pix code is payable, and Bob has yet
    to save it. That is a success. The externalId finds it later, in a list or a webhook."""
    body = json.dumps({
        "customer": customer,
        "payment": {"product": order, "amountCents": cents},
        "originDomain": "shop.example.com",
    })
    return bob.create(f"bob-{order}", cents, "/api/v1/transactions", body)


def refresh(bob: Client, transaction: Data) -> None:
    """Read the status of now. A replayed answer holds the status of the first attempt."""
    if transaction["id"] is not None:
        transaction.update(bob.read(f"/api/v1/transactions/{quote(transaction['id'], safe='')}"))


BUYER = {
    "name": "Ana Souza", "email": "ana@example.com", "document": "52998224725", "documentType": "CPF",
    "address": {
        "street": "Rua das Flores", "streetNumber": "100", "neighborhood": "Centro",
        "zipCode": "01001000", "city": "São Paulo", "state": "SP",
    },
}


def main(order: str = "INV-7", amount: str = "19.99") -> None:
    try:
        bob = connect()
        made = charge(bob, order, to_cents(amount), BUYER)
    except (PaymentError, ValueError, OSError) as error:
        sys.exit(f"{order}: {error}")
    try:
        refresh(bob, made)
    except PaymentError as error:
        logging.warning("the charge stands, but its status may be old: %s", error)
    print(order, made["externalId"], made["status"])


if __name__ == "__main__":
    main(*sys.argv[1:3])
