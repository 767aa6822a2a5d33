"""A provisioner's stock image or node raises no alarm and is left alone, and an edit of its files says so."""

import pytest
from ansible_collections.nodeready.k8s.plugins.plugin_utils._components.base.provisioner import every_provisioner

from tests.support.evidence import CONTAINERD, KUBELET, Worker, not_proved
from tests.support.modules import audit, ids, repair, run_module
from tests.support.provisioners import CASES, STOCK, alarms, assert_alarms, stock_tree
from tests.support.trees import build_node, read_tree

IMAGES = [name for name, case in STOCK.items() if case["stock"] == "image"]
NO_ANSWER = {"state": "no_socket", "detail": "nothing listens on the socket"}


def states(result):
    return {each["link"]: each["state"] for each in result["readiness"]}


def test_each_provisioner_has_a_stock_tree():
    # kubeadm's are the layers themselves.
    assert {each.name for each in every_provisioner()} - {"kubeadm"} == {c["layout"] for c in STOCK.values()}


@pytest.mark.parametrize("name", STOCK)
def test_it_raises_no_alarm_and_is_left_alone(tmp_path, name):
    result = audit(stock_tree(tmp_path, name))
    assert (result["node"]["layout"], alarms(result)) == (STOCK[name]["layout"], [])
    assert result["node"]["joined"] == (name not in IMAGES)
    assert set(states(result).values()) <= {"predicted", *["later"] * (name in IMAGES)}
    assert not repair(tmp_path)["changed"] and not run_module("cgroup_driver", tmp_path)["changed"]


@pytest.mark.parametrize("name", IMAGES)
def test_an_image_is_prepared_and_passes_the_gate(tmp_path, name):
    root = stock_tree(tmp_path / "image", name)
    before = read_tree(root)
    run_module("node_prepare", root)
    gained = [path for path, content in read_tree(root).items() if before.get(path) != content]
    # kind's kubelet is not ordered after its runtime. The others see to that themselves.
    assert gained == ["/etc/systemd/system/kubelet.service.d/50-nodeready-order.conf"] * (name == "kind-image")
    arguments = {"stage": "image", "purpose": "image", "name": "a", "directory": str(tmp_path), "baseline": "ignore"}
    result = run_module("_image_check", root, **arguments)
    assert [each for each in alarms(result) if not each.startswith("unknown drift")] == []
    assert states(result)["kubelet"] == ("predicted" if name == "kind-image" else "later")


@pytest.mark.parametrize("name", ["kind-worker", "kops-node", "kubespray-worker"])
def test_no_gate_is_installed_where_no_boot_runs_kubeadm(tmp_path, name):
    run_module("node_prepare", stock_tree(tmp_path, name))
    assert [path for path in read_tree(tmp_path) if "kubeadm.service" in path or "gate" in path] == []


@pytest.mark.parametrize(
    ("name", "files"),
    [
        ("kops-node", {"/usr/lib/systemd/system/kubelet.service": None, "/var/lib/kubelet/kubeconfig": None}),
        ("gke-node", {"/etc/systemd/system/kubelet.service": None, "/var/lib/kubelet/kubeconfig": None}),
        ("aks-node", {"/opt/bin/kubelet": None, "/var/lib/kubelet/kubeconfig": None}),
    ],
)
def test_nothing_is_left_to_a_first_boot_that_has_already_run(tmp_path, name, files):
    assert states(audit(stock_tree(tmp_path, name, files)))["kubelet"] in ("failed", "unknown")


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("eks-al2023-driver-from-the-node-config", "NodeConfig"),
        ("openshift-kubelet-lost-its-driver", "MachineConfig"),
        ("gke-runtime-changed-by-hand", "the node pool"),
        ("k0s-drop-in-switches-only-the-runtime", "worker profile"),
    ],
)
def test_an_edit_that_would_not_last_is_not_made(tmp_path, name, source):
    result = repair(build_node(tmp_path, **CASES[name]))
    assert not result["changed"] and source in result["remaining"][0]["reason"]


@pytest.mark.parametrize(
    ("name", "words"),
    [("kubespray-worker", "Kubespray's next run"), ("aks-node", "reimaged node"), ("kops-node", "nodeup")],
)
def test_an_edit_that_a_later_run_reverts_says_so(tmp_path, name, words):
    result = repair(stock_tree(tmp_path, name, {"/etc/containerd/config.toml": "version = 2\n"}))
    assert result["changed"] and words in " ".join(result["notes"])


def running(tmp_path, name, kubelet_unit, runtime_unit, files=None):
    """The evidence of a healthy worker, under this provisioner's units."""
    worker = Worker(tmp_path / "unused")
    worker.root = stock_tree(tmp_path / "node", name, files)
    kubelet, runtime = worker.services.pop(KUBELET), worker.services.pop(CONTAINERD)
    for service in (kubelet, runtime):
        service["argv"] = []
        service["answer"]["cgroup_driver"] = STOCK[name]["drivers"]["runtime"]
    # A unit that carries both gives the runtime's answer.
    worker.services |= {kubelet_unit: kubelet} | {runtime_unit: runtime}
    worker.evidence |= {"logs": {kubelet_unit: []}, "cri": {runtime_unit: worker.cri}}
    worker.evidence["api"]["version"] = f"v{audit(worker.root)['node']['kubelet']['version']}"
    worker.cri["images"] += ["localhost/kubernetes/pause:latest", "registry.k8s.io/pause:3.10"]
    worker.cri["images"] += ["docker.io/rancher/mirrored-pause:3.6"]
    return worker


