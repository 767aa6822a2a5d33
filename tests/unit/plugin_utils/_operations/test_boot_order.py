import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import Refusal

from tests.support.modules import audit, ids, repair, run_module, with_node
from tests.support.nodes import UNITS, containerd_node, docker_node
from tests.support.trees import LAYERS, PROGRAM, build_node, read_tree

GATE = "nodeready-gate.service"
LIB = "/usr/lib/systemd/system"
SIMPLE = {f"{LIB}/containerd.service": "[Service]\nExecStart=/usr/bin/containerd\n"}
IMAGE_BUILDER = {
    f"{UNITS}/{stage}.service.d/boot-order.conf": "[Unit]\nWants=containerd.service\nAfter=containerd.service\n"
    for stage in ("cloud-config", "cloud-final")
}
LATE_NETWORK_STAGE = LAYERS["cloud-init"][f"{LIB}/cloud-init.service"].replace("sysinit.target ", "")


def image(root, files=None):
    return containerd_node(root, files, joined=False, layers=["cloud-init"])


def follows(root, unit, after):
    return with_node(root, lambda node: bool(node.boot.chain(unit, after)))


@pytest.mark.parametrize("files", [SIMPLE, SIMPLE | IMAGE_BUILDER])
def test_the_race_is_closed_and_absent_undoes_it(tmp_path, files):
    original = read_tree(image(tmp_path, files))
    assert ids(audit(tmp_path)) == ["boot.started_before_ready", "boot.no_oom_protection"]
    assert run_module("boot_order", tmp_path)["restart_required"] == ["containerd.service"]
    assert ids(audit(tmp_path)) == []
    assert follows(tmp_path, "cloud-final.service", GATE) and follows(tmp_path, "kubelet.service", "containerd.service")
    assert not run_module("boot_order", tmp_path)["changed"]
    run_module("boot_order", tmp_path, state="absent")
    assert read_tree(tmp_path) == original


def test_a_gate_for_another_socket_is_replaced_and_keeps_its_timeout(tmp_path):
    run_module("boot_order", image(tmp_path, SIMPLE), timeout=77)
    with open(tmp_path / "etc/containerd/config.toml", "a") as config:
        config.write('[grpc]\naddress = "/run/moved/containerd.sock"\n')
    assert ids(audit(tmp_path)) == ["boot.started_before_ready"]
    repair(tmp_path)
    script = read_tree(tmp_path)["/etc/nodeready/gate.sh"]
    assert b"\nsocket=/run/moved/containerd.sock\n" in script and b"\ntimeout=77\n" in script


def test_what_is_satisfied_is_left_alone(tmp_path):
    image(tmp_path, {f"{UNITS}/kubelet.service.d/a.conf": "[Unit]\nAfter=containerd.service\n"})
    result = run_module("boot_order", tmp_path, after_write_files=True)
    assert [path for path in result["files"] if "gate" not in path] == [] and result["restart_required"] == []


def test_a_kubeadm_service_that_comes_later_waits_without_cloud_init(tmp_path):
    run_module("boot_order", containerd_node(tmp_path, joined=False))
    unit = {f"{UNITS}/kubeadm.service": "[Service]\nExecStart=/usr/bin/kubeadm\n"}
    wanted = {f"{UNITS}/multi-user.target.wants/kubeadm.service": {"link": "../kubeadm.service"}}
    containerd_node(tmp_path, unit | wanted, joined=False)
    assert follows(tmp_path, "kubeadm.service", GATE)
    assert not any("cloud" in path for path in read_tree(tmp_path))


def test_a_disabled_cloud_init_is_not_revived(tmp_path):
    image(tmp_path, {"/etc/cloud/cloud-init.disabled": "", f"{LIB}/cloud-init.service": LATE_NETWORK_STAGE})
    run_module("boot_order", tmp_path, after_write_files=True)
    assert with_node(tmp_path, lambda node: [unit for unit in node.boot.edges if "cloud" in unit or unit == GATE]) == []


@pytest.mark.parametrize("stage", ["cloud-init.service", "cloud-init-network.service"])
def test_after_write_files_in_both_layouts(tmp_path, stage):
    target = {f"{LIB}/cloud-config.target": f"[Unit]\nWants={stage}\nAfter={stage}\n"}
    image(tmp_path, {f"{LIB}/cloud-init.service": None, f"{LIB}/{stage}": LATE_NETWORK_STAGE} | target | IMAGE_BUILDER)
    for wanted in (True, False):
        run_module("boot_order", tmp_path, after_write_files=wanted)
        assert follows(tmp_path, "containerd.service", stage) == wanted


def test_a_runtime_that_starts_late_on_purpose_is_left_alone(tmp_path):
    image(tmp_path, {f"{UNITS}/containerd.service.d/a.conf": "[Unit]\nAfter=cloud-final.service multi-user.target\n"})
    result = run_module("boot_order", tmp_path)
    assert not result["changed"] and "a.conf:2" in result["notes"][0]


def test_an_order_that_would_make_a_cycle_is_refused(tmp_path):
    original = read_tree(image(tmp_path, {f"{UNITS}/containerd.service.d/a.conf": "[Unit]\nAfter=kubelet.service\n"}))
    with pytest.raises(Refusal, match=r"ordering cycle.*a\.conf:2"):
        run_module("boot_order", tmp_path)
    assert read_tree(tmp_path) == original


def test_the_gate_asks_the_socket_that_the_kubelet_will_use(tmp_path):
    adapter = {
        "/usr/bin/cri-dockerd": PROGRAM,
        f"{UNITS}/cri-docker.service": "[Service]\nExecStart=/usr/bin/cri-dockerd\n",
        f"{UNITS}/cri-docker.socket": "[Socket]\nListenStream=%t/cri-dockerd.sock\n",
    }
    roots = {
        "/run/docker.sock": docker_node(tmp_path / "shim", joined=False),
        "/run/cri-dockerd.sock": docker_node(tmp_path / "cri", adapter, joined=False, kubelet="1.29.4"),
        "/run/crio/crio.sock": build_node(
            tmp_path / "crio", ["os", "kubelet", "crio"], {"cri-o": "1.29.4", "kubelet": "1.29.4"}
        ),
    }
    for socket, root in roots.items():
        written = run_module("boot_order", root)["files"]
        assert any(socket.encode() in read_tree(root)[path] for path in written), socket
