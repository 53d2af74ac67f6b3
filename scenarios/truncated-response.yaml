version: 1
name: truncated-response
description: The payment is made, and the answer breaks off half way.
faults:
  # The status is a success, so the error shows only when the body is read.
  - at: after-commit
    do: truncate
