"""Other provisioners' nodes, as file trees: stock ones raise no alarm, and a regenerated file is said to be one."""

import json

import pytest

from tests.support.modules import audit, drivers, ids, repair, run_module
from tests.support.nodes import CONFIG_TOML, KUBELET_CONFIG, UNITS
from tests.support.trees import LAYERS, PROGRAM, build_node

SYSTEMD_TOML = LAYERS["containerd"][CONFIG_TOML]
ENDPOINT = "--container-runtime-endpoint=unix:///run/containerd/containerd.sock"
JSON_CONFIG = {"kind": "KubeletConfiguration", "apiVersion": "kubelet.config.k8s.io/v1beta1"}
EKS_CONFIG = "/etc/kubernetes/kubelet/config.json"


def unit(name, service, enabled=True):
    link = {f"{UNITS}/multi-user.target.wants/{name}": {"link": f"../{name}"}} if enabled else {}
    return {f"{UNITS}/{name}": f"[Service]\n{service}\n", **link}


def rancher(name, unit_name):
    return (
        ["os"],
        {
            f"/usr/local/bin/{name}": {"program": f"\0v1.30.4+{name}1\0"},
            **unit(unit_name, f"Type=notify\nExecStart=/usr/local/bin/{name} \\\n    server \\\n\n"),
            f"/etc/rancher/{name}/config.yaml": "token: CANARY\nkubelet-arg:\n  - max-pods=200\n",
            f"/var/lib/rancher/{name}/agent/etc/containerd/config.toml": SYSTEMD_TOML,
        },
    )


KUBELET = {"/usr/bin/kubelet": PROGRAM, "/opt/cni/bin/loopback": PROGRAM}
NODEADM = (
    KUBELET
    | unit("nodeadm-config.service", "ExecStart=/usr/bin/env")
    | {
        f"{UNITS}/multi-user.target.wants/containerd.service": None,
        **unit(
            "kubelet.service",
            "EnvironmentFile=/etc/eks/kubelet/environment\nExecStart=/usr/bin/kubelet $NODEADM_KUBELET_ARGS",
            False,
        ),
    }
)
STOCK = {
    "k3s": rancher("k3s", "k3s.service"),
    "rke2": rancher("rke2", "rke2-server.service"),
    "kubespray": (
        ["os", "containerd"],
        KUBELET
        | unit(
            "kubelet.service",
            "EnvironmentFile=-/etc/kubernetes/kubelet.env\nExecStart=/usr/bin/kubelet \\\n\t$KUBELET_ARGS",
        )
        | {
            "/etc/kubernetes/kubelet.env": 'KUBELET_ARGS="--config=/etc/kubernetes/kubelet-config.yaml \\\n'
            f'{ENDPOINT} \\\n "\n',
            "/etc/kubernetes/kubelet-config.yaml": KUBELET_CONFIG + "cgroupDriver: systemd\n",
            "/etc/kubernetes/kubelet.conf": "",
        },
    ),
    "eks-al2 image": (
        ["os", "containerd", "cloud-init"],
        KUBELET
        | unit("kubelet.service", "ExecStart=/usr/bin/kubelet", False)
        | {
            "/etc/eks/bootstrap.sh": PROGRAM,
            "/etc/eks/containerd/containerd-config.toml": SYSTEMD_TOML,
            CONFIG_TOML: "",
            "/var/lib/kubelet/kubeconfig": "server: MASTER_ENDPOINT",
            "/etc/kubernetes/kubelet/kubelet-config.json": json.dumps(JSON_CONFIG | {"cgroupDriver": "cgroupfs"}),
        },
    ),
    "eks-al2023 image": (["os", "containerd", "cloud-init"], NODEADM | {CONFIG_TOML: ""}),
    "eks-al2023": (
        ["os", "containerd", "cloud-init"],
        NODEADM
        | {
            "/etc/eks/kubelet/environment": f"NODEADM_KUBELET_ARGS=--config={EKS_CONFIG} "
            f"--config-dir={EKS_CONFIG}.d --kubeconfig=/var/lib/kubelet/kubeconfig",
            EKS_CONFIG: json.dumps(JSON_CONFIG | {"cgroupDriver": "systemd"}, indent=4),
            f"{EKS_CONFIG}.d/00-nodeadm.conf": json.dumps(JSON_CONFIG | {"maxPods": 17}),
            "/var/lib/kubelet/kubeconfig": LAYERS["joined"]["/etc/kubernetes/kubelet.conf"],
        },
    ),
    "openshift": (
        ["os", "crio"],
        KUBELET
        | unit(
            "kubelet.service",
            "ExecStart=/usr/local/bin/kubenswrapper \\\n /usr/bin/kubelet --config=/etc/kubernetes/kubelet.conf "
            "--container-runtime-endpoint=/var/run/crio/crio.sock --node-ip=${KUBELET_NODE_IP}",
        )
        | {
            "/usr/local/bin/kubenswrapper": PROGRAM,
            "/etc/machine-config-daemon/currentconfig": "{}",
            "/etc/kubernetes/kubelet.conf": KUBELET_CONFIG + "cgroupDriver: systemd\n",
        },
    ),
}


def build(root, name, files=None):
    layers, stock = STOCK[name]
    return build_node(
        root, layers, {"kubelet": "1.30.3", "containerd": "1.7.24", "cri-o": "1.30.3"}, stock | (files or {})
    )


@pytest.mark.parametrize("name", STOCK)
def test_a_stock_node_raises_no_alarm(tmp_path, name):
    result = audit(build(tmp_path, name))
    assert result["node"]["layout"] == name.split()[0] and ids(result) == []
    assert "CANARY" not in json.dumps(result)
    assert not repair(tmp_path)["changed"] and not run_module("cgroup_driver", tmp_path)["changed"]
    if name.endswith("image"):
        assert {each["link"]: each["state"] for each in result["readiness"]}["kubelet"] == "later"
    else:
        assert drivers(result) == {"runtime": "systemd", "kubelet": "systemd"}


@pytest.mark.parametrize(
    ("name", "files", "source"),
    [
        ("eks-al2023", {EKS_CONFIG: json.dumps(JSON_CONFIG)}, "NodeConfig"),
        ("openshift", {"/etc/kubernetes/kubelet.conf": KUBELET_CONFIG}, "MachineConfig"),
    ],
)
def test_an_edit_that_would_not_last_is_not_made(tmp_path, name, files, source):
    result = repair(build(tmp_path, name, files))
    assert not result["changed"] and source in result["remaining"][0]["reason"]


def test_an_edit_that_a_later_run_reverts_says_so(tmp_path):
    result = repair(build(tmp_path, "kubespray", {"/etc/kubernetes/kubelet-config.yaml": KUBELET_CONFIG}))
    assert result["changed"] and "Kubespray's next run" in result["notes"][0]
