version: 1
name: webhook-burst
description: Eight copies of the news of a payment arrive at the same instant.
faults:
  # "If it is not paid yet, ship it" holds only if the check and the change are one step.
  - {match: {event: transaction.paid}, at: webhook, do: burst}
shopFaults:
  - {match: {event: order.completed}, at: webhook, do: burst}
