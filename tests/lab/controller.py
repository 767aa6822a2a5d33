"""A controller like image-builder's: ansible-core 2.18, and the collection installed as the docs say."""

import os
import sys
import tempfile
from pathlib import Path

from lab import cache
from lab.session import Lab
from lab.shell import run
from tests.support.ansible import CHECKOUT

VENV = CHECKOUT / ".venv-2.18"
# The play, its settings and its clean-up.
BUILDER = CHECKOUT / "molecule/image_builder/builder"


def controller_environment(lab: Lab) -> dict[str, str]:
    """Installs the collection once for each lab. Nothing of the checkout or of its own venv is in reach."""
    collections = lab.folder / "collections"
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("ANSIBLE_", "PYTHON"))}
    environment = inherited | {
        "PATH": f"{VENV}/bin:{os.environ['PATH']}",
        "ANSIBLE_CONFIG": str(BUILDER / "ansible.cfg"),
        "ANSIBLE_COLLECTIONS_PATH": str(collections),
    }
    if not collections.exists():
        with cache.locked(f"venv-{cache.digest(str(VENV))}"):
            pins = CHECKOUT / "requirements/ansible-2.18.txt"
            run(CHECKOUT / "scripts/make-venv", VENV, pins, sys.executable, timeout=900)
        with tempfile.TemporaryDirectory() as folder:
            galaxy = (VENV / "bin/ansible-galaxy", "collection")
            run(*galaxy, "build", "--output-path", folder, CHECKOUT, env=environment, timeout=900)
            run(*galaxy, "install", *Path(folder).iterdir(), env=environment, timeout=900)
    return environment
