"""What only this project does with the lab: its own scenarios, an image-builder controller, and a VM."""
