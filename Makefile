PYTHON ?= python3
VENV := $(CURDIR)/.venv
export PATH := $(VENV)/bin:$(PATH)
export ANSIBLE_COLLECTIONS_PATH := $(CURDIR)/.collections
RUN := PYTHONPATH=$(CURDIR)/.collections:$(CURDIR) python
SHELL_SCRIPTS = $(shell grep -rlE '^.(!/.*[/ ](ba)?sh$$| shellcheck shell=)' --exclude='*.py' --exclude='*.y*ml' -I .ci lab molecule plugins scripts)

.PHONY: test demo setup lint types unit unit-3.8 docs compat compat-setup package bench

test: lint types unit unit-3.8

demo:
	@scripts/make-venv .venv-demo requirements/demo.txt $(PYTHON)
	@.venv-demo/bin/python demo/run.py

setup:
	@scripts/make-venv $(VENV) requirements/dev.txt $(PYTHON)

lint: setup
	ruff check .
	ruff format --check .
	shellcheck --external-sources --source-path=SCRIPTDIR $(SHELL_SCRIPTS)
	ansible-lint

types: setup
	mypy -p ansible_collections.nodeready.k8s.plugins

unit: setup
	pytest -q -n auto --dist loadfile

# What runs on nodes must work on their oldest Python.
unit-3.8:
	@python=$$(scripts/find-python 3.8) && scripts/make-venv .venv-node requirements/node.txt "$$python"
	.venv-node/bin/pytest -q -n auto --dist loadfile tests/unit/module_utils

docs: setup
	$(RUN) scripts/findings_reference.py

# Beside the oldest, the newest and the one in .venv.
CORES_BETWEEN := 2.20 2.21

compat-setup:
	@scripts/make-venv .venv-oldest requirements/oldest.txt $(PYTHON)
	@python=$$(scripts/find-python 3.13) && scripts/make-venv .venv-newest requirements/newest.txt "$$python" && \
	  for core in $(CORES_BETWEEN); do scripts/make-venv .venv-$$core requirements/ansible-$$core.txt "$$python" || exit; done

# The playbook tests on the oldest and the newest ansible-core, and our use of its internals on every one.
compat: compat-setup
	for venv in .venv-oldest .venv-newest; do \
	  PATH="$(CURDIR)/$$venv/bin:$$PATH" pytest -q -n auto --dist loadfile tests/playbooks || exit; \
	done
	for core in $(CORES_BETWEEN); do .venv-$$core/bin/pytest -q tests/playbooks/test_ansible_internals.py || exit; done

# The tarball in build/, installed and judged as Galaxy and its documentation site would.
package: setup
	@scripts/make-venv .venv-importer requirements/importer.txt $(PYTHON)
	pytest -q -n auto tests/install
	ansible-galaxy collection build --force --output-path build
	scripts/check-package build/nodeready-k8s-*.tar.gz

include $(wildcard mk/*.mk)
