.PHONY: lab lab-full lab-setup lab-types differential

# SCENARIO="driver boot" chooses scenarios, JOBS=1 runs one at a time, KEEP=1 leaves the nodes running.
LAB_TEST = python -m tests.lab test $(if $(JOBS),--jobs $(JOBS)) $(if $(KEEP),--keep) $(SCENARIO)

lab-setup: setup
	python -m tests.lab setup

EXAMPLE = pytest -q -n 2 tests/lab/test_example.py
DIFFERENTIAL = pytest -q tests/differential

lab: lab-setup
	$(LAB_TEST)
	$(if $(SCENARIO),,$(EXAMPLE))
	$(if $(SCENARIO),,$(DIFFERENTIAL))

lab-full: lab-setup compat-setup
	NODEREADY_LAB_FULL=1 $(LAB_TEST) --full
	$(if $(SCENARIO),,NODEREADY_LAB_FULL=1 $(EXAMPLE))

# TREES is the number for each program and version; SEED is the first one's seed.
differential: lab-setup
	NODEREADY_LAB_FULL=1 $(DIFFERENTIAL) --trees $(or $(TREES),100) --seed $(or $(SEED),1000)

types: lab-types

lab-types: setup
	mypy -p ansible_collections.nodeready.k8s.lab
