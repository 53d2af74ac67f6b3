version: 1
name: webhook-during-read
description: The news of a payment arrives while a read is fetching the same news.
faults:
  # The order was pending when the read began. It may no longer be when the answer comes.
  - {match: {event: transaction.paid}, at: webhook, do: during-read}
