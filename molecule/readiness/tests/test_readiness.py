"""The tests share one cluster, and run in the order in which they stand."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from lab.cluster import Cluster
from lab.plays import run_playbook, run_tasks
from tests.lab import faults
from tests.lab.fault_list import ON_A_CONTROL_PLANE, ON_A_WORKER
from tests.lab.faults import alarms, wait_until_proved

BY_NAME = {fault.name: fault for fault in ON_A_WORKER}


def states(result):
    return {each["link"]: each["state"] for each in result["readiness"]}


@pytest.fixture(scope="module")
def cluster(lab):
    return Cluster(lab["control"])


def test_a_node_is_quiet_before_during_and_after_its_join(lab, cluster, audit):
    node, before = lab["first"], audit("first")
    assert alarms(before) == []
    assert [states(before)[link] for link in ("runtime", "kubelet", "cluster")] == ["proved", "later", "later"]
    with ThreadPoolExecutor(1) as pool:
        join = pool.submit(node.run, cluster.join_values()["LAB_JOIN"])
        while not join.done():
            assert alarms(audit("first")) == []
        join.result()
    without_add_on = audit("first")
    assert (alarms(without_add_on), states(without_add_on)["pod_network"]) == ([], "later")
    node.add_pod_network()
    assert wait_until_proved(audit, "first") == []


def test_restarts_raise_no_alarm(lab, audit):
    for node in lab.nodes():
        node.run("systemctl restart containerd")
        faults.hurry_kubelet(node)
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda node: wait_until_proved(audit, node.name), lab.nodes())) == [[], [], []]


def test_a_control_plane_is_quiet_through_a_reboot(lab, audit):
    faults.hurry_control_plane(lab["control"])
    lab["control"].reboot()
    assert wait_until_proved(audit, "control") == []


def test_a_worker_is_quiet_through_a_reboot(lab, audit):
    lab["second"].reboot()
    assert wait_until_proved(audit, "second") == []


@pytest.fixture(scope="module")
def outcomes(lab, cluster, audit):
    return faults.try_side_by_side([lab["first"], lab["second"]], ON_A_WORKER, cluster, audit)


@pytest.mark.parametrize("fault", ON_A_WORKER, ids=str)
def test_a_workers_fault_is_named_and_then_history(outcomes, fault):
    assert outcomes[fault.name] == []


def test_a_crash_loop_is_caught_in_20_of_20_audits_and_two_errors_are_two_causes(lab, cluster, tmp_path):
    first, second = lab["first"], lab["second"]
    # With no pause between its runs, the kubelet is alive at nearly every look.
    first.write("/run/systemd/system/kubelet.service.d/hasty.conf", "[Service]\nRestartSec=100ms\n")
    with faults.made(BY_NAME["read-only"], cluster, first), faults.made(BY_NAME["log-format"], cluster, second):
        tasks = {f"audit{number}": {"nodeready.k8s.node_audit": {}} for number in range(20)}
        results = run_tasks(lab, ["first", "second"], tasks)
        options = ("--become", "--limit", "first,second", "--extra-vars", f"nodeready_report_dir={tmp_path}")
        played = run_playbook(lab, "nodeready.k8s.audit", *options, check=False)
        first.run("rm /run/systemd/system/kubelet.service.d/hasty.conf")
    for name, words in (("first", "read-only file system"), ("second", "jsonn")):
        quotes = [
            [each["quote"] for each in one["findings"] if each["id"] == "unit.not_running"]
            for one in results[name].values()
        ]
        assert [words in str(each) for each in quotes] == [True] * 20
    causes = [
        each for each in json.loads((tmp_path / "report.json").read_text())["causes"] if each["severity"] == "error"
    ]
    assert played.returncode != 0
    assert [each["host_count"] for each in causes] == [1, 1]


def test_a_disabled_kubelet_and_a_stale_checkpoint_are_repaired(lab, cluster, audit):
    node = lab["first"]
    with faults.made(BY_NAME["cpu-manager"], cluster, node):
        node.run("systemctl disable --quiet kubelet")
        repair = {"nodeready.k8s.node_repair": {"allow_disruption": "drain"}}
        result = run_tasks(lab, ["first"], {"repair": repair})["first"]["repair"]
        assert {each["id"] for each in result["repaired"]} == {"kubelet.stale_checkpoint", "boot.not_enabled"}
        assert (result["disruption"], result["restart_required"]) == ("drain", ["kubelet.service"])
        node.run("systemctl restart kubelet; systemctl is-enabled kubelet")
        assert wait_until_proved(audit, "first") == []
        node.run("grep static /var/lib/kubelet/cpu_manager_state; systemctl stop kubelet")
        node.run("rm /var/lib/kubelet/cpu_manager_state")


@pytest.mark.parametrize("fault", ON_A_CONTROL_PLANE, ids=str)
def test_a_control_planes_fault_is_named_and_then_history(lab, cluster, audit, fault):
    assert faults.try_fault(fault, cluster, lab["control"], audit) == []
