version: 1
name: one-order
description: One order of 19.99, whose first answer is lost.
faults:
  - {at: after-commit, do: close}
expect:
  payments: 1
  totals: {BRL: "19.99"}
