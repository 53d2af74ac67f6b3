version: 1
name: duplicated-request
description: The network delivers the request twice.
faults:
  # The client sees one ordinary answer. Without a key, the copy is a second payment.
  - at: on-arrival
    do: duplicate
