version: 1
name: key-released-after-commit
description: Bob saves the payment, answers 500, and frees the key.
faults:
  # A correct retry is charged again, which the verdict puts down to the provider.
  # That Bob can do this is our assumption (BOB-IDEM-14).
  - match: {api: bob}
    at: after-commit
    do: provider-error
