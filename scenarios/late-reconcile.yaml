version: 1
name: late-reconcile
description: The answers are lost, and the recovery job runs after Bob's hour.
reconcileAfter: 61m # the job gets the sandbox's time as PAYSANDBOX_NOW
faults:
  # The same key now makes a second payment. The job has to look for the first in a list.
  - {match: {api: bob}, at: after-commit, do: close, times: 5, sameKey: true}
# Giving up is allowed here. Charging again is not.
ignore: [gave-up, orphaned-payment, missing-payment, client-failed]