UNITS = {
    "k3s-server": ("k3s.service",) * 2,
    "rke2-agent": ("rke2-agent.service",) * 2,
    "k0s-worker": ("k0sworker.service",) * 2,
    "microk8s-node": ("snap.microk8s.daemon-kubelite.service", "snap.microk8s.daemon-containerd.service"),
    "openshift-worker": (KUBELET, "crio.service"),
}


@pytest.mark.parametrize("name", [name for name in STOCK if name not in IMAGES])
def test_a_running_node_is_proved(tmp_path, name):
    result = running(tmp_path, name, *UNITS.get(name, (KUBELET, CONTAINERD))).audit()
    assert alarms(result) == []
    assert not_proved(result) == {}


@pytest.mark.parametrize(("forwarding", "wanted"), [("1", None), ("0", "error ...ip_forward is 0 now")])
def test_a_kernel_without_the_bridge_module_is_as_the_provisioner_left_it(tmp_path, forwarding, wanted):
    worker = running(tmp_path, "eks-al2023-node", KUBELET, CONTAINERD)
    sysctls = {"net.ipv4.ip_forward": forwarding, "vm.overcommit_memory": "1", "vm.panic_on_oom": "0"}
    sysctls |= {"kernel.panic": "10", "kernel.panic_on_oops": "1"}
    sysctls |= {"kernel.keys.root_maxkeys": "1000000", "kernel.keys.root_maxbytes": "25000000"}
    sysctls |= dict.fromkeys(("net.bridge.bridge-nf-call-iptables", "net.bridge.bridge-nf-call-ip6tables"), "")
    kernel = {"container": False, "swaps": [], "modules": ["overlay"], "sysctls": sysctls}
    worker.facts["kernel"] = kernel | {"controllers": ["cpuset", "cpu", "memory", "pids"]}
    assert_alarms(worker.audit(), wanted)


def test_a_remedy_names_the_unit_that_carries_the_kubelet(tmp_path):
    worker = running(tmp_path, "k3s-server", *UNITS["k3s-server"])
    worker.evidence["healthz"].update(status=500, text="syncloop failed")
    (remedy,) = [each["remedy"] for each in worker.audit()["findings"] if each["id"] == "kubelet.unhealthy"]
    assert "`journalctl --unit k3s.service " in remedy and "`systemctl restart k3s.service`" in remedy


@pytest.mark.parametrize(("port", "wanted"), [(0, []), (10249, []), (10248, ["kubelet.unhealthy"])])
def test_silence_on_the_usual_port_counts_only_if_the_kubelet_listens_there(tmp_path, port, wanted):
    files = {"/etc/rancher/k3s/config.yaml.d/port.yaml": f"kubelet-arg+: [healthz-port={port}]\n"}
    worker = running(tmp_path, "k3s-server", *UNITS["k3s-server"], files)
    worker.evidence["healthz"].update(status=0, text="Connection refused")
    assert ids(worker.audit()) == wanted


def test_the_pods_of_another_folder_hide_no_failure(tmp_path):
    """A storage driver makes /var/lib/kubelet/pods, although this kubelet has its folder elsewhere."""
    worker = running(tmp_path, "k0s-worker", *UNITS["k0s-worker"])
    worker.evidence["pods"] = []
    worker.fails_a_pod("failed to create shim task")
    worker.evidence["logs"]["k0sworker.service"] = worker.evidence["logs"].pop(KUBELET)
    assert ids(worker.audit()) == ["runtime.sandbox_failing"]


def test_a_remedy_with_kubeadm_says_that_the_node_is_not_its(tmp_path):
    worker = running(tmp_path, "kops-node", KUBELET, CONTAINERD)
    worker.evidence["api"]["status"] = 401
    (remedy,) = [each["remedy"] for each in worker.audit()["findings"] if each["id"] == "identity.rejected"]
    assert remedy.endswith("kubeadm did not set this node up, so do the same through kOps.")


def test_a_moved_kubeconfig_leaves_the_cluster_to_the_log(tmp_path):
    moved = {"/etc/rancher/k3s/config.yaml": "data-dir: /srv/k3s\n", "/srv/k3s": {"link": "/var/lib/rancher/k3s"}}
    worker = running(tmp_path, "k3s-server", *UNITS["k3s-server"], moved)
    del worker.evidence["api"]
    result = worker.audit()
    assert (alarms(result), states(result)["cluster"]) == ([], "predicted")


def test_a_handler_of_the_users_own_is_still_judged_on_aks(tmp_path):
    text = STOCK["aks-node"]["files"]["/etc/containerd/config.toml"].replace("untrusted", "own")
    (alarm,) = alarms(audit(stock_tree(tmp_path, "aks-node", {"/etc/containerd/config.toml": text})))
    assert "cgroup.handler_mismatch" in alarm


def test_a_carried_runtime_that_is_not_used_need_not_answer(tmp_path):
    own = {"/etc/rancher/k3s/config.yaml": "container-runtime-endpoint: unix:///run/containerd/containerd.sock\n"}
    worker = running(tmp_path, "k3s-server", "k3s.service", CONTAINERD, own)
    build_node(worker.root, ["containerd"], {"containerd": "1.7.24"})
    worker.services["k3s.service"]["answer"] = NO_ANSWER
    assert states(worker.audit())["boot"] == "proved"


@pytest.mark.parametrize(("config", "hangs"), [("", True), ("disable-agent: true\n", False)])
def test_a_carried_runtime_must_answer_unless_the_server_runs_none(tmp_path, config, hangs):
    worker = running(tmp_path, "k3s-server", *UNITS["k3s-server"], {"/etc/rancher/k3s/config.yaml": config})
    worker.services["k3s.service"]["answer"] = NO_ANSWER
    assert any("unit.not_running" in each for each in alarms(worker.audit())) == hangs
