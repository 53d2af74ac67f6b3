version: 1
name: refund-before-paid
description: The payment is paid and refunded, and the news of the refund comes first.
faults:
  # The older event comes last. It must not turn a refunded order back into a paid one.
  - match: {event: transaction.paid}
    at: webhook
    do: reorder
    then: {setStatus: refunded}
# What would have followed from the payment, such as a payout, rightly does not.
ignore: [missing-payment]
