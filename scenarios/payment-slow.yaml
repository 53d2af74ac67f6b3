version: 1
name: payment-slow
description: The payment is processing for a while, and then paid.
faults:
  # Processing is neither paid nor failed. Bob sends no webhook for it, but a read shows it.
  - {at: payment, do: move, to: [processing, paid]}
