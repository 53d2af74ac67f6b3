version: 1
name: foreign-payment
description: Another site on the account is paid for the same thing, and ours expires.
faults:
  # Only the payment's id says whose it is. Its product and amount do not.
  - {match: {api: bob}, at: payment, do: move, before: foreign-paid, to: [expired]}
# What would have followed from the payment, such as a payout, rightly does not.
ignore: [missing-payment]
