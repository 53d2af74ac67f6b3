version: 1
name: crash-after-commit
description: The payment is made, and the client is killed and started again.
faults:
  # Only a key that was stored before the first attempt survives. PAYSANDBOX_RUN_DIR outlives the restart.
  - at: after-commit
    do: hang
    then: {restartClient: true} # needs `paysandbox run`
