version: 1
name: key-expired
description: The answer is lost, and the retry comes after Bob's hour.
faults:
  # The same key now makes a second payment. A late retry has to list payments first.
  - match: {api: bob}
    at: after-commit
    do: close
    then: {advanceClock: 61m}
