"""Each test starts from the cluster as the one before it left it. The mirror has been rolled out."""

import json
import re

import pytest

from lab import NodeSpec
from lab.host import has_cgroup_v1
from lab.plays import run_module, run_playbook

IMAGE = "127.0.0.1:5009/app:1"
MIRROR = {"containerd_registry": {"registry": "127.0.0.1:5009", "mirrors": ["http://192.0.2.10:5000"]}}
STATIC = {"cpuManagerPolicy": "static", "reservedSystemCPUs": "0"}
SITE = [MIRROR, {"kubelet_config": {"settings": STATIC}}]
# The program exists and may be run, so no reading of the files can object.
RUNC = {"containerd": {"runtimes": {"runc": {"options": {"BinaryName": "/usr/bin/false"}}}}}
NO_POD_STARTS = {"containerd_config": {"settings": {"cri": RUNC}}}


def pull(fleet, node):
    fleet.start_pod("pulled", node, IMAGE, "cat /from-the-mirror && sleep 86398")
    fleet.lab[node].wait_for("pgrep -f '^sleep 86398'")
    fleet.kubectl("delete pod pulled")


def batches(output):
    return re.findall(r"Batch \d+: (\w+)", output)


@pytest.mark.parametrize("name", ["worker1", "worker2"])
def test_a_pod_is_pulled_through_the_mirror_and_no_pod_was_stopped(lab, fleet, name):
    assert lab[name].output("pgrep -xf 'sleep 86399'") == lab[name].read("/run/agent-before").strip()
    pull(fleet, name)
    assert re.search(rf'{lab[name].address} .*"GET /v2/app/blobs/', fleet.control.journal("mirror"))


def test_the_audit_warns_of_each_node_that_differs(fleet, tmp_path):
    fleet.play("audit", fails=True, settings=SITE, fail_on="warning", report_dir=str(tmp_path))
    report = (tmp_path / "report.json").read_text()
    assert "item 2 (kubelet_config)" in report
    assert "item 1" not in report


def test_the_cpu_manager_is_refused_without_a_drain(fleet):
    before = [fleet.fingerprint(name) for name in fleet.workers]
    output = fleet.play("remediate", fails=True, settings=SITE, allow_disruption="restart")
    assert "add -e nodeready_allow_disruption=drain" in output
    assert [fleet.fingerprint(name) for name in fleet.workers] == before


def test_by_hand_the_cpu_manager_kills_the_kubelet(lab):
    node = lab["worker2"]
    lines = "".join(f"{key}: {json.dumps(value)}\n" for key, value in STATIC.items())
    node.run("cat >> /var/lib/kubelet/config.yaml; systemctl restart kubelet", stdin=lines)
    node.wait_for("journalctl --unit kubelet | grep 'could not restore state from checkpoint'")


def test_the_dead_worker_is_repaired_first_and_both_get_the_cpu_manager(lab, fleet):
    output = fleet.play("remediate", settings=SITE, allow_disruption="drain")
    assert batches(output) == ["worker2", "worker1"]
    assert not fleet.cordoned()
    fleet.wait_for_workload()
    for name in fleet.workers:
        assert json.loads(lab[name].read("/var/lib/kubelet/cpu_manager_state"))["policyName"] == "static"


def test_a_pod_gets_a_processor_of_its_own(lab, fleet):
    fleet.start_pod("pinned", "worker1", command="sleep 86397", resources={"limits": {"cpu": "1", "memory": "64Mi"}})
    status = lab["worker1"].wait_for("grep Cpus_allowed_list /proc/$(pgrep -f '^sleep 86397')/status")
    fleet.kubectl("delete pod pinned")
    assert re.fullmatch(r"[1-9]\d*", status.split()[1])


