"""Builds of different targets or Kubernetes releases keep apart, and no stored baseline is lost sight of."""

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import NodereadyError
from ansible_collections.nodeready.k8s.plugins.plugin_utils._baseline.names import target_name

from tests.support.modules import ids, run_module
from tests.support.nodes import containerd_node
from tests.support.trees import build_node


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "baselines"


@pytest.fixture
def build(tmp_path, folder):
    def run(kubelet="1.34.3", target="ubuntu-qemu", systemd="252.39", containerd="1.7.24", **arguments):
        names = {"name": "ubuntu", "target": target, "release": f"v{kubelet}" if target else ""}
        arguments |= {**names, "directory": str(folder)}
        base = run_module(
            "_image_check", build_node(tmp_path / "base", ["os"], {"systemd": systemd}), stage="base", **arguments
        )
        image = containerd_node(tmp_path / "image", joined=False, kubelet=kubelet, containerd=containerd)
        return run_module("_image_check", image, stage="image", base_image=base["captured"], **arguments)

    return run


def stored(folder):
    return sorted(path.name.removesuffix(".json") for path in folder.glob("*"))


def test_what_image_builders_targets_differ_in_is_in_the_name():
    def name(*builder, **variant):
        return target_name("ubuntu-2404", builder, {"arch": "", "disk_image": "false", **variant})

    assert name("amazon-ebs", "ubuntu-2404", "virt", "") == "ubuntu-2404-amazon-ebs"
    assert name("qemu", "qemu", "raw", firmware="/usr/share/OVMF.fd") == "ubuntu-2404-qemu-raw-OVMF"
    assert name("qemu", "qemu", "virt", disk_image="true", arch="arm64") == "ubuntu-2404-qemu-arm64-disk_image"
    assert name("vsphere-iso", "vsphere") != name("vsphere-iso", "vsphere-iso-base")


def test_targets_and_minor_releases_do_not_collide(build, folder):
    builds = [{}, {"kubelet": "1.33.7", "containerd": "1.6.20"}, {"target": "ubuntu-qemu-raw", "systemd": "257.1"}]
    assert [ids(build(**each)) for each in builds] == [[], [], []]
    assert [ids(build(**each, baseline="compare")) for each in builds] == [[], [], []]
    assert len(stored(folder)) == 6


def test_a_new_patch_release_is_compared_with_the_one_before(build, folder):
    build()
    assert ids(build("1.34.4", containerd="1.6.20")) == ids(build("1.34.4", systemd="257.1")) == ["drift.version"]
    assert len(stored(folder)) == 2
    assert ids(build("1.34.4")) == ids(build("1.34.3")) == []
    assert "ubuntu-qemu-v1.34.4.base" in stored(folder) and len(stored(folder)) == 4


@pytest.mark.parametrize("mode", ["auto", "compare"])
def test_a_baseline_under_the_bare_name_is_still_compared(build, folder, mode):
    build(target="")
    for changed in ({"containerd": "1.6.20"}, {"systemd": "257.1"}):
        result = build(baseline=mode, **changed)
        assert ids(result) == ["drift.version"] and "ubuntu.image.json" in " ".join(result["notes"])
    assert stored(folder) == ["ubuntu.base", "ubuntu.image"]
    assert ids(build(baseline=mode)) == []
    assert ("ubuntu-qemu-v1.34.3.image" in stored(folder)) == (mode == "auto")


def test_waived_drift_does_not_become_the_new_baseline(build, folder):
    build(target="")
    waivers = [{"id": "drift.version", "reason": "trying it", "expires": "2999-01-01"}]
    assert ids(build(containerd="1.6.20", waivers=waivers)) == []
    assert "ubuntu-qemu-v1.34.3.image" not in stored(folder)


def test_one_of_another_minor_release_is_named_and_not_used(build):
    build(target="")
    result = build("1.33.7")
    assert ids(result) == [] and "ubuntu.image.json is of another" in " ".join(result["notes"])


@pytest.mark.parametrize("mode", ["auto", "record"])
def test_what_was_never_judged_is_never_recorded(tmp_path, folder, mode):
    def check(root, stage):
        return run_module("_image_check", root, stage=stage, name="a", directory=str(folder), baseline=mode)

    (tmp_path / "empty").mkdir()
    bare = build_node(tmp_path / "bare", ["os"])
    with pytest.raises(NodereadyError, match=r"host\.no_system"):
        check(tmp_path / "empty", "base")
    assert ids(check(tmp_path / "empty", "image")) == ["host.no_system"]
    assert "kubelet.not_installed" in ids(check(bare, "image"), "error")
    assert stored(folder) == []
    assert check(bare, "base")["changed"]


def test_nor_does_node_baseline_let_it_replace_a_nodes(tmp_path):
    arguments = {"path": str(tmp_path / "node.json"), "state": "recorded"}
    (tmp_path / "empty").mkdir()
    with pytest.raises(NodereadyError, match=r"host\.no_system"):
        run_module("node_baseline", tmp_path / "empty", **arguments)
    assert run_module("node_baseline", containerd_node(tmp_path / "node"), **arguments)["changed"]
    with pytest.raises(NodereadyError, match=r"kubelet\.not_installed"):
        run_module("node_baseline", build_node(tmp_path / "bare", ["os"]), **arguments)
