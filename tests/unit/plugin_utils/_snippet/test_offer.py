import pytest
import yaml

from tests.support.modules import audit, drivers, ids
from tests.support.nodes import CONFIG_TOML, CONFIG_YAML, KUBELET_CONFIG, UNITS, containerd_node
from tests.support.snippets import BY_IGNITION, BY_OPERATOR, as_ignition, write_config
from tests.support.trees import build_node

CRI = '[plugins."io.containerd.grpc.v1.cri"'
CGROUPFS = f"version = 2\n{CRI}.containerd.runtimes.runc]\nruntime_type = 'io.containerd.runc.v2'\n"
WANTED = f"{UNITS}/multi-user.target.wants/containerd.service"
RENDERED = "/etc/crio/crio.conf.d/00-default"
SYSTEMD = {"runtime": "systemd", "kubelet": "systemd"}


def snippet(root):
    return audit(root)["repair"].get("snippet")


def test_there_is_none_for_another_node_or_a_healthy_one(tmp_path):
    assert snippet(containerd_node(tmp_path / "other", {CONFIG_TOML: CGROUPFS})) is None
    assert snippet(containerd_node(tmp_path / "healthy", BY_IGNITION)) is None


@pytest.mark.parametrize(
    ("owner", "head"),
    [
        (BY_IGNITION, "variant: fcos\nversion: 1.4.0\n"),
        ({"/etc/os-release": "ID=fedora\nVARIANT_ID=coreos\n"}, "variant: fcos\n"),
        ({"/etc/os-release": "ID=flatcar\n"}, "variant: flatcar\nversion: 1.0.0\n"),
        (BY_OPERATOR, "apiVersion: machineconfiguration.openshift.io/v1\nkind: MachineConfig\n"),
    ],
)
def test_writing_it_repairs_the_node(tmp_path, owner, head):
    containerd_node(tmp_path, {CONFIG_TOML: CGROUPFS, WANTED: None, **owner})
    assert "boot.not_enabled" in ids(audit(tmp_path))
    offered = snippet(tmp_path)
    assert offered["text"].startswith(head)
    assert "mode: 0644" in offered["text"]
    assert ("links:" in offered["text"]) == (owner is not BY_OPERATOR)
    write_config(tmp_path, as_ignition(offered))
    after = audit(tmp_path)
    assert (ids(after), drivers(after), after["repair"].get("snippet")) == ([], SYSTEMD, None)


def test_a_file_that_the_operator_renders_is_repaired_only_there(tmp_path):
    files = {RENDERED: '[crio.runtime]\ncgroup_manager = "cgroupfs"\nconmon_cgroup = "pod"\n', **BY_OPERATOR}
    build_node(tmp_path, ["os", "kubelet", "joined", "crio"], {"cri-o": "1.29.1", "kubelet": "1.29.4"}, files)
    repair = audit(tmp_path)["repair"]
    assert (repair["files"], repair["snippet"]["files"]) == ([], [RENDERED])
    metadata = yaml.safe_load(repair["snippet"]["text"])["metadata"]
    assert metadata["labels"] == {"machineconfiguration.openshift.io/role": "worker"}
    write_config(tmp_path, as_ignition(repair["snippet"]))
    assert drivers(audit(tmp_path)) == SYSTEMD


def test_comments_are_left_out(tmp_path):
    text = "# CANARY one\n" + CGROUPFS.replace("version = 2", "version = 2  # CANARY two")
    offered = snippet(containerd_node(tmp_path, {CONFIG_TOML: text, **BY_IGNITION}))
    assert "CANARY" not in str(offered)
    assert offered["notes"] == [f"The comments of {CONFIG_TOML} are left out, since they may hold secrets."]
    write_config(tmp_path, as_ignition(offered))
    assert (tmp_path / CONFIG_TOML[1:]).read_text().startswith(CGROUPFS)


@pytest.mark.parametrize("owner", [BY_IGNITION, BY_OPERATOR], ids=["ignition", "operator"])
def test_a_file_with_a_secret_is_named_and_not_shown(tmp_path, owner):
    text = f'{CGROUPFS}{CRI}.registry.configs."r.example".auth]\npassword = "CANARY"\n'
    offered = snippet(containerd_node(tmp_path, {CONFIG_TOML: text, **owner}))
    assert "CANARY" not in str(offered)
    assert offered["format"] == "butane"
    assert yaml.safe_load(offered["text"])["storage"]["files"][0]["contents"] == {"local": CONFIG_TOML[1:]}
    assert "--files-dir" in offered["text"]


def test_a_file_that_kubeadm_writes_is_left_to_kubeadm(tmp_path):
    offered = snippet(
        containerd_node(tmp_path, {CONFIG_YAML: f"{KUBELET_CONFIG}cgroupDriver: cgroupfs\n", **BY_IGNITION})
    )
    assert "storage" not in yaml.safe_load(offered["text"])
    assert offered["notes"][0].startswith(f"Left out: {CONFIG_YAML} is written again")
