package examples

// shopBug is a mistake planted in a copy of the Flask shop, and where it must show.
type shopBug struct {
	name, scenario, finding string
	patches                 []patch
}

func bug(name, scenario, finding string, patches ...patch) shopBug {
	return shopBug{name, scenario, finding, patches}
}

// The shop has more than one way to recover, so some bugs first take one of them away.
var (
	oneAttempt = patch{"providers.py", "ATTEMPTS = 3", "ATTEMPTS = 1"}
	// The shop knows a payment only by the id in the create's answer.
	byIDAlone = patch{"orders.py", `transaction["originDomain"] == DOMAIN`,
		`db.run("SELECT 1 FROM orders WHERE external_id = ?", transaction["externalId"])`}
	syncOpenOrdersAlone = patch{"reconcile.py", "orders.notice(transaction)",
		`if db.run("SELECT 1 FROM orders WHERE status = 'pending'"): orders.notice(transaction)`}
	failedPayoutIsFinal = patch{"payouts.py", `payout["status"] == "paid"`, `payout["status"] != "pending"`}

	keyForEachCall  = patch{"orders.py", `order["request"], order["key"])`, `order["request"], str(uuid.uuid4()))`}
	noSignature     = patch{"shop.py", "abort(401)", "pass"}
	shipsEveryEvent = inWebhook(`if transaction["status"] == "paid":
        db.run("UPDATE orders SET status = 'paid' WHERE payment = ?", transaction["id"])
        db.run("INSERT INTO shipments SELECT id, 'send' FROM orders WHERE payment = ?", transaction["id"])`)
)

// inWebhook adds code ahead of the handling of Bob's event.
func inWebhook(code string) patch {
	return before("shop.py", "orders.notice(transaction)", code+"\n    ")
}

// beforeRetry adds a statement that runs when an attempt at a Bob create has failed in some way.
func beforeRetry(condition, statement string) patch {
	return before("providers.py", "if attempt == ATTEMPTS", `if body and "Authorization" in headers and `+condition+": "+statement+"\n        ")
}

func newKeyIf(condition string) patch {
	return beforeRetry(condition, `headers["Idempotency-Key"] = os.urandom(8).hex()`)
}

