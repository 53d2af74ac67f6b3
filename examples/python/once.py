"""Send a payment request so that it takes effect once, whatever the network does and wherever the
process dies. This is the part that bob.py and c2c.py share."""

import email.utils
import http.client
import json
import logging
import math
import os
import random
import re
import tempfile
import time
import uuid
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

MAX_ATTEMPTS = 6
# The longest pause, in seconds, that is waited out here and not left to the caller.
MAX_RETRY_AFTER = 60

Data = dict[str, Any]


class PaymentError(Exception):
    """An order has no result."""


class Unknown(PaymentError):
    """The payment may exist. Never show this as a failure."""


class KeyTooOld(PaymentError):
    """The payment may exist, and a retry is no longer safe."""


class Refused(PaymentError):
    """The same request will never succeed."""


def setting(name: str) -> str:
    """Return an environment variable that must be set."""
    if not os.environ.get(name):
        raise ValueError(f"set {name}")
    return os.environ[name]


def _seconds(name: str, fallback_ms: str) -> float:
    value = os.environ.get(name) or fallback_ms
    if not value.isdecimal() or int(value) < 1:
        raise ValueError(f"{name} must be a whole number above 0")
    return int(value) / 1000


def to_cents(amount: str) -> int:
    """Read an amount such as "19.99" digit by digit. In floating point, 19.99 * 100 is below 1999."""
    parts = re.fullmatch(r"(\d{1,13})(?:\.(\d{1,2}))?", amount)
    if not parts:
        raise ValueError(f'"{amount}" is not an amount such as 19.99')
    return int(parts[1] + (parts[2] or "").ljust(2, "0"))


@dataclass
class Client:
    base_url: str
    headers: dict[str, str] = field(repr=False)
    # For a provider whose 409 means "still working on it".
    retry_conflict: bool = False
    # How many seconds a key is safe to send again.
    key_life: float = math.inf
    # Holds each order's request and result. It stands in for your orders table.
    folder: str = field(default_factory=lambda: os.environ.get("PAYSANDBOX_RUN_DIR") or setting("PAYMENTS_DIR"))
    # Bounds each wait on the socket, not the whole attempt.
    timeout: float = field(default_factory=lambda: _seconds("PAYMENTS_TIMEOUT_MS", "35000"))
    backoff: float = field(default_factory=lambda: _seconds("PAYMENTS_BACKOFF_MS", "500"))

    def create(self, name: str, cents: int, path: str, body: str) -> Data:
        """Post an order, and return the data of the answer. Call it again with the same name after
        a crash or Unknown: it sends the first call's key and body, or returns the stored result."""
        request, result = (Path(self.folder, quote(name, safe="") + end) for end in (".request", ".result"))
        stored = _keep_first(request, {"key": str(uuid.uuid4()), "body": body, "cents": cents, "made": time.time()})
        if stored["cents"] != cents:
            raise ValueError(f"{name} was first sent with another amount")
        if result.exists():
            return _load(result)

        headers = {**self.headers, "Content-Type": "application/json", "Idempotency-Key": stored["key"]}
        data = self._send("POST", path, headers, stored["body"].encode(), deadline=stored["made"] + self.key_life)
        return _keep_first(result, data)

    def read(self, path: str) -> Data:
        return self._send("GET", path, self.headers, None, deadline=math.inf)

    def _send(self, method: str, path: str, headers: dict[str, str], body: bytes | None, deadline: float) -> Data:
        """Repeat a request until it has a whole answer or a definite refusal."""
        url = urlsplit(self.base_url)
        connect = {"http": http.client.HTTPConnection}.get(url.scheme, http.client.HTTPSConnection)
        attempt = 1
        while time.time() < deadline:
            retry_after = 0.0
            try:
                with closing(connect(url.netloc, timeout=self.timeout)) as connection:
                    connection.request(method, url.path + path, body, headers)
                    response = connection.getresponse()
                    retry_after = _parse_retry_after(response.getheader("Retry-After", ""))
                    return self._data_of(response)
            except (OSError, http.client.HTTPException, json.JSONDecodeError, UnicodeDecodeError) as error:
                if attempt == MAX_ATTEMPTS or retry_after > MAX_RETRY_AFTER:
                    raise Unknown(f"outcome unknown, try the same order again later: {error}") from error
                logging.warning("attempt %d: %s", attempt, error)
            # The jitter keeps clients that failed together from coming back together.
            time.sleep(retry_after + self.backoff * 2 ** (attempt - 1) * random.uniform(0.5, 1))
            attempt += 1
        raise KeyTooOld("the key is too old to send again, look the payment up at the provider")

    def _data_of(self, response: http.client.HTTPResponse) -> Data:
        status = response.status
        if status >= 500 or status == 429 or (status == 409 and self.retry_conflict):
            raise http.client.HTTPException(f"HTTP {status}")
        body = response.read()  # raises IncompleteRead if the body is cut short
        if status >= 300:
            raise Refused(f"refused: HTTP {status} {body.decode(errors='replace')}")
        # A 2xx that cannot be read is no answer: ask again.
        match json.loads(body):
            case {"data": dict(data)}:
                return data
        raise http.client.HTTPException(f"HTTP {status} without data")


def _parse_retry_after(value: str) -> float:
    """Read seconds or a date. Anything else is no pause."""
    if value.isdecimal():
        return int(value)
    date = email.utils.parsedate_tz(value)
    return max(0, email.utils.mktime_tz(date) - time.time()) if date else 0


def _keep_first(file: Path, value: Data) -> Data:
    """Store a value unless the file exists, and return what the file holds. In a database it is
    INSERT ... ON CONFLICT DO NOTHING, a commit, and a SELECT."""
    with tempfile.NamedTemporaryFile("w", dir=file.parent, prefix="draft-") as draft:
        json.dump(value, draft)
        draft.flush()
        os.fsync(draft.fileno())
        # A link appears whole or not at all, and of two workers only one can make it.
        with suppress(FileExistsError):
            os.link(draft.name, file)
    folder = os.open(file.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
    return _load(file)


def _load(file: Path) -> Data:
    data: Data = json.loads(file.read_bytes())
    return data
