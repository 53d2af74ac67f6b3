version: 1
name: webhook-forge
description: A copy with a wrong signature comes ahead of the real webhook.
faults:
  # Anyone can post to a webhook URL. The receiver must refuse the copy and accept the original.
  - match: {event: transaction.paid}
    at: webhook
    do: forge
