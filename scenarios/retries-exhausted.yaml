version: 1
name: retries-exhausted
description: Five answers in a row are lost, so the client's own retries run out.
faults:
  # This catches the layer above: a job whose second call to the SDK makes up another key.
  - at: after-commit
    do: close
    times: 5
    sameKey: true
# Giving up is allowed here. Charging again is not.
ignore: [gave-up, orphaned-payment, missing-payment, client-failed]
