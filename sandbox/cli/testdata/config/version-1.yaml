version: 1
command: [pay, now]
app: ["serve $PORT", work]
ready: http://127.0.0.1:$PORT/up
books: list a,b
reconcile: recover
patience: 9s
failFast: true
env:
  API: ${BOB_BASE_URL}/v1
  PIN: "007"
parallel: 4
timeout: 1m
settle: 2s
fastForward: true
strict: true
ignore: gave-up, missing-key
noBaseline: true
verify: check
json: r.json
junit: r.xml
html: r.html
url: http://127.0.0.1:1
namespace: n
adminToken: t
seed: 7
fixtures: f.yaml
webhookUrl: http://127.0.0.1:$PORT/hook
maxHang: 3s
allowWebhookHost: [shop.test]
maxNamespaces: 1
maxRules: 2
maxPayments: 3
maxJournalEntries: 4
maxJournalMib: 5
maxHeld: 6
maxWebhooks: 7
scenario: [shop, mine/]
depth: 3
budget: 10m
shard: 2/4
out: o.yaml
