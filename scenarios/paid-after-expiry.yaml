version: 1
name: paid-after-expiry
description: The payment expires, and is paid all the same.
faults:
  # Other providers do this. That these two can is our assumption.
  - {at: payment, do: move, to: [expired, paid]}
