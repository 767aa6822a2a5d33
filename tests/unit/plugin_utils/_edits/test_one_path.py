"""Whatever kind of edit makes a change, it is judged in the same way."""

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import Refusal

from tests.support.modules import LocalTransport, audit, repair, rollback, run_module
from tests.support.nodes import CONFIG_YAML, KUBELET_CONFIG, UNITS, booted, containerd_node
from tests.support.trees import read_tree

OTHER_CONFIG = {"/etc/other.yaml": KUBELET_CONFIG + "cgroupDriver: cgroupfs\n"}


def dropin(root, settings, unit="kubelet.service", **options):
    return run_module("systemd_dropin", root, unit=unit, name="site", settings=settings, **options)


@pytest.mark.parametrize("flags", [f"--config={CONFIG_YAML} --cgroup-driver=cgroupfs", "--config=/etc/other.yaml"])
def test_a_drop_in_cannot_split_the_drivers(tmp_path, flags):
    root = containerd_node(tmp_path, OTHER_CONFIG)
    before = read_tree(root)
    with pytest.raises(Refusal, match=r"cgroup\.driver_mismatch"):
        dropin(root, {"Environment": {"KUBELET_CONFIG_ARGS": flags}})
    assert read_tree(root) == before


def test_a_drop_in_that_cures_the_driver_waits_for_a_drain_and_cannot_be_removed(tmp_path):
    root = containerd_node(tmp_path, {CONFIG_YAML: OTHER_CONFIG["/etc/other.yaml"]})
    node = LocalTransport(booted(kubelet="cgroupfs"))
    settings = {"Environment": {"KUBELET_CONFIG_ARGS": f"--config={CONFIG_YAML} --cgroup-driver systemd"}}
    with pytest.raises(Refusal, match="allow_disruption: drain"):
        dropin(root, settings, transport=node)
    assert dropin(root, settings, transport=node, allow_disruption="drain")["disruption"] == "drain"
    with pytest.raises(Refusal, match=r"cgroup\.driver_mismatch"):
        dropin(root, None, state="absent")


def test_other_settings_are_written_under_pods_and_undone_by_their_label(tmp_path):
    root = containerd_node(tmp_path)
    result = dropin(root, {"LimitNOFILE": 4096}, transport=LocalTransport(booted()), run="limits")
    assert (result["disruption"], result["path"]) == ("restart", f"{UNITS}/kubelet.service.d/site.conf")
    assert rollback(root, run="limits")["files"] == [result["path"]]


def test_a_drop_in_for_every_service_restarts_the_daemons_in_order(tmp_path):
    result = dropin(containerd_node(tmp_path), {"LimitCORE": 0}, unit="service")
    assert result["restart_required"] == ["containerd.service", "kubelet.service"]


def test_a_hard_link_is_split_by_neither_an_edit_nor_a_repair(tmp_path):
    root = containerd_node(tmp_path, {CONFIG_YAML: OTHER_CONFIG["/etc/other.yaml"]})
    (root / "etc/twin.yaml").hardlink_to(root / CONFIG_YAML[1:])
    with pytest.raises(Refusal, match=f"{CONFIG_YAML} is a hard link"):
        run_module("kubelet_config", root, settings={"maxPods": 200})
    assert not repair(root)["changed"]
    assert "is a hard link" in audit(root)["findings"][0]["remedy"]
    assert (root / "etc/twin.yaml").samefile(root / CONFIG_YAML[1:])
