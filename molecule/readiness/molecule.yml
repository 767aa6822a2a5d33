---
# Each usual fault of a node that has joined is named, and a healthy node stays quiet.
scenario:
  test_sequence: [create, verify, destroy]
