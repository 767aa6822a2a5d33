"""What a release stored opens whole in today's code, and does its job."""

import json
import os

import jsonschema
import pytest
from ansible_collections.nodeready.k8s.plugins.plugin_utils._report.files import write_report
from ansible_collections.nodeready.k8s.plugins.plugin_utils._report.report import Report, in_natural_order
from ansible_collections.nodeready.k8s.plugins.plugin_utils._report.slices import from_files, merge_hosts

from tests.support.fleet import SCHEMA, read_report
from tests.support.modules import audit, rollback, run_module
from tests.support.nodes import CONFIG_TOML, CONFIG_YAML
from tests.support.rollout import KUBELET, MIGRATE, RUNTIME, World, assert_in_service, hurry
from tests.support.stored import STORED, stored, stored_node
from tests.support.trees import read_tree, write_tree

BACKUP = "/var/lib/nodeready/backups/000001.applied.json"


@pytest.fixture(autouse=True)
def _quick_and_for_any_user(monkeypatch):
    hurry(monkeypatch)
    if os.geteuid():  # The backups name root as the owner.
        monkeypatch.setattr(os, "fchown", lambda *_: None)


def world_on(tmp_path, *layers, files=None):
    world = World(tmp_path / "unused")
    world.root = stored_node(tmp_path / "node", *layers, files=files)
    return world


def holds(whole, part):
    """Whether `whole` has all of `part`. A later release may add keys."""
    if isinstance(part, dict):
        return isinstance(whole, dict) and all(key in whole and holds(whole[key], part[key]) for key in part)
    if isinstance(part, list):
        return isinstance(whole, list) and len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part


@pytest.mark.parametrize("choice", [{}, {"backup": "000001"}, {"run": "build-7"}], ids=str)
def test_a_backup_is_rolled_back(tmp_path, choice):
    node = stored_node(tmp_path / "node", "cgroupfs", "prepared", files={BACKUP: stored("backup.json")})
    result = rollback(node, **choice)
    assert (result["backups"], result["disruption"]) == (["000001"], "drain")
    assert result["restart_required"] == [RUNTIME, KUBELET]
    assert read_tree(node) == read_tree(stored_node(tmp_path / "before", "cgroupfs"))
    assert (node / CONFIG_TOML[1:]).stat().st_mode & 0o777 == 0o640


def test_a_new_change_stacks_on_a_backup(tmp_path):
    node = stored_node(tmp_path / "node", "cgroupfs", "prepared", files={BACKUP: stored("backup.json")})
    assert run_module("kubelet_config", node, settings={"maxPods": 58}, run="build-7")["backup"] == "000002"
    assert rollback(node, run="build-7")["backups"] == ["000002", "000001"]
    assert read_tree(node) == read_tree(stored_node(tmp_path / "before", "cgroupfs"))


def test_a_failed_bootstrap_is_reported(tmp_path):
    path = "/var/lib/nodeready/bootstrap.json"
    node = stored_node(tmp_path, "unjoined", files={path: stored("bootstrap.json")})
    (finding,) = (each for each in audit(node)["findings"] if each["id"] == "kubeadm.leftovers")
    assert json.loads(stored("bootstrap.json"))["message"] in finding["message"]
    assert "preflight" in finding["message"]


def test_an_interrupted_rollout_is_finished(tmp_path):
    state = {"/var/lib/nodeready/rollout.json": stored("rollout.json"), BACKUP: stored("rollout-backup.json")}
    world = world_on(tmp_path, "cgroupfs", "switched", files=state)
    world.pids, world.pods = dict.fromkeys(world.pids, 0), []
    world.cordoned_by, world.annotations = "nodeready", {"nodeready.k8s/cordoned-by": "r1"}
    assert world.run(**MIGRATE)["status"] == "repaired"
    assert_in_service(world, "systemd")


def test_a_plan_is_applied(tmp_path):
    world = world_on(tmp_path, "cgroupfs")
    assert [world.run(plan=str(STORED / "plan.json"))["status"] for _ in range(2)] == ["repaired", "unchanged"]
    assert_in_service(world, "systemd")
    assert read_tree(world.root) == read_tree(stored_node(tmp_path / "after", "cgroupfs", "switched"))


def test_a_plan_still_refuses_a_node_that_changed(tmp_path):
    world = world_on(tmp_path, "cgroupfs", "mismatch")
    assert (world.run(plan=str(STORED / "plan.json"))["status"], world.events) == ("refused", [])


def compared(node, name):
    return run_module("node_baseline", node, path=str(STORED / f"baseline-{name}.json"), state="compared")


@pytest.mark.parametrize("name", ["tuned", "docker", "crio"])
def test_a_baseline_matches_its_unchanged_node(tmp_path, name):
    result = compared(stored_node(tmp_path, name), name)
    assert (result["compared"], result["findings"], result["unknown"]) == (True, [], [])


def test_a_baseline_still_sees_a_change(tmp_path):
    node = stored_node(tmp_path, "tuned")
    write_tree(node, {CONFIG_YAML: read_tree(node)[CONFIG_YAML].replace(b"maxPods: 110", b"maxPods: 58")})
    (finding,) = compared(node, "tuned")["findings"]
    assert "maxPods went from 110 to 58" in finding["message"]


def test_a_report_is_merged(tmp_path):
    old = json.loads(stored("report.json"))
    jsonschema.validate(old, SCHEMA)
    (part,) = from_files([str(STORED / "report.json")])
    write_report(Report(in_natural_order(merge_hosts([part], ["unseen"])), invocation=part.invocation), str(tmp_path))
    new = read_report(tmp_path)
    assert holds(new["hosts"][:-1], old["hosts"])
    assert (new["hosts"][-1]["name"], new["hosts"][-1]["status"]) == ("unseen", "failed")
    assert holds(new["causes"][0]["groups"][0]["finding"], old["causes"][0]["groups"][0]["finding"])
    assert "cgroup.driver_mismatch" in (tmp_path / "report.html").read_text()
