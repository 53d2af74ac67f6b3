version: 1
name: error-before-commit
description: The provider answers 500 and makes nothing.
faults:
  # The key is free again, so a retry makes the payment. A client that stops here loses the order.
  - at: in-flight
    do: provider-error
