version: 1
name: payment-refunded
description: The payment is paid, and then refunded.
faults:
  # A paid order is not finished. C2C has no refunds, so this matches Bob alone.
  - {at: payment, do: move, to: [paid, refunded]}
# What would have followed from the payment, such as a payout, rightly does not.
ignore: [missing-payment]
