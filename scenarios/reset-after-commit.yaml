version: 1
name: reset-after-commit
description: The payment is made, and the connection is reset.
faults:
  # "Connection reset" reads like "nothing happened". Here the money has moved.
  - at: after-commit
    do: tcp-reset
