version: 1
name: two-orders
description: Two orders make two payments, even if they look the same.
faults: []
expect:
  payments: 2
