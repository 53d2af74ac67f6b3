version: 1
name: rate-limited
description: Bob answers 429 and asks for a pause of a second.
faults:
  - match: {api: bob} # C2C documents no 429
    at: on-arrival
    do: gateway-error
    status: 429
    retryAfter: 1s
