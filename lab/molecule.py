"""Molecule's create and destroy steps."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .session import Lab
from .shell import LabError
from .spec import NodeSpec

# pytest does not know where Ansible keeps collections, so it is given this plugin on PYTHONPATH.
_PLUGIN = """\
import sys

sys.path.insert(0, {collections!r})
from ansible_collections.nodeready.k8s.lab.fixtures import *
"""


def _scenario() -> tuple[Lab, Path]:
    try:
        return Lab(os.environ["MOLECULE_SCENARIO_NAME"]), Path(os.environ["MOLECULE_EPHEMERAL_DIRECTORY"])
    except KeyError:
        raise LabError("This playbook is a step of a Molecule scenario; run `molecule create`.") from None


def create(nodes: Mapping[str, Any]) -> list[str]:
    """Starts the scenario's lab afresh, shows it to Molecule's later steps, and says how to reach it by hand."""
    lab, state = _scenario()
    if not nodes:
        raise LabError('No host has a lab_node. Give one, such as lab_node: {containerd: "2.1", kubernetes: "1.34"}')
    specs = [NodeSpec.parse(name, values) for name, values in nodes.items()]
    lab.destroy()
    try:
        lab.start_all(specs)
    except LabError:
        lab.destroy()
        raise
    (state / "inventory").mkdir(exist_ok=True)
    inventory = state / "inventory" / "nodeready_lab.json"
    inventory.write_text(json.dumps(lab.inventory()))
    (state / "nodeready_lab.py").write_text(_PLUGIN.format(collections=str(lab.collections)))
    return [
        f"A shell:       ssh -F {lab.ssh_config} {specs[0].name}",
        f"Your playbook: ansible-playbook -i {inventory} --become PLAYBOOK",
    ]


def destroy() -> None:
    lab, state = _scenario()
    lab.destroy()
    (state / "inventory" / "nodeready_lab.json").unlink(missing_ok=True)
