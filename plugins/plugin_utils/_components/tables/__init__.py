"""What each release takes. `make tables` writes the JSON files; see docs/releases.md."""
