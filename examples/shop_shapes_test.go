package examples

// shopShapes are correct shops that work in other ways than the example. Each names the scenario
// that is most likely to wrong it, which every sample runs.
var shopShapes = []struct {
	name, scenario string
	patches        []patch
}{
	{"only-polls", "read-fails", []patch{
		{"paysandbox.yaml", "webhookUrl: http://127.0.0.1:$PORT/hooks/bob\n", ""},
		{"payouts.py", `"callbackUrl": os.environ["SHOP_URL"] + "/hooks/c2c",`, ""},
	}},
	{"webhook-is-a-hint", "webhook-during-read", []patch{
		{"shop.py", "orders.notice(transaction)", `try:
        orders.notice(orders.bob("/transactions/" + transaction["id"])["data"])
    except orders.Unknown:
        abort(503)`},
	}},
	{"stores-events", "crash-after-webhook", []patch{
		before("schema.sql", "COMMIT;", "CREATE TABLE IF NOT EXISTS events (id INTEGER PRIMARY KEY AUTOINCREMENT, body TEXT);\n"),
		{"shop.py", "orders.notice(transaction)", `db.run("INSERT INTO events (body) VALUES (?)", json.dumps(transaction))`},
		before("worker.py", "import payouts\n", "import json\nimport orders\n"),
		{"worker.py", "time.sleep(0.1)", `for event in db.run("SELECT * FROM events"):
            orders.notice(json.loads(event["body"]))
            db.run("DELETE FROM events WHERE id = ?", event["id"])
        time.sleep(0.5)`},
		// Only the stored events tell this shop of a payment, unless one is lost.
		{"reconcile.py", "    sync(now)\n", `    if not db.run("SELECT 1 FROM events"):` + "\n        sync(now)\n"},
	}},
	{"503-until-placed", "webhook-early", []patch{
		byIDAlone,
		inWebhook(`if data["originDomain"] == orders.DOMAIN and not db.run("SELECT 1 FROM orders WHERE payment = ?", transaction["id"]):
        abort(503)`),
	}},
	{"job-retries", "retries-exhausted", []patch{oneAttempt, byIDAlone}},
	{"new-payment-after-expiry", "payment-expires", []patch{
		// Each attempt has a row, and the books show both under one order.
		{"schema.sql", `SELECT id AS "order"`, `SELECT replace(id, '-again', '') AS "order"`},
		before("orders.py", `if status == "paid":`, `if transaction["status"] == "expired" and not order_id.endswith("-again"):
            tx.execute("INSERT INTO orders (id, cents, placed, key, request) VALUES (?, ?, ?, ?, ?)", [order_id + "-again",
                order["cents"], time.time(), str(uuid.uuid4()), order["request"].replace(order_id, order_id + "-again")])
        `),
	}},
	{"worker-retries-after-3s", "double-failure", []patch{
		oneAttempt, byIDAlone,
		{"reconcile.py", "orders.charge(order, now)", "pass"},
		{"reconcile.py", "AND queued = 0", "AND payment IS NOT NULL"},
		before("worker.py", "import payouts\n", "import orders\n"),
		before("worker.py", "while True:", "failed = {}\n    "),
		before("worker.py", "time.sleep(0.1)", `for row in db.run("SELECT * FROM orders WHERE payment IS NULL") + db.run("SELECT * FROM payouts WHERE payment IS NULL"):
            if time.time() - failed.setdefault(row["id"], time.time()) > 3:
                orders.charge(row, time.time()) if "placed" in row.keys() else payouts.send(row)
                del failed[row["id"]]
        `),
	}},
}
