"""Fleets of file trees, for the tests of reports and of the playbooks that write them."""

import json
import os
import sys
from pathlib import Path

import jsonschema

from tests.support.ansible import CHECKOUT
from tests.support.nodes import KUBELET_CONFIG, containerd_node
from tests.support.trees import build_node, load_cases

CASES = {**load_cases("cgroup"), **load_cases("boot")}
SCHEMA = json.loads((CHECKOUT / "docs/report.schema.json").read_text(encoding="utf-8"))

HEALTHY = "healthy-containerd"
MISMATCH = "kubelet-flag-beats-file"
MOVED_CONFIG = "gpu-image-moved-docker-config"  # one finding causes another
WARNINGS = "boot-started-is-not-ready"
CYCLE = "boot-kubelet-after-cloud-final"


def build_case(folder, case, files=None):
    return build_node(Path(folder, case), **{**CASES[case], "files": {**CASES[case].get("files", {}), **(files or {})}})


def unreachable_host(folder):
    """Its ssh is a script that fails as ssh does, so that no connection is ever tried."""
    script = Path(folder, "refusing-ssh")
    script.write_text("#!/bin/sh\necho 'ssh: connect to host port 22: No route to host' >&2\nexit 255\n")
    script.chmod(0o755)
    return {"ansible_connection": "ssh", "ansible_ssh_executable": str(script)}


def ansible_environment():
    return {
        **os.environ,
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "ANSIBLE_COLLECTIONS_PATH": str(CHECKOUT / ".collections"),
        "ANSIBLE_NOCOLOR": "1",
        "ANSIBLE_PIPELINING": "1",
    }


def read_report(folder):
    """Checked against the schema."""
    report = json.loads(Path(folder, "report.json").read_text(encoding="utf-8"))
    jsonschema.validate(report, SCHEMA)
    return report


def statuses(report):
    return {host["name"]: host["status"] for host in report["hosts"]}


def many_faults(root):
    """Several causes, of which two have one id and differ in their file, and one is in a file that kubeadm writes."""
    files = {
        "/etc/fstab": "/dev/sda1 / ext4 defaults 0 1\n/swapfile none swap sw 0 0\n",
        "/etc/default/kubelet": "KUBELET_EXTRA_ARGS=--network-plugin=cni\n",
        "/var/lib/kubelet/kubeadm-flags.env": 'KUBELET_KUBEADM_ARGS="--cni-bin-dir=/opt/cni/bin"\n',
        "/var/lib/kubelet/config.yaml": KUBELET_CONFIG + "cgroupDriver: cgroupfs\n",
        "/etc/sysctl.d/99-off.conf": "net.ipv4.ip_forward = 0\n",
    }
    return containerd_node(root, files)
