version: 1
name: webhook-delay
description: The news of a payment comes three seconds late.
faults:
  # A poll may see the payment first. The webhook that follows must not credit it again.
  - match: {event: transaction.paid}
    at: webhook
    do: delay
    for: 3s
shopFaults:
  - {match: {event: order.completed}, at: webhook, do: delay, for: 3s}
