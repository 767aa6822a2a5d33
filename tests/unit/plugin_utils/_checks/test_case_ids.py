"""Findings whose id the cases leave open, since a case accepts any finding that names the right file."""

import json

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._fs.disk import DiskFiles
from ansible_collections.nodeready.k8s.plugins.module_utils._kubeadm.last_run import last_run

from tests.support.modules import LocalTransport, audit, ids, run_module
from tests.support.nodes import UNITS, containerd_node, docker_node
from tests.support.stored import stored

DROPIN = f"{UNITS}/containerd.service.d/site.conf"
SECOND = "ExecStart=/usr/bin/containerd\n"
CONFIG_DIR = {"/etc/default/kubelet": "KUBELET_EXTRA_ARGS=--config-dir=/etc/k.d\n"}
HEADER = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n"


@pytest.mark.parametrize(
    ("expected", "broken", "healthy"),
    [
        (
            "boot.ordering_cycle",
            {DROPIN: "[Unit]\nAfter=kubelet.service\nBefore=kubelet.service\n"},
            {DROPIN: "[Unit]\nBefore=kubelet.service\n"},
        ),
        ("unit.second_exec_start", {DROPIN: f"[Service]\n{SECOND}"}, {DROPIN: f"[Service]\nExecStart=\n{SECOND}"}),
        (
            "kubelet.ignored_dropin",
            {**CONFIG_DIR, "/etc/k.d/site.yaml": HEADER},
            {**CONFIG_DIR, "/etc/k.d/site.conf": HEADER},
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_fault_and_its_healthy_twin(tmp_path, expected, broken, healthy):
    assert expected in ids(audit(containerd_node(tmp_path / "broken", broken, kubelet="1.30.4")))
    assert ids(audit(containerd_node(tmp_path / "healthy", healthy, kubelet="1.30.4"))) == []


def test_another_runtime_is_drift(tmp_path):
    path = str(tmp_path / "baseline.json")
    run_module("node_baseline", docker_node(tmp_path / "old"), path=path)
    assert "drift.runtime" in ids(
        run_module("node_baseline", containerd_node(tmp_path / "new"), path=path, state="compared")
    )


@pytest.mark.parametrize(("process", "expected"), [(77, "kubeadm.in_progress"), (78, "kubeadm.interrupted")])
def test_a_bootstrap_is_in_progress_while_its_process_lives(tmp_path, process, expected):
    class Live(DiskFiles):
        is_live = True

    status = json.loads(stored("bootstrap.json")) | {"state": "running", "pid": 77, "boot_id": "b", "cause": ""}
    files = {"/proc/sys/kernel/random/boot_id": "b\n", f"/proc/{process}/stat": ""}
    root = containerd_node(tmp_path, {**files, "/var/lib/nodeready/bootstrap.json": json.dumps(status)}, joined=False)
    transport = LocalTransport({"bootstrap": last_run(Live(str(root)), booted=False)})
    assert [each for each in ids(audit(root, transport=transport), "info") if "kubeadm." in each] == [expected]
