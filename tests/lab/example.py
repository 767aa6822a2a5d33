"""examples/molecule as a user gets it: out of the installed tarball, with nothing of the checkout in reach."""

import os
import shutil

from lab.shell import run
from tests.support.ansible import CHECKOUT

GALAXY = ("ansible-galaxy", "collection")
NO_RUNC = """\
  post_tasks:
    - name: Delete runc
      ansible.builtin.file: {path: /usr/sbin/runc, state: absent}
"""


def environment(collections):
    inherited = {
        name: value for name, value in os.environ.items() if not name.startswith(("ANSIBLE_", "PYTHON", "PYTEST_"))
    }
    return inherited | {"ANSIBLE_COLLECTIONS_PATH": str(collections), "NO_COLOR": "1", "COLUMNS": "400"}


def tarball(folder):
    run(*GALAXY, "build", "--output-path", folder, CHECKOUT, env=environment(folder / "collections"))
    (built,) = folder.glob("nodeready-k8s-*.tar.gz")
    return built


def install(folder):
    """Gives the collections path."""
    collections = folder / "collections"
    run(*GALAXY, "install", tarball(folder), env=environment(collections))
    return collections


def copy_project(collections, target):
    return shutil.copytree(collections / "ansible_collections/nodeready/k8s/examples/molecule", target)


def delete_runc(project):
    with open(project / "molecule/default/converge.yml", "a") as converge:
        converge.write(NO_RUNC)
