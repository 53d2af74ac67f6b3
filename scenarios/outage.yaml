version: 1
name: outage
description: Every request gets 503 for five seconds.
faults:
  - match: {kind: any}
    at: on-arrival
    do: gateway-error
    status: 503
    times: always
    window: {from: 0s, until: 5s} # real time, from the first request that matches