def test_a_change_that_starts_no_pod_is_rolled_back_on_the_canary_alone(fleet):
    files, later = fleet.fingerprint("worker1").split()[0], fleet.fingerprint("worker2")
    fleet.place_sandboxes("worker1")
    output = fleet.play("remediate", fails=True, settings=[*SITE, NO_POD_STARTS], allow_disruption="restart")
    assert "worker1: rolled back: no pod can start" in output
    assert "Next: The node is back in service." in output
    fleet.lab["worker1"].wait_for("pgrep -xf 'sleep 86399'")
    assert (fleet.fingerprint("worker1").split()[0], fleet.fingerprint("worker2")) == (files, later)
    assert not fleet.has_record("worker1")
    pull(fleet, "worker1")


def test_a_written_change_is_finished_and_a_second_rollout_must_wait_for_it(lab, fleet):
    assert run_module(lab, "worker1", "kubelet_config", settings={"maxPods": 77})["changed"]
    with fleet.start("remediate", allow_disruption="restart", health_period=60) as first:
        lab["worker1"].wait_for("test -e /var/lib/nodeready/rollout.json")
        second = fleet.play("remediate", fails=True, hosts="worker1", allow_disruption="restart")
        output = first.stdout.read()
    assert "worker1: refused: another rollout is at work on it" in second
    assert (first.returncode, "worker1: unit.not_restarted (restart)" in output) == (0, True), output
    assert fleet.kubectl("get node worker1 --output jsonpath={.status.capacity.pods}") == "77"


def test_a_second_run_changes_nothing(fleet):
    before = [fleet.fingerprint(name) for name in fleet.workers]
    output = fleet.play("remediate", settings=SITE, allow_disruption="drain")
    assert "0 of 2 hosts to change" in output
    assert [fleet.fingerprint(name) for name in fleet.workers] == before


def test_the_runs_are_listed_and_a_label_that_no_host_has_fails(fleet):
    assert re.search(r"run-\S+, \S+ \S+ UTC on worker1, worker2 changed \S*/etc/containerd/", fleet.play("rollback"))
    assert "No host in this play has the run run-0" in fleet.play("rollback", fails=True, run="run-0")


def test_the_workload_answered_through_all_of_it(fleet):
    assert fleet.probe_answers() == {"up"}


@pytest.mark.skipif(not has_cgroup_v1(), reason="only cgroup v1 has a hierarchy for devices")
def test_a_restart_that_ends_pods_stops_at_the_canary(lab, fleet):
    later = fleet.fingerprint("worker2")
    fleet.place_sandboxes("worker1", astray=True)
    harmless = {"containerd_config": {"settings": {"cri": {"max_concurrent_downloads": 5}}}}
    output = fleet.play("remediate", fails=True, settings=[harmless], allow_disruption="restart", health_period=20)
    assert "cleaning leaked shim process" in lab["worker1"].journal("containerd")
    assert re.search(r"worker1: rolled back: the sandbox of the pod \S+ was restarted", output)
    assert fleet.fingerprint("worker2") == later


def test_an_image_baked_with_the_list_joins_and_passes_the_audit_with_it(lab, fleet, audit, first_boot, tmp_path):
    lab.start(NodeSpec("image", containerd="2.1", kubernetes="1.34"))
    (tmp_path / "site.json").write_text(json.dumps(SITE))

    def differences(name, **options):
        return [
            each for each in audit(name, settings=SITE, **options)["findings"] if each["id"].startswith("settings.")
        ]

    def bake():
        variables = f"nodeready_hosts=image nodeready_settings={tmp_path / 'site.json'}"
        return run_playbook(lab, "nodeready.k8s.image", "--extra-vars", variables).stdout

    assert differences("image", purpose="image")
    bake()
    assert "changed=0" in bake()
    assert differences("image", purpose="image") == []
    node = first_boot("image")
    assert differences(node.name) == []
    assert json.loads(node.read("/var/lib/kubelet/cpu_manager_state"))["policyName"] == "static"
    pull(fleet, node.name)
