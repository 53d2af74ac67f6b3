version: 1
name: payment-expires
description: The payment or payout expires, and that news comes again later.
faults:
  - {at: payment, do: move, to: [expired]}
  # By the time the event comes again, a new payment may have paid the order. It must stay paid.
  - {match: {event: transaction.expired}, at: webhook, do: repeat, optional: true}
  - {match: {event: order.expired}, at: webhook, do: repeat, optional: true}
# What would have followed from the payment, such as a payout, rightly does not.
ignore: [missing-payment]
