"""The real sos on a lab node, against the audit of that node."""

import shutil

import pytest

from lab import Lab
from lab.plays import run_module
from lab.shell import PODMAN, run
from lab.spec import NodeSpec
from tests.lab.newer_tools import newer_tools
from tests.support.modules import ids
from tests.support.sources import inspect

# None of these makes a network call beyond the node's own API server.
PLUGINS = "systemd,kubernetes,containerd,system,kernel,filesys,process,processor,date,dpkg,release,logs,host"
FLAGS = "/var/lib/kubelet/kubeadm-flags.env"


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    overlay = tmp_path_factory.mktemp("sos")
    shutil.copytree(newer_tools() / "usr/lib/python3/dist-packages", overlay / "opt/sos")
    options = {"containerd": "2.1", "kubernetes": "1.34", "cluster": "control_plane", "overlays": [str(overlay)]}
    spec = NodeSpec.parse("node", options)
    with Lab("sos") as lab:
        lab.start(spec)
        yield lab


def report_of(lab, folder):
    node = lab["node"]
    start = "import sys; from sos import SoS; SoS(sys.argv[1:]).execute()"
    options = f"--batch --tmp-dir /srv/sos --compression-type gzip --only-plugins {PLUGINS}"
    node.run("rm -rf /srv/sos; mkdir -p /srv/sos /etc/sos; touch /etc/sos/sos.conf")
    node.run(f"env -u container PYTHONPATH=/opt/sos python3 -c '{start}' report {options}", timeout=900)
    run(*PODMAN, "cp", f"{node.container}:{node.output('ls /srv/sos/*.tar.?z')}", folder / "report")
    return folder / "report"


def test_a_healthy_node_raises_no_alarm(lab, tmp_path):
    live, result = run_module(lab, "node", "node_audit"), inspect(report_of(lab, tmp_path))
    assert ids(result, "error") == []
    assert set(ids(result)) <= set(ids(live))
    assert result["node"]["kubelet"]["version"] == live["node"]["kubelet"]["version"]


def test_a_kubelet_that_keeps_exiting_is_quoted_as_on_the_node(lab, tmp_path):
    lab["node"].run(f"sed -i 's/ARGS=\"/&--made-up=1 /' {FLAGS}; systemctl restart kubelet")
    lab["node"].wait_for("test $(systemctl show --value --property NRestarts kubelet) -gt 1")
    live, result = run_module(lab, "node", "node_audit"), inspect(report_of(lab, tmp_path))
    quotes = [[each["quote"] for each in one["findings"] if each["id"] == "unit.not_running"] for one in (live, result)]
    assert "--made-up" in quotes[0][0]
    assert quotes[1] == quotes[0]
    assert set(ids(result)) <= set(ids(live))
