version: 1
name: read-fails
description: The first read of a payment answers 503.
faults:
  # A failed read says nothing about the charge before it.
  - match: {kind: read}
    at: on-arrival
    do: gateway-error
    status: 503
shopFaults:
  # This one would have brought news.
  - {match: {kind: read, afterChange: true}, at: on-arrival, do: gateway-error, status: 503, optional: true}
