version: 1
name: busy-account
description: Our webhook is lost, and 120 other buyers' payments follow ours.
faults:
  # A list is newest first, with at most 100 on a page. Ours is not on the first.
  - {match: {api: bob}, at: payment, do: move, to: [paid], then: {otherBuyers: 120}}
  - {match: {event: transaction.paid}, at: webhook, do: drop, optional: true}
