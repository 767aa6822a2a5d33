import pytest

from tests.support.modules import LocalTransport, audit, drivers, ids
from tests.support.nodes import booted
from tests.support.trees import LAYERS, PROGRAM, build_node

TOML, CONFIG, FLAGS = "/etc/containerd/config.toml", "/var/lib/kubelet/config.yaml", "/etc/default/kubelet"
STOCK, KUBELET = LAYERS["containerd"][TOML], LAYERS["joined"][CONFIG]
BOTH = {"kubelet": "1.35", "containerd": "2.1"}


def node(tmp_path, files=None):
    return build_node(
        tmp_path, ["os", "kubelet", "joined", "containerd"], {"kubelet": "1.34.3", "containerd": "1.7.24"}, files
    )


def test_a_stock_node_survives_both(tmp_path):
    result = audit(node(tmp_path), versions=BOTH)
    assert (result["findings"], result["unknown"]) == ([], audit(tmp_path)["unknown"])
    assert (result["node"]["kubelet"]["version"], result["node"]["runtime"]["version"]) == ("1.35.0", "2.1.0")


@pytest.mark.parametrize(
    ("files", "program", "expected"),
    [
        (LAYERS["cgroup-v1"], "kubelet", "kubelet.cgroup_v1_refused"),
        (
            {FLAGS: "KUBELET_EXTRA_ARGS=--pod-infra-container-image=registry.k8s.io/pause:3.8\n"},
            "kubelet",
            "kubelet.removed_flag",
        ),
        (
            {TOML: STOCK.replace("runc.v2", "runc.v1"), "/usr/bin/containerd-shim-runc-v1": PROGRAM},
            "containerd",
            "containerd.broken_handler",
        ),
    ],
)
def test_what_breaks_is_put_down_to_the_upgrade(tmp_path, files, program, expected):
    root, other = node(tmp_path, files), next(name for name in BOTH if name != program)
    assert ids(audit(root)) == ids(audit(root, versions={other: BOTH[other]})) == []
    result = audit(root, versions={program: BOTH[program]})
    assert ids(result) == [expected]
    assert result["findings"][0]["message"].startswith(f"With {program} {BOTH[program]}: ")


def test_cgroup_v1_can_be_allowed_ahead(tmp_path):
    root = node(tmp_path, {**LAYERS["cgroup-v1"], CONFIG: KUBELET + "failCgroupV1: false\n"})
    assert ids(audit(root, versions=BOTH)) == []


def test_the_kubelet_starts_to_follow_containerd_2(tmp_path):
    root = node(tmp_path, {TOML: "version = 2\n"})
    result = audit(root, versions=BOTH)
    assert ids(audit(root)) == ["cgroup.driver_mismatch"]
    assert ids(result) == ["cgroup.cgroupfs_under_systemd", "cgroup.changed_by_upgrade"]
    assert drivers(result) == {"runtime": "cgroupfs", "kubelet": "cgroupfs"}


def test_a_present_fault_is_not_put_down_to_the_upgrade(tmp_path):
    root = node(tmp_path, {TOML: "[broken"})
    assert audit(root, versions=BOTH)["findings"] == audit(root)["findings"] != []


def test_the_installed_release_is_no_upgrade(tmp_path):
    root = node(tmp_path, {CONFIG: KUBELET + "featureGates: {DynamicResourceAllocation: false}\n"})
    assert audit(root, versions={"kubelet": "1.34"})["unknown"] == audit(root)["unknown"]
    assert "DynamicResourceAllocation" not in str(audit(root, versions={"kubelet": "1.34"})["findings"])
    assert "DynamicResourceAllocation can no longer be turned off" in str(audit(root, versions=BOTH)["findings"])


def test_running_processes_are_judged_by_the_installed_releases(tmp_path):
    root = node(tmp_path, {TOML: "version = 2\n"})
    result = audit(root, versions=BOTH, transport=LocalTransport(booted(runtime="cgroupfs")))
    drivers_found = {each["id"]: each for each in result["findings"] if each["id"].startswith("cgroup.")}
    assert "cgroup.not_restarted" not in drivers_found
    assert drivers_found["cgroup.changed_by_upgrade"]["severity"] == "error"
    assert not drivers_found["cgroup.running_mismatch"]["message"].startswith("With ")


def test_a_healthy_running_node_stays_quiet(tmp_path):
    root, transport = node(tmp_path), LocalTransport(booted())
    now, then = (audit(root, versions=versions, transport=transport) for versions in ({}, BOTH))
    assert (ids(then), then["unknown"]) == ([], now["unknown"])
