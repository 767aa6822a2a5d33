"""The tests share one cluster. The audit with Python is the judge of the one without."""

import json
import os

import pytest

from lab.cluster import Cluster
from lab.plays import run_module, run_playbook, run_tasks
from tests.lab import faults
from tests.lab.fault_list import ON_A_CONTROL_PLANE, ON_A_WORKER
from tests.lab.without_python import commands_so_far, python_removed

# One for each way to evidence: files, CRI, the journal, free space, and each step of the request to the API server.
USUAL = ("no-cni", "log-format", "wrong-port", "other-ca", "proxy", "no-space", "frozen", "misspelt-flag")
FULL = bool(os.environ.get("NODEREADY_LAB_FULL"))
FAULTS = [
    pytest.param(name, fault, id=fault.name)
    for name, listed in (("worker", ON_A_WORKER), ("control", ON_A_CONTROL_PLANE))
    for fault in listed
    if FULL or fault.name in USUAL
]
MOST_ROUND_TRIPS = 3
SECRET = "CANARYk3yM4ter1al"


def verdict(result):
    """Without the words, which hold times and counts."""
    fields = ("id", "severity", "path", "line", "caused_by", "repairable")
    return {
        "findings": [[each[field] for field in fields] for each in result["findings"]],
        "links": {each["link"]: each["state"] for each in result["readiness"]},
        "unknown": [each["check"] for each in result["unknown"]],
        "node": result["node"],
        "diff": result["repair"]["diff"],
    }


def through_sh(node, audit):
    with python_removed(node):
        before = commands_so_far(node)
        result = audit(node.name)
        assert commands_so_far(node) - before <= MOST_ROUND_TRIPS
    return result


def compared(node, audit):
    """A broken node's symptoms arrive one by one, so only a difference that lasts counts."""
    without, with_python = through_sh(node, audit), verdict(audit(node.name))
    # Not in strict turns, or each way can meet its own half of a crash loop every time.
    for is_sh in (False, True, True, False, True, False):
        if verdict(without) == with_python:
            break
        if is_sh:
            without = through_sh(node, audit)
        else:
            with_python = verdict(audit(node.name))
    assert verdict(without) == with_python
    return without


@pytest.fixture(scope="module")
def cluster(lab, audit):
    for node in lab.nodes():
        faults.hurry_kubelet(node)
    assert [faults.wait_until_proved(audit, node.name) for node in lab.nodes()] == [[], []]
    return Cluster(lab["control"])


@pytest.mark.parametrize("name", ["worker", "control"])
def test_every_link_of_a_healthy_node_is_proved(lab, cluster, audit, name):
    result = compared(lab[name], audit)
    assert {each["state"] for each in result["readiness"]} == {"proved"}


def test_a_baseline_from_python_shows_no_drift_and_a_change_is_refused(lab, cluster, tmp_path):
    node, path = lab["worker"], str(tmp_path / "baseline.json")
    assert run_module(lab, "worker", "node_baseline", path=path, state="recorded")["changed"]
    tasks = {
        "baseline": {"nodeready.k8s.node_baseline": {"path": path, "state": "recorded"}},
        "change": {"nodeready.k8s.kubelet_config": {"settings": {"maxPods": 99}}},
    }
    with python_removed(node):
        with pytest.raises(Exception, match="python3"):
            run_playbook(lab, _play(tmp_path, {"ping": {}}))
        results = run_tasks(lab, ["worker"], tasks)["worker"]
    assert (results["baseline"]["changed"], results["baseline"]["findings"]) == (False, [])
    assert "kubelet_config needs Python on the node" in results["change"]["msg"]
    assert "maxPods: 99" not in node.read("/var/lib/kubelet/config.yaml")


def _play(folder, task):
    (folder / "play.yml").write_text(json.dumps([{"hosts": "worker", "gather_facts": False, "tasks": [task]}]))
    return folder / "play.yml"


@pytest.mark.parametrize("way", [{}, {"ansible_pipelining": False, "ansible_python_interpreter": "auto"}], ids=str)
def test_the_playbook_shows_no_secret_and_leaves_nothing(lab, cluster, tmp_path, way):
    node = lab["worker"]
    node.write("/etc/default/kubelet", f"TOKEN={SECRET}\n")
    node.run("systemctl restart kubelet")
    variables = json.dumps({"nodeready_report_dir": str(tmp_path), **way})
    with python_removed(node):
        done = run_playbook(lab, "nodeready.k8s.audit", "-vvv", "--limit", "worker", "--extra-vars", variables)
    report = (tmp_path / "report.json").read_text()
    assert '"proved"' in report
    # H4sI begins every gzip stream in base64, which is how the script's answer travels.
    for text in (done.stdout + done.stderr, report, node.output("journalctl --output cat")):
        assert [word for word in (SECRET, "H4sI", "PRIVATE KEY") if word in text] == []
    assert node.output("find /home/*/.ansible /root/.ansible -type f 2>/dev/null || true") == ""


def test_a_key_or_token_inside_the_kubeconfig_is_used_where_it_is(lab, cluster, audit):
    node, pem = lab["worker"], "/var/lib/kubelet/pki/kubelet-client-current.pem"
    token = cluster.kubectl("create token default").strip()
    embedded = rf"s|(client-(certificate\|key)): .*|\1-data: $(base64 -w 0 {pem})|"
    node.run("cp -p /etc/kubernetes/kubelet.conf /var/tmp/kubelet.conf")
    try:
        node.run(f'sed -E "{embedded}" /var/tmp/kubelet.conf >/etc/kubernetes/kubelet.conf')
        assert verdict(compared(node, audit))["links"]["identity"] == "proved"
        with_token = f"/client-key/d; s/client-certificate: .*/token: {token}/"
        node.run(f"sed '{with_token}' /var/tmp/kubelet.conf >/etc/kubernetes/kubelet.conf")
        assert "system:serviceaccount:default:default" in str(faults.alarms(compared(node, audit)))
    finally:
        node.run("cp -p /var/tmp/kubelet.conf /etc/kubernetes/kubelet.conf")


def test_without_curl_nothing_is_an_alarm_and_nothing_is_proved(lab, cluster, audit):
    node = lab["worker"]
    node.run("mv /usr/bin/curl /var/tmp/curl")
    try:
        result = through_sh(node, audit)
    finally:
        node.run("mv /var/tmp/curl /usr/bin/curl")
    assert faults.alarms(result) == []
    assert "proved" not in [verdict(result)["links"][link] for link in ("runtime", "kubelet", "cluster")]
    assert "curl" in str(result["unknown"])


@pytest.mark.parametrize(("name", "fault"), FAULTS)
def test_a_fault_gives_the_same_findings(lab, cluster, audit, name, fault):
    with faults.made(fault, cluster, lab[name]):
        assert faults.shortcomings(fault, lab[name], compared(lab[name], audit)) == []
