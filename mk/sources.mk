.PHONY: sources

# Disks in every format, made by qemu-img and the mkfs programs, and a real sos report. It installs those programs.
sources: lab-setup
	pytest -q -n 2 tests/images/test_formats.py tests/images/test_sos.py

ifndef SCENARIO
lab: sources
endif
