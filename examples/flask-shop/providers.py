"""Calls to Bob and C2C, and their signatures."""

import hmac
import http.client
import json
import logging
import os
import random
import re
import time
from contextlib import closing
from typing import Any
from urllib.parse import urlsplit

ATTEMPTS = 3
# In seconds. Bob may take longer, but a buyer is waiting, and the key makes it safe to ask again.
TIMEOUT = 3
LONGEST_PAUSE = 5
SIGNATURE_LIFE = 5 * 60

Data = dict[str, Any]


class Unknown(Exception):
    """The request may have taken effect. This is never a failed payment."""


class Refused(Exception):
    """The same request will never succeed."""


def bob(path: str, body: str | None = None, key: str | None = None) -> Data:
    headers = {"Authorization": "Bearer " + os.environ["BOB_API_KEY"]}
    # Bob's 409 means that an earlier attempt is still running.
    return call(os.environ["BOB_BASE_URL"], "/api/v1" + path, headers, body, key, retry=(408, 409, 429))


def c2c(body: str, key: str) -> Data:
    headers = {"C2C-API-Key": os.environ["C2C_API_KEY"]}
    return call(os.environ["C2C_BASE_URL"], "/api/merchant/orders", headers, body, key, retry=(408, 429))


def call(base: str, path: str, headers: Data, body: str | None, key: str | None, retry: tuple[int, ...]) -> Data:
    """POST a body, or GET without one, until there is a whole answer. Every attempt is the same."""
    url = urlsplit(base)
    connect = http.client.HTTPConnection if url.scheme == "http" else http.client.HTTPSConnection
    if key:
        headers = {**headers, "Content-Type": "application/json", "Idempotency-Key": key}
    for attempt in range(1, ATTEMPTS + 1):
        pause = 0.1 * 2 ** attempt * random.uniform(0.5, 1)
        try:
            with closing(connect(url.netloc, timeout=TIMEOUT)) as connection:
                connection.request("POST" if body else "GET", url.path + path, body, headers)
                response = connection.getresponse()
                text = response.read()
            if response.status < 300:
                answer: Data = json.loads(text)
                return answer
            if response.status < 500 and response.status not in retry:
                raise Refused(f"HTTP {response.status} {text.decode(errors='replace')}")
            problem = f"HTTP {response.status}"
            pause += int(response.getheader("Retry-After", "0"))
        except (OSError, http.client.HTTPException, ValueError) as error:
            problem = repr(error)
        logging.warning("%s, attempt %d: %s", path, attempt, problem)
        if attempt == ATTEMPTS or pause > LONGEST_PAUSE:
            break
        time.sleep(pause)
    raise Unknown(problem)


def signed_by_bob(raw: bytes, header: str) -> bool:
    """Check a v2 webhook's signature against the bytes that arrived, and its age."""
    parts = re.fullmatch(r"t=([0-9]{1,12}),v1=([0-9a-f]{64})", header)
    if not parts or abs(time.time() - int(parts[1])) > SIGNATURE_LIFE:
        return False
    expected = hmac.new(os.environ["BOB_WEBHOOK_SECRET"].encode(), parts[1].encode() + b"." + raw, "sha256")
    return hmac.compare_digest(expected.hexdigest(), parts[2])


def sign_for_c2c(fields: Data) -> str:
    """C2C's algorithm is not public. Before you go live, put in the one from its signature guide."""
    text = json.dumps(fields, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return hmac.new(os.environ["C2C_SIGNING_SECRET"].encode(), text.encode(), "sha256").hexdigest()
