"""The version read from a binary's bytes, against what that binary prints."""

import re
import subprocess

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._collect.versions import find_versions
from ansible_collections.nodeready.k8s.plugins.module_utils._core.version import parse_version
from ansible_collections.nodeready.k8s.plugins.module_utils._fs.disk import DiskFiles
from ansible_collections.nodeready.k8s.plugins.module_utils._host.daemons import DAEMONS

from lab import programs

BINARIES = {
    **{f"containerd-{version}": ("containerd", "containerd") for version in ("1.6", "1.7", "2.1")},
    **{f"docker-{version}": ("docker", "dockerd") for version in ("20.10", "26", "28")},
    **{f"kubernetes-{version}": ("kubelet", "kubelet") for version in ("1.18", "1.34")},
}


@pytest.mark.parametrize("release", BINARIES)
def test_a_binary_with_no_package(release):
    (name, program), folder = BINARIES[release], programs.by_name(release)
    printed = subprocess.run([folder / "bin" / program, "--version"], capture_output=True, text=True, check=True)
    found = find_versions(DiskFiles(str(folder)), {name: f"/bin/{program}"}, DAEMONS)
    assert parse_version(found[name]["version"]) == parse_version(re.search(r"\d+\.\d+\.\d+", printed.stdout).group())
