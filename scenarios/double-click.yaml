version: 1
name: double-click
description: The buyer submits one order twice at once.
repeatCommand: together
faults:
  # The second submit arrives while the first still waits for the provider.
  - {at: on-arrival, do: delay, for: 400ms}
