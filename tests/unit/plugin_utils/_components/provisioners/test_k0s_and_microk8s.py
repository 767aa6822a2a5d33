"""Where k0s and MicroK8s keep the settings of the kubelet and containerd that they carry."""

import pytest

from tests.support.modules import audit, drivers, run_module
from tests.support.provisioners import STOCK, assert_alarms, stock_tree
from tests.support.trees import read_tree

ARGS = "/var/snap/microk8s/8355/args"
KUBELET = STOCK["microk8s-node"]["files"][f"{ARGS}/kubelet"]
CRI = 'version = 2\n[plugins."io.containerd.grpc.v1.cri"'
SYSTEMD = {"/etc/k0s/containerd.d/a.toml": f"{CRI}.containerd.runtimes.runc.options]\nSystemdCgroup = true\n"}


def worker(arguments):
    line = f"ExecStart=/usr/local/bin/k0s worker {arguments}"
    return {"/etc/systemd/system/k0sworker.service.d/own.conf": f"[Service]\nExecStart=\n{line}\n"}


K0S = {
    "labels": (worker("-d --labels=pool=a,zone=b"), None),
    "a role as a label": (worker("--labels node-role.kubernetes.io/a=b"), "error ...node-role"),
    "a removed flag": (worker('--kubelet-extra-args "--v=2 --network-plugin=cni"'), "error ...--network-plugin"),
    "a socket without its kind": (worker("--cri-socket unix:///run/crio/crio.sock"), "error ...`remote:`"),
    "both sides on systemd": (SYSTEMD | worker("--kubelet-extra-args=--cgroup-driver=systemd"), None),
    "a drop-in that does not parse": ({"/etc/k0s/containerd.d/a.toml": "[plugins\n"}, "error ...a.toml"),
    "a file of the user's own": ({"/etc/k0s/containerd.toml": "version = 2\n"} | SYSTEMD, None),
}
MICROK8S = {
    "a comment and a space": (KUBELET + "# --network-plugin=cni\n--max-pods 200\n", None),
    "a flag that it takes out": (KUBELET + "--network-plugin=cni\n", None),
    "an unknown flag": (KUBELET + "--max-pod=200\n", "error ...args/kubelet:10"),
    "an unknown gate": (KUBELET + "--feature-gates=DevicePlugins=true\n", "error ...DevicePlugins"),
    "no file": (None, "error provisioner.missing_prerequisite"),
}


@pytest.mark.parametrize(("files", "wanted"), K0S.values(), ids=list(K0S))
def test_k0s(tmp_path, files, wanted):
    assert_alarms(audit(stock_tree(tmp_path, "k0s-worker", files)), wanted)


def test_k0s_merges_its_drop_ins_key_by_key(tmp_path):
    later = {"/etc/k0s/containerd.d/b.toml": f'{CRI}]\nsandbox_image = "registry.example/pause:3.10"\n'}
    result = audit(stock_tree(tmp_path, "k0s-worker", SYSTEMD | later))
    assert drivers(result)["runtime"] == "systemd"
    assert result["node"]["runtime"]["sandbox_image"]["value"] == "registry.example/pause:3.10"


@pytest.mark.parametrize("release", ["1.33.4", "1.36.1"])
def test_a_setting_for_the_containerd_of_k0s_goes_to_a_drop_in(tmp_path, release):
    before = read_tree(stock_tree(tmp_path, "k0s-worker", {"/usr/local/bin/k0s": {"program": f"\0v{release}+k0s.0\0"}}))
    settings = {"cri": {"sandbox_image": "registry.example/pause:3.10"}}
    run_module("containerd_config", tmp_path, settings=settings)
    changed = [path for path, text in read_tree(tmp_path).items() if before.get(path) != text]
    assert changed == ["/etc/k0s/containerd.d/90-nodeready.toml"]
    assert audit(tmp_path)["node"]["runtime"]["sandbox_image"]["value"] == "registry.example/pause:3.10"
    assert not run_module("containerd_config", tmp_path, settings=settings)["changed"]


@pytest.mark.parametrize(("text", "wanted"), MICROK8S.values(), ids=list(MICROK8S))
def test_microk8s(tmp_path, text, wanted):
    assert_alarms(audit(stock_tree(tmp_path, "microk8s-node", {f"{ARGS}/kubelet": text})), wanted)


def test_a_disk_without_the_mounted_snap_needs_its_release(tmp_path):
    root = stock_tree(tmp_path, "microk8s-node", {"/snap/microk8s/8355/meta/snap.yaml": None})
    assert_alarms(audit(root), "unknown ...give it with `versions: {kubelet: VERSION}`")
    assert_alarms(audit(root, versions={"kubelet": "1.33.4"}), None)


def test_microk8s_is_edited_in_its_arguments(tmp_path):
    before = read_tree(stock_tree(tmp_path, "microk8s-node"))
    result = run_module("kubelet_config", tmp_path, settings={"maxPods": 200, "clusterDNS": ["10.152.183.11"]})
    edited = KUBELET.replace("183.10", "183.11") + "--max-pods=200\n"
    assert read_tree(tmp_path) == before | {f"{ARGS}/kubelet": edited.encode()}
    assert result["restart_required"] == ["snap.microk8s.daemon-kubelite.service"]
