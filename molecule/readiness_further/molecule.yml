---
# Faults of further kinds than those in `readiness`. No rule was written for most of them.
scenario:
  test_sequence: [create, verify, destroy]
