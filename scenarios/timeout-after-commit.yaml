version: 1
name: timeout-after-commit
description: The payment is made, and the answer never comes.
faults:
  # With no `match`, a rule picks the first create on each API.
  - at: after-commit
    do: hang # until the client gives up, or --max-hang
