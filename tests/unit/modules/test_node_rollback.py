"""The module's own process, since only there can a null option be told from an absent one."""

import json
import subprocess
import sys

import pytest

from tests.support.modules import run_module
from tests.support.nodes import CONFIG_YAML, containerd_node


@pytest.mark.parametrize(
    ("named", "undone"),
    [
        ({}, True),
        ({"backup": "000001"}, True),
        ({"run": "earlier"}, True),
        *(({option: nothing}, False) for option in ("backup", "run") for nothing in (None, "")),
    ],
    ids=str,
)
def test_an_option_that_names_nothing_undoes_nothing(tmp_path, named, undone):
    root = containerd_node(tmp_path / "node")
    run_module("kubelet_config", root, settings={"maxPods": 77}, run="earlier")
    arguments = tmp_path / "arguments.json"
    arguments.write_text(json.dumps({"ANSIBLE_MODULE_ARGS": {"root": str(root), **named}}))
    module = "ansible_collections.nodeready.k8s.plugins.modules.node_rollback"
    done = subprocess.run([sys.executable, "-m", module, arguments], capture_output=True, text=True, check=True)
    assert json.loads(done.stdout)["changed"] == undone
    assert ("maxPods" in (root / CONFIG_YAML[1:]).read_text()) != undone
