"""The snippet for each case that has a repair goes to Debian's ignition-validate 2.14."""

import json
import subprocess

import pytest

from lab import programs
from tests.support.snippets import BY_IGNITION, BY_OPERATOR, as_ignition, snippet_of
from tests.support.trees import node_cases

CASES = {name: case for name, case in node_cases().items() if "repair" in case or name.startswith("boot")}


@pytest.mark.parametrize("owner", [BY_IGNITION, BY_OPERATOR], ids=["ignition", "operator"])
def test_the_validator_has_nothing_to_say(tmp_path, owner):
    snippets = {name: snippet_of(tmp_path / name, case, owner) for name, case in CASES.items()}
    configs = {name: json.dumps(as_ignition(each)) for name, each in snippets.items() if each}
    assert len(configs) > 10
    for name, config in configs.items():
        command = [programs.ignition() / "bin/ignition-validate", "-"]
        done = subprocess.run(command, input=config, capture_output=True, text=True, timeout=120, check=False)
        assert (name, done.returncode, done.stdout) == (name, 0, "")
