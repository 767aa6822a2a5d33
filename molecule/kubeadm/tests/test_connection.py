"""What the module promises about the connection itself, and about trying again."""

import json
import os
import re
import subprocess

import pytest

from lab import NodeSpec
from lab.plays import run_module, run_playbook, run_tasks

pytestmark = pytest.mark.skipif(not os.environ.get("NODEREADY_LAB_FULL"), reason="runs in make lab-full")
STATUS = "/var/lib/nodeready/bootstrap.json"


@pytest.fixture
def node(lab):
    yield lab.start(NodeSpec("solo", containerd="2.1", kubernetes="1.34", images=["pause", "control-plane"]))
    lab.remove("solo")


def playbook(folder, **options):
    play = {"hosts": "solo", "become": True, "gather_facts": False, "tasks": [{"nodeready.k8s.kubeadm": options}]}
    (folder / "play.yml").write_text(json.dumps([play]))
    return folder / "play.yml"


def test_the_deadline_holds_after_the_connection_is_cut(lab, cluster, node, tmp_path):
    play = playbook(
        tmp_path, command="join", args=cluster.join_args(cluster.black_hole), token=cluster.token, timeout=30
    )
    with subprocess.Popen(["ansible-playbook", "--inventory", "solo,", play], env=lab.ansible_environment()) as ansible:
        assert cluster.token not in node.wait_for("pgrep -a -x kubeadm | grep join")
        for pid in node.output("pgrep -x sshd").split():
            node.run(f"kill -KILL {pid}", check=False)
        assert ansible.wait(120) != 0
    node.wait_for(f"grep '\"failed\"' {STATUS}")
    assert json.loads(node.read(STATUS))["cause"] == "kubeadm.endpoint_unreachable"
    node.wait_for("! pgrep -x kubeadm && ! pgrep python")


def test_no_token_shows_at_vvv_and_a_reset_on_request_lets_init_succeed(lab, cluster, node, tmp_path):
    broken = cluster.init_config("apiServer: {extraArgs: [{name: no-such-flag, value: x}]}")
    node.write(
        "/run/broken.yaml", broken.replace("skipPhases:", f"bootstrapTokens: [{{token: {cluster.token}}}]\nskipPhases:")
    )
    failed = run_playbook(
        lab, playbook(tmp_path, command="init", config="/run/broken.yaml", timeout=30), "-vvv", check=False
    )
    assert "half_joined" in failed.stdout + failed.stderr
    assert cluster.token not in failed.stdout + failed.stderr

    task = {"nodeready.k8s.kubeadm": {"command": "init", "config": "/etc/kubeadm-lab.yaml", "reset": True}}
    results = run_tasks(lab, ["solo"], {"first": task, "second": task, "audit": {"nodeready.k8s.node_audit": {}}})[
        "solo"
    ]
    assert [(results[run]["state"], results[run]["changed"]) for run in ("first", "second")] == [
        ("joined", True),
        ("joined", False),
    ]
    assert not [finding for finding in results["audit"]["findings"] if finding["id"].startswith("kubeadm.")]


def test_an_init_that_was_finished_by_hand_is_not_reset(lab, node):
    # The API server then refuses the address of CoreDNS's service, in init's last phase but one.
    other_range = "apiServer: {extraArgs: [{name: service-cluster-ip-range, value: 10.112.0.0/16}]}"
    # The lab has no images of the add-ons.
    config = node.read("/etc/kubeadm-lab.yaml").replace("imagePullPolicy: IfNotPresent", "imagePullPolicy: Never")
    config = config.replace("dns: {disabled: true}", other_range)
    node.write("/run/init.yaml", re.sub(r"(?m)^(skipPhases|proxy): .*\n", "", config))
    init = {"command": "init", "config": "/run/init.yaml"}
    assert run_module(lab, "solo", "kubeadm", **init)["state"] == "half_joined"
    assert json.loads(node.read(STATUS))["phase"] == "addon", node.read(STATUS)
    assert run_module(lab, "solo", "kubeadm", **init)["state"] == "half_joined"

    authority = node.read("/etc/kubernetes/pki/ca.crt")
    node.run("kubeadm init phase addon kube-proxy --config /run/init.yaml")
    node.wait_for("ls -d /var/log/pods/kube-system_kube-proxy-*")
    tasks = {"again": {"nodeready.k8s.kubeadm": init | {"reset": True}}, "audit": {"nodeready.k8s.node_audit": {}}}
    results = run_tasks(lab, ["solo"], tasks)["solo"]
    assert (results["again"]["state"], results["again"]["changed"]) == ("joined", False)
    assert node.read("/etc/kubernetes/pki/ca.crt") == authority
    assert not [finding for finding in results["audit"]["findings"] if finding["id"].startswith("kubeadm.")]
