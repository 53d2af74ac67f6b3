version: 1
name: happy-path
description: No faults. The baseline for every other scenario.
faults: []
