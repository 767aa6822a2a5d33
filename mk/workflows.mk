.PHONY: workflows

.venv-actionlint/bin/actionlint:
	micromamba create --yes --quiet --override-channels --channel conda-forge --prefix $(CURDIR)/.venv-actionlint actionlint

workflows: setup .venv-actionlint/bin/actionlint
	.venv-actionlint/bin/actionlint .github/workflows/*.yml examples/molecule/.github/workflows/*.yml
