.PHONY: packer recipes vm lab-v2

# Real Packer with its Ansible provisioner, against a lab node.
packer: lab-setup
	pytest -q tests/images/test_packer.py

# The container recipes of docs/install.md, on a stand-in base image.
recipes: lab-setup
	@scripts/make-venv .venv-importer requirements/importer.txt $(PYTHON)
	pytest -q tests/images/test_container_recipes.py

# A prepared disk, booted in QEMU without hardware help.
vm: setup
	pytest -q tests/images/test_vm.py

# The example project and the scenarios in SCENARIO, inside a QEMU machine with cgroup v2.
lab-v2: lab-setup
	NODEREADY_V2_SCENARIOS="$(or $(SCENARIO),harness)" pytest -q tests/images/test_cgroup_v2.py
