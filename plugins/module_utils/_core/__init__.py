"""What every other package stands on: errors, origins, findings, versions, and requests between the two halves."""
