version: 1
name: buyer-retries
description: Five answers in a row are lost, and the buyer submits the order again.
repeatCommand: after
faults:
  # The second submit must find the first one's key.
  - {at: after-commit, do: close, times: 5, sameKey: true}
# Giving up is allowed here. Charging again is not.
ignore: [gave-up, orphaned-payment, missing-payment, client-failed]
