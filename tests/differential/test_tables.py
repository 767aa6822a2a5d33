"""The kubelet's table, against what each of the lab's kubelets says of itself."""

import os
import re

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.version import parse_version
from ansible_collections.nodeready.k8s.plugins.plugin_utils._components.tables.table import KUBELET

from lab import programs
from scripts.tables.kubelet import flags_of, gates_in, help_of

RELEASES = [*programs.KUBERNETES] if os.environ.get("NODEREADY_LAB_FULL") else ["1.18", "1.34"]
# These gates changed between the lab's patch release and the later one that the table was read from.
BY_PATCH = {
    "1.23": {"JobTrackingWithFinalizers"},
    "1.25": {"UnauthenticatedHTTP2DOSMitigation"},
    "1.30": {"APIServingWithRoutine"},
    "1.31": {"OrderedNamespaceDeletion"},
}
pytestmark = pytest.mark.parametrize("release", RELEASES)


def kubelet(release):
    return programs.kubernetes(release) / "bin/kubelet"


def test_the_flags_and_their_types(release):
    flags = KUBELET.at("flags", parse_version(release))
    assert flags_of(kubelet(release), flags) == flags


def test_the_alpha_and_beta_gates_and_their_defaults(release):
    gates = KUBELET.at("gates", parse_version(release))
    listed = gates_in(help_of(kubelet(release)))
    in_table = {name: state for name, state in gates.items() if state.startswith(("alpha", "beta"))}
    differing = {(name, state.removesuffix(" locked")) for name, state in in_table.items()} ^ listed.items()
    assert {name for name, _ in differing} == BY_PATCH.get(release, set())


def test_the_keys_are_tags_of_its_types(release):
    """A program keeps the JSON tags of its types. Those of other types are among them, so this shows no absence."""
    tags = {tag.decode() for tag in re.findall(rb'json:"(\w+)', kubelet(release).read_bytes())}
    keys = {name.rpartition(".")[2] for name in KUBELET.at("keys", parse_version(release))}
    assert keys - tags == {"*"}
