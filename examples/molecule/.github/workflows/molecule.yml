---
name: Molecule

"on": [push, pull_request]

permissions:
  contents: read

jobs:
  molecule:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    env:
      ANSIBLE_COLLECTIONS_PATH: ${{ github.workspace }}/.collections
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: mamba-org/setup-micromamba@v2
      - run: sudo apt-get update && sudo apt-get install --yes podman runc mmdebstrap debian-archive-keyring
      - run: pip install --requirement requirements.txt
      # Put the collection's tarball in your repository, or name its git address here.
      - run: ansible-galaxy collection install nodeready-k8s-*.tar.gz
      - run: sudo --preserve-env env "PATH=$PATH" molecule test
