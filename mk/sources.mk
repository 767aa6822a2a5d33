.PHONY: sources sources-full

# Disks in every format, made by qemu-img and the mkfs programs, which it installs.
sources: setup
	pytest -q -n 2 tests/images/test_formats.py

# With tools from Debian 13: sos on a lab node, and btrfs with subvolumes.
sources-full: sources lab-setup
	pytest -q tests/images/test_sos.py tests/images/test_subvolumes.py

ifndef SCENARIO
lab: sources
endif
