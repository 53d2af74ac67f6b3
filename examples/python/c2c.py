"""Place a deposit order with C2C, once. Usage: python3 c2c.py [ORDER [AMOUNT]]"""

import hmac
import json
import sys

from once import Client, Data, PaymentError, setting, to_cents


def connect() -> Client:
    # The defaults fit: C2C's keys never expire, and its 409 is final (the reference is taken).
    return Client(base_url=setting("C2C_BASE_URL"), headers={"C2C-API-Key": setting("C2C_API_KEY")})


def deposit(c2c: Client, secret: str, order: str, cents: int) -> Data:
    fields = {
        "orderType": "Deposit",
        # One division of up to 15 digits prints as the exact decimal. A whole amount is signed with no ".0".
        "amount": cents / 100 if cents % 100 else cents // 100,
        "currency": "BRL",
        "walletType": "Pix",
        "merchantOrderRef": order,
    }
    body = json.dumps({**fields, "signature": sign(fields, secret)})
    return c2c.create(f"c2c-{order}", cents, "/api/merchant/orders", body)


def sign(fields: Data, secret: str) -> str:
    """The sandbox's algorithm, an HMAC of the sorted, compact JSON. It is not C2C's: before you go
    live, replace it with the one in C2C's signature guide."""
    text = json.dumps(fields, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return hmac.new(secret.encode(), text.encode(), "sha256").hexdigest()


def main(order: str = "INV-7", amount: str = "19.99") -> None:
    try:
        made = deposit(connect(), setting("C2C_SIGNING_SECRET"), order, to_cents(amount))
    except (PaymentError, ValueError, OSError) as error:
        sys.exit(f"{order}: {error}")
    print(order, made["orderId"], made["status"])


if __name__ == "__main__":
    main(*sys.argv[1:3])
