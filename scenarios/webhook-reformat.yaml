version: 1
name: webhook-reformat
description: A correctly signed webhook has other spacing and escapes.
faults:
  # The signature covers the bytes that were sent. JSON that was parsed and written again differs.
  - match: {event: transaction.paid}
    at: webhook
    do: reformat
shopFaults:
  - {match: {event: order.completed}, at: webhook, do: reformat}
