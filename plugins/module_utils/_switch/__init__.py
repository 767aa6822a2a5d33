"""One node's switch: taking it out of service, putting a change into effect, and bringing it back."""
