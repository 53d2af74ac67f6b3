version: 1
name: crash-after-webhook
description: The app is killed as soon as it has acknowledged the news of a payment.
faults:
  # An acknowledged event never comes again. Store it first, or let the recovery job find the payment.
  - {match: {event: transaction.paid}, at: webhook, do: deliver, then: {restartClient: true}}
shopFaults:
  - {match: {event: order.completed}, at: webhook, do: deliver, then: {restartClient: true}}
