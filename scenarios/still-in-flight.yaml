version: 1
name: still-in-flight
description: A gateway times out while the provider is still working.
faults:
  # The retry meets the first request: Bob answers 409, and C2C makes it wait.
  - at: in-flight
    do: gateway-error
    status: 504
    commitAfter: retry # or a duration, such as 2s
