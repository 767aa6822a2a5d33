"""A drop-in can change a cgroup driver too, so it is withheld under pods like any other such change."""

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._apply import dropin_task
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import Refusal

from tests.support.nodes import docker_node
from tests.support.trees import read_tree


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setattr(dropin_task, "_has_pods", lambda disk: True)
    return docker_node(tmp_path, layers=["crio"])


def dropin(root, unit, settings, **options):
    usual = {"root": str(root), "name": "site", "state": "present", "specifiers": False, "daemon_reload": True}
    options = {**usual, "unit": unit, "settings": settings, **options}
    return dropin_task.manage_dropin(options, check_mode=False, diff_mode=False)


@pytest.mark.parametrize(
    ("unit", "settings"),
    [
        ("kubelet.service", {"Environment": {"KUBELET_CONFIG_ARGS": "--cgroup-driver cgroupfs"}}),
        ("docker.service", {"ExecStart": "/usr/sbin/dockerd --exec-opt native.cgroupdriver=cgroupfs"}),
        ("crio.service", {"Environment": {"CONTAINER_CGROUP_MANAGER": "cgroupfs"}}),
    ],
)
def test_a_driver_is_neither_added_nor_removed_until_the_node_is_drained(root, unit, settings):
    before = read_tree(root)
    with pytest.raises(Refusal, match="allow_disruption: drain"):
        dropin(root, unit, settings)
    assert read_tree(root) == before
    assert dropin(root, unit, settings, allow_disruption="drain")["disruption"] == "drain"
    assert not dropin(root, unit, settings)["changed"]
    with pytest.raises(Refusal, match="allow_disruption: drain"):
        dropin(root, unit, None, state="absent")


def test_other_settings_are_written_under_pods(root):
    assert dropin(root, "kubelet.service", {"LimitNOFILE": 4096})["disruption"] == "restart"
