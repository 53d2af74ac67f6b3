version: 1
name: failed-on-replay
description: C2C's answer is lost, and the retry's 200 says Failed.
faults:
  # A replay shows the order as it is now. A 200 says only that the order exists.
  - match: {api: c2c}
    at: after-commit
    do: close
    then: {setStatus: Failed}
  - {match: {event: order.failed}, at: webhook, do: hold, optional: true}
# What would have followed from the payment, such as a payout, rightly does not.
ignore: [missing-payment]
