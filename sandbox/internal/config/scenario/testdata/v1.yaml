# Every field of a version 1 scenario. Never edit this file: it stands for the ones that users keep.
version: 1
name: everything
description: Every field, point and action of version 1.
seed: 42
faults:
  - match: {api: bob, kind: read, method: GET, path: "/api/v1/transactions/{id}"}
    at: on-arrival
    do: gateway-error
    status: 429
    retryAfter: 2s
    body: html
    times: always
    probability: 0.25
    window: {from: 1s, until: 1m30s}
  - match: {api: c2c, kind: create, idempotencyKey: INV-*}
    at: after-commit
    do: hang
    for: 500ms
    times: 2
    skip: 1
    sameKey: true
    then: {advanceClock: 25h, setStatus: Completed, restartClient: true}
  - {match: {kind: any}, at: on-arrival, do: tcp-reset, commitAfter: 3s}
  - {at: in-flight, do: close, commitAfter: retry}
  - {at: in-flight, do: delay, for: 1s}
  - {at: in-flight, do: hold}
  - {at: in-flight, do: provider-error}
  - {at: in-flight, do: bob.unpersisted}
  - {at: after-commit, do: truncate}
  - {at: after-commit, do: drip, for: 2s}
  - {at: on-arrival, do: duplicate}
  - {match: {api: bob, event: transaction.paid}, at: webhook, do: early}
  - {match: {event: order.completed}, at: webhook, do: drop}
  - {at: webhook, do: reorder}
  - {at: webhook, do: reformat}
  - {at: webhook, do: forge}
  - {at: webhook, do: stale}
fixtures:
  c2c:
    merchants:
      - name: shop
        keys:
          - key: mk_live_shop
        generate: 2
ignore: [gave-up, missing-key]
expect:
  payments: 3
  totals: {BRL: "19.99", PKR: 1500}
