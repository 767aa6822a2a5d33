"""An edit suits the installed release, whatever `versions` previews."""

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import NodereadyError

from tests.support.modules import audit, ids, repair, run_module
from tests.support.nodes import CONFIG_TOML, FLAGS_ENV, containerd_node, docker_node
from tests.support.trees import read_tree

AHEAD = {"kubelet": "1.35", "containerd": "2.1"}
ENDPOINT = "--container-runtime-endpoint=unix:///run/containerd/containerd.sock"
REMOTE = f"--container-runtime=remote {ENDPOINT}"
PAUSE = "--pod-infra-container-image=registry.example/pause:3.9"


def flags(text):
    return {FLAGS_ENV: f'KUBELET_KUBEADM_ARGS="{text}"\n'}


@pytest.mark.parametrize(
    "build",
    [
        lambda root: containerd_node(root, flags(REMOTE), kubelet="1.23.17"),
        lambda root: docker_node(root, flags(REMOTE), kubelet="1.23.17", layers=()),
        lambda root: docker_node(root, flags("--network-plugin=cni"), kubelet="1.23.17", layers=()),
        lambda root: containerd_node(root, flags(f"{ENDPOINT} {PAUSE}"), kubelet="1.28.9"),
    ],
    ids=["remote", "remote-beside-docker", "dockershim-network", "pause-image"],
)
def test_a_flag_that_the_installed_kubelet_needs_is_a_step_of_the_upgrade(tmp_path, build):
    original = read_tree(build(tmp_path))
    result = audit(tmp_path, versions=AHEAD)
    (step,) = (each for each in result["findings"] if each["id"] == "kubelet.removed_flag")
    assert not step["repairable"] and "step of the upgrade to kubelet 1.35" in step["remedy"]
    assert FLAGS_ENV not in result["repair"]["files"]
    done = repair(tmp_path, versions=AHEAD, only=["kubelet"])
    assert any("step of the upgrade" in each["reason"] for each in done["remaining"])
    assert not done["changed"] and read_tree(tmp_path) == original


def test_an_edit_that_suits_both_releases_is_made_ahead(tmp_path):
    containerd_node(tmp_path, flags(f"{ENDPOINT} {PAUSE}"), kubelet="1.34.3")
    assert not repair(tmp_path)["changed"]
    assert audit(tmp_path, versions=AHEAD)["repair"]["files"] == [FLAGS_ENV]
    assert [each["id"] for each in repair(tmp_path, versions=AHEAD)["repaired"]] == ["kubelet.removed_flag"]
    assert ids(audit(tmp_path)) == ids(audit(tmp_path, versions=AHEAD)) == []


@pytest.mark.parametrize(
    ("module", "arguments"),
    [
        ("node_repair", {}),
        ("cgroup_driver", {}),
        ("node_prepare", {}),
        ("containerd_config", {"settings": {"cri": {"sandbox_image": "registry.example/pause:3.9"}}}),
        ("kubelet_config", {"settings": {"maxPods": 200}}),
    ],
)
@pytest.mark.parametrize("versions", [AHEAD, {"containerd": "2.1"}])
def test_every_module_writes_what_it_would_without_the_preview(tmp_path, module, arguments, versions):
    plain, previewed = (containerd_node(tmp_path / name, {CONFIG_TOML: None}) for name in ("plain", "previewed"))
    assert run_module(module, plain, **arguments)["changed"]
    run_module(module, previewed, versions=versions, **arguments)
    assert read_tree(previewed) == read_tree(plain)


def test_a_setting_of_the_previewed_release_is_refused(tmp_path):
    with pytest.raises(NodereadyError, match=r"failCgroupV1 is not a setting of kubelet 1\.29\.4.*step of the upgrade"):
        run_module("kubelet_config", containerd_node(tmp_path), versions=AHEAD, settings={"failCgroupV1": False})


def test_versions_still_stands_in_for_a_release_that_cannot_be_found(tmp_path):
    containerd_node(tmp_path, {CONFIG_TOML: None, "/var/lib/dpkg/status": ""})
    run_module("cgroup_driver", tmp_path, versions=AHEAD)
    assert b"version = 3" in read_tree(tmp_path)[CONFIG_TOML]
