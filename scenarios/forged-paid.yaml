version: 1
name: forged-paid
description: A wrongly signed webhook says paid, and the payment expires.
faults:
  # Anyone can post to a webhook URL.
  - {match: {api: bob}, at: payment, do: move, before: forged-paid, to: [expired]}
# What would have followed from the payment, such as a payout, rightly does not.
ignore: [missing-payment]
