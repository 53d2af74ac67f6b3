version: 1
name: webhook-drop
description: The news of a payment never comes.
faults:
  # Only a read or a list can find this payment. Reconcile the orders that stay open.
  - match: {event: transaction.paid}
    at: webhook
    do: drop
shopFaults:
  - {match: {event: order.completed}, at: webhook, do: drop}
