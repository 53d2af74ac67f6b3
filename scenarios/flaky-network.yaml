version: 1
name: flaky-network
description: Requests and answers are lost at random.
# Add `seed: 7`, or pass --seed, to get the same losses every time.
faults:
  - {match: {kind: any}, at: on-arrival, do: tcp-reset, times: always, probability: 0.15}
  - {match: {kind: any}, at: after-commit, do: close, times: always, probability: 0.15}
  - {match: {kind: any}, at: after-commit, do: truncate, times: always, probability: 0.05}
