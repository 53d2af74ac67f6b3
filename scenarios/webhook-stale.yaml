version: 1
name: webhook-stale
description: A copy that was signed an hour ago comes ahead of the real webhook.
faults:
  # A recorded webhook keeps its valid signature. Only its age gives it away, and only v2 signs that.
  - match: {event: transaction.paid}
    at: webhook
    do: stale
