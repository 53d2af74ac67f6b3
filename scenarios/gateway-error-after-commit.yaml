version: 1
name: gateway-error-after-commit
description: The payment is made, and a gateway answers 502 with an HTML page.
faults:
  - at: after-commit
    do: gateway-error
    status: 502
    body: html # leave this out for the provider's JSON envelope
