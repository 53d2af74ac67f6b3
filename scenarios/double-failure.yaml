version: 1
name: double-failure
description: The payment is made, and two answers in a row are lost.
faults:
  - at: after-commit # a replay reaches this point too
    do: close
    times: 2
    sameKey: true # the second loss hits the retry, not another order
