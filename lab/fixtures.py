"""pytest fixtures for a Molecule scenario's tests."""

import os
from collections.abc import Callable
from functools import partial
from typing import Any

import pytest

from . import first_boot as booting
from .node import Node
from .plays import run_module
from .session import Lab
from .shell import LabError

__all__ = ["audit", "first_boot", "lab"]


@pytest.fixture(scope="session")
def lab() -> Lab:
    """The nodes of the scenario that is running: lab["name"]."""
    if "MOLECULE_SCENARIO_NAME" not in os.environ:
        pytest.exit("These tests need lab nodes. Run them with `molecule verify`.", returncode=2)
    return Lab(os.environ["MOLECULE_SCENARIO_NAME"])


@pytest.fixture(scope="session")
def audit(lab: Lab) -> Callable[..., dict[str, Any]]:
    """audit("name", purpose="image") gives the result of node_audit with these options."""

    def run(name: str, /, **options: Any) -> dict[str, Any]:
        result = run_module(lab, lab[name].name, "node_audit", **options)
        if result.get("failed"):
            raise LabError(f"{name}: {result['msg']}")
        return result

    return run


@pytest.fixture(scope="session")
def first_boot(lab: Lab) -> Callable[..., Node]:
    """first_boot("name", user_data) boots a copy of the node, and fails unless it joins and runs a pod."""
    return partial(booting.first_boot, lab)
