---
name: CI

"on":
  push:
    branches: [main]
  pull_request:
  # Debian testing, conda-forge and ansible-core change without us.
  schedule:
    - cron: "17 4 * * 1"

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        target: [test, package, demo]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          # The last one becomes python3.
          python-version: |
            3.8
            3.13
            3.11
      - run: make ${{ matrix.target }}

  ansible-core:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        core: ["2.18", "2.19", "2.20", "2.21", "2.22"]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: pip install "ansible-core~=${{ matrix.core }}.0" -r requirements.txt pytest pytest-xdist jsonschema ansible-runner
      - run: pytest -q -n auto --dist loadfile tests/playbooks
      - name: Run ansible-test sanity on the collection as users get it
        run: |
          ansible-galaxy collection build --output-path "$RUNNER_TEMP"
          ansible-galaxy collection install -p "$RUNNER_TEMP/collections" "$RUNNER_TEMP"/nodeready-k8s-*.tar.gz
          cd "$RUNNER_TEMP/collections/ansible_collections/nodeready/k8s"
          ansible-test sanity --docker

  lab:
    runs-on: ubuntu-24.04
    timeout-minutes: 150
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
      - run: make workflows
      - run: sudo env "PATH=$PATH" make ${{ github.event_name == 'schedule' && 'lab-full' || 'lab' }}
