version: 1
name: webhook-early
description: The payment is paid, and its webhook delivered, before the create is answered.
faults:
  # The receiver does not know this transaction yet. It must keep the event, or have Bob retry it.
  - match: {event: transaction.paid}
    at: webhook
    do: early
shopFaults:
  - {match: {event: order.completed}, at: webhook, do: early}