var shopBugs = []shopBug{
	// Mistakes that merchants have reported in public.
	bug("poll-race", "webhook-during-read", "booked-twice", before("reconcile.py", "    sync(now)\n", `
    for order in db.run("SELECT * FROM orders WHERE status = 'pending' AND payment IS NOT NULL"):
        if bob("/transactions/" + order["payment"])["data"]["status"] == "paid":
            db.run("UPDATE orders SET status = 'paid' WHERE id = ?", order["id"])
            db.run("INSERT INTO shipments VALUES (?, 'send')", order["id"])
`)),
	bug("twin-hooks", "webhook-burst", "booked-twice", patch{"db.py", `connection.execute("BEGIN IMMEDIATE")`, ""},
		// This stands for a look at the stock. With no work at all in the gap, a burst often misses it.
		before("orders.py", `tx.execute("UPDATE orders SET status = ?`, "time.sleep(0.005)\n        ")),
	bug("late-paid", "refund-before-paid", "booked-not-paid", syncOpenOrdersAlone,
		patch{"orders.py", `PROGRESS.index(status) <= PROGRESS.index(order["status"])`, `status in ("pending", order["status"])`}),
	bug("sweeper", "webhook-drop", "paid-not-booked", patch{"reconcile.py", "    sync(now)\n",
		`    db.run("UPDATE orders SET status = 'failed' WHERE status = 'pending' AND placed < ?", now - 4)` + "\n"}),
	bug("revived", "paid-after-expiry", "paid-not-booked",
		before("orders.py", "PROGRESS.index(status) <=", `order["status"] == "failed" or `)),
	bug("any-200", "failed-on-replay", "booked-not-paid", patch{"payouts.py", `STATUSES.get(order["status"], "pending")`, `"paid"`}),
	bug("times-100", "happy-path", "wrong-amount", patch{"payouts.py", "cents / 100 if cents % 100 else cents // 100", "cents"}),
	bug("two-tabs", "double-click", "duplicate-payment", patch{"orders.py", "str(uuid.uuid4()), request)\n", `key := str(uuid.uuid4()), request)
    if get(order_id)["key"] != key and not get(order_id)["external_id"]:  # the cart is emptied after the charge
        return place(order_id + "-2", cents, customer)
`}),
	bug("rollback", "crash-after-commit", "duplicate-payment", patch{"orders.py", "str(uuid.uuid4()), request)", "key, request)"},
		before("orders.py", `db.run("INSERT OR IGNORE`, `key = str(uuid.uuid4())
    if not get(order_id):
        bob("/transactions", request, key)
    `)),
	bug("page-one", "busy-account", "paid-not-booked", patch{"reconcile.py", "while page <= pages", "while page == 1"}),

	// An answer that is lost.
	bug("failed-but-paid", "reset-after-commit", "paid-not-booked", oneAttempt, byIDAlone,
		patch{"orders.py", `logging.warning("order %s is left to the recovery job", order["id"])`, `abandon(order["id"])`}),
	bug("refunded-and-sent", "gateway-error-after-commit", "paid-not-booked", oneAttempt, failedPayoutIsFinal,
		patch{"payouts.py", `logging.warning("payout %s is left to the recovery job", payout["id"])`, `record(payout["id"], {"status": "Failed", "orderId": None})`}),
	bug("key-per-click", "double-click", "duplicate-payment", keyForEachCall),
	bug("key-per-job", "retries-exhausted", "duplicate-payment", keyForEachCall, byIDAlone),
	bug("resubmit-replaces", "buyer-retries", "duplicate-payment", byIDAlone, patch{"orders.py", "INSERT OR IGNORE", "INSERT OR REPLACE"}),
	bug("key-after-timeout", "timeout-after-commit", "duplicate-payment", newKeyIf(`"Timeout" in problem`)),
	bug("key-after-two", "double-failure", "duplicate-payment", newKeyIf("attempt == 2")),
	bug("key-after-look", "late-request", "duplicate-payment", newKeyIf(`not bob("/transactions")["data"]`)),
	bug("key-too-old", "late-reconcile", "duplicate-payment", byIDAlone, patch{"orders.py", "55 * 60", "24 * 3600"}),
	bug("keyless", "duplicated-request", "duplicate-payment", patch{"providers.py", `"Idempotency-Key": key}`,
		`"X-Request-Id" if "Authorization" in headers else "Idempotency-Key": key}`}),
	bug("stamped-retry", "error-before-commit", "body-changed",
		beforeRetry("True", `body = json.dumps({**json.loads(body), "sentAt": time.time()})`)),
	bug("cut-is-refused", "truncated-response", "paid-not-booked", byIDAlone, beforeRetry(`"IncompleteRead" in problem`, "raise Refused(problem)")),
	bug("409-is-refused", "still-in-flight", "paid-not-booked", byIDAlone, patch{"providers.py", "408, 409, 429", "408, 429"}),
	bug("no-pause", "rate-limited", "ignored-retry-after", patch{"providers.py", `int(response.getheader("Retry-After", "0"))`, "0"}),
	bug("unread-is-unpaid", "read-fails", "duplicate-payment", oneAttempt,
		patch{"orders.py", `logging.warning("order %s may be out of date: %s", order["id"], error)`, `bob("/transactions", order["request"], str(uuid.uuid4()))`}),

	// Webhooks.
	bug("ships-each-event", "webhook-duplicate", "booked-twice", shipsEveryEvent),
	bug("ships-after-job", "webhook-delay", "booked-twice", shipsEveryEvent),
	bug("answer-reopens", "webhook-early", "booked-twice", before("orders.py", "    except Unknown:",
		`        db.run("UPDATE orders SET status = 'pending' WHERE id = ?", order["id"])`+"\n")),
	bug("created-reopens", "webhook-reorder", "booked-twice", inWebhook(`if transaction["status"] == "created":
        db.run("UPDATE orders SET status = 'pending' WHERE payment = ?", transaction["id"])`)),
	bug("ships-from-memory", "crash-after-webhook", "paid-not-booked", before("orders.py", "import time\n", "import threading\n"),
		patch{"orders.py", `tx.execute("INSERT INTO shipments VALUES (?, 'send')", [order_id])`,
			`threading.Timer(0.1, db.run, ["INSERT INTO shipments VALUES (?, 'send')", order_id]).start()`}),
	bug("unsigned", "webhook-forge", "accepted-bad-webhook", noSignature),
	bug("unsigned-ships", "forged-paid", "booked-not-paid", noSignature),
	bug("any-age", "webhook-stale", "accepted-bad-webhook", patch{"providers.py", "5 * 60", "10 ** 9"}),
	bug("signs-parsed-json", "webhook-reformat", "refused-good-webhook", patch{"shop.py", "request.get_data()",
		`json.dumps(request.get_json(), separators=(",", ":"), ensure_ascii=False).encode()`}),
	bug("any-site", "foreign-payment", "booked-not-paid", patch{"orders.py", `transaction["originDomain"] == DOMAIN`, "True"},
		patch{"orders.py", `order["external_id"] not in (None, transaction["externalId"])`, `order["cents"] != transaction.get("amountCents", order["cents"])`}),

	// Statuses.
	bug("never-expires", "payment-expires", "stale-order", patch{"orders.py", `"expired": "failed", `, ""}),
	bug("keeps-the-debit", "payment-fails", "booked-not-paid", patch{"payouts.py", `if status == "failed"`, "if False"}),
	bug("credits-each-failure", "payment-fails", "booked-twice", patch{"payouts.py", "<= PROGRESS", "< PROGRESS"}),
	bug("slow-is-failed", "payment-slow", "paid-not-booked", failedPayoutIsFinal,
		before("payouts.py", `"Failed": "failed"`, `"Processing": "failed", `)),
	bug("no-refunds", "payment-refunded", "booked-not-paid", patch{"orders.py", `"refunded": "refunded", `, ""}),
}
