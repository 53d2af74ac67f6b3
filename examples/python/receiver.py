"""Receives Bob's v1 and v2 webhooks, and prints those that are really Bob's. Usage: receiver.py [PORT]"""

import hashlib
import hmac
import json
import os
import re
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOLERANCE_SECONDS = 5 * 60
MAX_BODY_BYTES = 1 << 20
SECRET = os.environ["BOB_WEBHOOK_SECRET"].encode()


def matches(signed: bytes, signature: str) -> bool:
    return hmac.compare_digest(hmac.new(SECRET, signed, hashlib.sha256).hexdigest().encode(), signature.encode())


def verify_v2(raw: bytes, header: str) -> bool:
    parts = re.fullmatch(r"t=([0-9]{1,12}),v1=(\w+)", header)
    if not parts or abs(time.time() - int(parts[1])) > TOLERANCE_SECONDS:
        return False
    return matches(parts[1].encode() + b"." + raw, parts[2])


# Each channel has one version, so its URL says which to expect. v1 signs the body and no time.
VERIFIERS = {"/v1": matches, "/v2": verify_v2}


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.send_response(self.receive())
        self.end_headers()

    def receive(self) -> int:
        length = self.headers.get("Content-Length", "")
        if self.path not in VERIFIERS or not length.isdecimal() or int(length) > MAX_BODY_BYTES:
            return 400
        # Verify the bytes that arrived. json.dumps(json.loads(raw)) gives others.
        raw = self.rfile.read(int(length))
        if not VERIFIERS[self.path](raw, self.headers.get("X-Webhook-Signature", "")):
            return 401
        event = json.loads(raw)
        print(event["event"], event["data"]["transactionId"], flush=True)
        return 200


if __name__ == "__main__":
    with ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1]) if len(sys.argv) > 1 else 3000), Receiver) as server:
        print(f"http://127.0.0.1:{server.server_port}", flush=True)
        server.serve_forever()
