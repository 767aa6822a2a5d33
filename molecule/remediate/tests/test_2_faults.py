"""Each test starts from the cluster as the one before it left it."""

import os
import re
import signal
import subprocess

import pytest

from lab.pods import pod_layout

pytestmark = pytest.mark.skipif(not os.environ.get("NODEREADY_LAB_FULL"), reason="only in make lab-full")


def fingerprints(fleet):
    return [fleet.fingerprint(name) for name in fleet.workers]


def test_the_run_is_undone_later_and_someone_elses_cordon_stays_and_counts(lab, fleet):
    run = re.findall(r"run-[\w-]+", fleet.play("rollback"))[0]
    fleet.kubectl("cordon worker2")
    output = fleet.play("rollback", fails=True, run=run)
    assert "worker2: Someone else cordoned this node" in output
    assert "worker1: refused: it was left as it is, because worker2 is down or cordoned already" in output
    assert fleet.cordoned() == ["worker2"]
    assert [pod_layout(lab[name]) for name in fleet.workers] == ["systemd", "cgroupfs"]
    fleet.kubectl("uncordon worker2")
    fleet.wait_for_workload()
    fleet.play("rollback", run=run)
    assert pod_layout(lab["worker1"]) == "cgroupfs"
    fleet.wait_for_workload()


def test_a_drain_that_a_budget_blocks_changes_nothing(fleet):
    fleet.kubectl("""patch pdb web --patch '{"spec": {"minAvailable": 2}}'""")
    before = fingerprints(fleet)
    try:
        output = fleet.play("remediate", fails=True, drain_timeout=20)
    finally:
        fleet.kubectl("""patch pdb web --patch '{"spec": {"minAvailable": 1}}'""")
    assert "worker1: failed: a disruption budget did not let default/web-" in output
    assert fingerprints(fleet) == before
    assert not fleet.cordoned()
    assert not fleet.has_record("worker1")


def test_an_unreachable_host_stops_the_run_before_any_change(lab, fleet):
    before = fingerprints(fleet)
    lab["worker2"].run("mv /usr/sbin/sshd /usr/sbin/sshd.away")
    fleet.hang_up("worker2")
    try:
        output = fleet.play("remediate", fails=True)
    finally:
        lab["worker2"].run("mv /usr/sbin/sshd.away /usr/sbin/sshd")
    assert "1 of 2 hosts to change" in output
    assert "worker2: unreachable:" in output
    assert fingerprints(fleet) == before


def test_a_sandbox_that_restarts_during_the_watch_is_a_reason_to_roll_back(lab, fleet):
    worker = lab["worker1"]
    with fleet.start("remediate", health_period=45) as run:
        for line in run.stdout:
            if "Watch that the node is Ready" in line:
                break
        sandbox = worker.output("ctr -n k8s.io containers list --quiet 'labels.\"io.cri-containerd.kind\"==sandbox'")
        worker.run(f"ctr -n k8s.io tasks kill --signal KILL {sandbox}")
        output = run.stdout.read()
    assert re.search("worker1: rolled back: the sandbox of the pod default/agent-.* was restarted", output), output
    assert pod_layout(worker) == "cgroupfs"
    assert not fleet.cordoned()
    fleet.wait_for_workload()


def test_after_a_killed_controller_the_next_run_finishes_the_saved_plan(lab, fleet, tmp_path):
    plan, worker = str(tmp_path / "plan.json"), lab["worker1"]
    fleet.play("remediate", "--check", save_plan=plan)
    command, environment = fleet.command("remediate", plan=plan), lab.ansible_environment()
    with subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, start_new_session=True) as controller:
        try:
            worker.wait_for("grep -q switching /var/lib/nodeready/rollout.json", timeout=600)
        finally:
            os.killpg(controller.pid, signal.SIGKILL)
    # The connection outlives Ansible, and would not outlive its machine.
    fleet.hang_up("worker1")
    worker.wait_for("grep -q switched /var/lib/nodeready/rollout.json")
    assert pod_layout(worker) == "systemd"
    assert fleet.cordoned() == ["worker1"]

    assert "worker1: finish an earlier run (drain)" in fleet.play("remediate", plan=plan)
    assert [pod_layout(lab[name]) for name in fleet.workers] == ["systemd", "systemd"]
    assert not fleet.cordoned()
    assert not any(map(fleet.has_record, fleet.workers))
    fleet.wait_for_workload()


def test_the_control_plane_is_migrated_through_its_own_api_server(fleet):
    fleet.play("remediate", hosts="control", health_timeout=400)
    assert "kubepods.slice" in fleet.control.output("cat /proc/$(pgrep -x kube-apiserver)/cgroup")
    assert not fleet.cordoned()


def test_the_workload_answered_through_all_of_it(fleet):
    assert fleet.probe_answers() == {"up"}
