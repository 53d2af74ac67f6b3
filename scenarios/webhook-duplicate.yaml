version: 1
name: webhook-duplicate
description: The news of a payment comes twice.
faults:
  # Bob's events have no id. Credit an order once, by its transaction, and answer 200 to both.
  - match: {event: transaction.paid}
    at: webhook
    do: duplicate
shopFaults:
  - {match: {event: order.completed}, at: webhook, do: duplicate}
