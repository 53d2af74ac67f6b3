version: 1
name: partial-success
description: Bob answers 202 with a payable Pix code and a null id.
faults:
  # The payment exists. Keep its externalId, and do not charge again.
  - at: in-flight
    do: bob.unpersisted
