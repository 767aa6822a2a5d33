import pytest
from ansible_collections.nodeready.k8s.plugins.plugin_utils._plan.plan import Withheld

from tests.support.modules import LocalTransport, run_module
from tests.support.nodes import CONFIG_YAML, KUBELET_CONFIG, booted, containerd_node, docker_node
from tests.support.trees import build_node

STATIC = KUBELET_CONFIG + "cgroupDriver: systemd\ncpuManagerPolicy: static\nreservedSystemCPUs: '0'\n"
NODES = {
    "kubelet": containerd_node,
    "static": lambda root: containerd_node(root, {CONFIG_YAML: STATIC}),
    "containerd": containerd_node,
    "docker": docker_node,
    "crio": lambda root: build_node(
        root, ["os", "kubelet", "joined", "crio"], {"cri-o": "1.30.7", "kubelet": "1.30.7"}
    ),
}


def change(root, kind, settings, **arguments):
    module = "kubelet_config" if kind == "static" else f"{kind}_config"
    return run_module(module, NODES[kind](root), settings=settings, check=True, **arguments)


@pytest.mark.parametrize(
    ("kind", "settings", "disruption"),
    [
        ("kubelet", {"cpuManagerPolicy": "static", "reservedSystemCPUs": "0"}, "drain"),
        ("kubelet", {"cpuManagerPolicy": "none"}, "restart"),
        ("kubelet", {"reservedSystemCPUs": "0-1"}, "restart"),
        ("static", {"reservedSystemCPUs": "0-1"}, "drain"),
        ("static", {"cpuManagerPolicy": None}, "drain"),
        ("static", {"kubeReserved": {"cpu": "1"}}, "restart"),
        ("kubelet", {"cgroupRoot": "/pods"}, "drain"),
        ("kubelet", {"maxPods": 200}, "restart"),
        ("containerd", {"root": "/data/containerd"}, "drain"),
        ("containerd", {"root": "/var/lib/containerd/"}, "restart"),
        ("containerd", {"cri": {"containerd": {"snapshotter": "native"}}}, "drain"),
        ("docker", {"data-root": "/data/docker"}, "drain"),
        ("docker", {"storage-driver": "overlay2"}, "restart"),
        ("crio", {"root": "/data/containers"}, "drain"),
        ("crio", {"runtime": {"log_level": "debug"}}, "restart"),
    ],
)
def test_which_changes_need_a_drain(tmp_path, kind, settings, disruption):
    assert change(tmp_path, kind, settings)["disruption"] == disruption


def test_it_is_withheld_under_pods_until_allowed(tmp_path):
    moved = {"root": "/data/containerd"}
    with pytest.raises(Withheld, match="a change of containerd's root hides the containers"):
        change(tmp_path / "a", "containerd", moved, transport=LocalTransport(booted()))
    assert change(tmp_path / "b", "containerd", moved, transport=LocalTransport(booted(pods=False)))["changed"]
    assert change(tmp_path / "c", "containerd", moved, transport=LocalTransport(booted()), allow_disruption="drain")


def test_a_note_names_the_checkpoint_that_would_stop_the_kubelet(tmp_path):
    root = containerd_node(tmp_path, {CONFIG_YAML: STATIC, "/var/lib/kubelet/cpu_manager_state": "{}"})
    notes = run_module("kubelet_config", root, settings={"cpuManagerPolicy": "none"})["notes"]
    assert any("delete /var/lib/kubelet/cpu_manager_state" in note for note in notes)
