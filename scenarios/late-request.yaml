version: 1
name: late-request
description: The connection closes, and the request reaches the provider after its retry.
faults:
  # Looking for the payment finds nothing yet. Only the same key stops the straggler from doubling it.
  - at: on-arrival
    do: close
    commitAfter: retry
