version: 1
name: webhook-reorder
description: transaction.paid overtakes transaction.created.
faults:
  # The older event comes last. It must not turn a paid order back into an open one.
  - match: {event: transaction.created}
    at: webhook
    do: reorder
