"""Telling that a node has no Python, and what a task says when it needs one."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ...module_utils._core.errors import Refusal

NEED_NO_PYTHON = ("node_audit", "node_baseline")
_COMMAND_NOT_FOUND = 127


def found_no_python(result: Mapping[str, Any]) -> bool:
    """By what running a module gave. The shell's words vary with the shell and the language; its status does not."""
    said = f"{result.get('module_stdout', '')}{result.get('module_stderr', '')}"
    return result.get("rc") == _COMMAND_NOT_FOUND and "python" in said.lower()


def refusal(module: str) -> Refusal:
    return Refusal(
        f"{module.lstrip('_')} needs Python on the node, and Ansible found none, so nothing was changed. "
        "If the node has one, set ansible_python_interpreter. Otherwise run `ansible-playbook nodeready.k8s.audit`, "
        "which needs none. On a node that Ignition or the Machine Config Operator set up, "
        "it gives the repair as a Butane snippet or a MachineConfig."
    )
