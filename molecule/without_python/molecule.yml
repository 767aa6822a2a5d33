---
# The nodes of a real cluster give the same audit with and without Python, healthy and broken.
scenario:
  test_sequence: [create, verify, destroy]
