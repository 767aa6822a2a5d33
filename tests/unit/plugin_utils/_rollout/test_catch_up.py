"""Finishing a change that was written, and not yet restarted or reloaded."""

import os

import pytest

from tests.support.modules import run_module
from tests.support.nodes import CONFIG_YAML, KUBELET_CONFIG, UNITS
from tests.support.rollout import KUBELET, RUNTIME, World
from tests.support.trees import read_tree, write_tree


@pytest.fixture
def world(tmp_path):
    """Its daemons started after its files were written, and before any that a test writes."""
    world = World(tmp_path, driver="systemd")
    for path in tmp_path.rglob("*"):
        os.utime(path, (1, 1), follow_symlinks=False)
    world.started = dict.fromkeys(world.pids, 2)
    return world


def skipped(host):
    return {each["id"]: each["reason"] for each in host["remaining"]}


def test_a_modules_change_is_restarted_once_and_only_when_allowed(world):
    run_module("kubelet_config", world.root, settings={"maxPods": 77})
    assert "nodeready_allow_disruption=restart" in skipped(world.run())["unit.not_restarted"]
    assert world.run(allow_disruption="restart", skip=["unit"])["status"] == "unchanged"
    host = world.run(allow_disruption="restart")
    assert (host["status"], host["job"]["repairs"], host["remaining"]) == ("repaired", ["unit.not_restarted"], [])
    assert world.run(allow_disruption="restart")["status"] == "unchanged"
    assert world.events == ["restart kubelet"]


def test_a_units_setting_that_the_audit_cannot_compare_is_known_from_its_backup(world):
    run_module("systemd_dropin", world.root, unit=RUNTIME, name="20-site", settings={"LimitNOFILE": 4096})
    assert world.run(allow_disruption="restart")["status"] == "repaired"
    assert world.events == ["restart containerd"]


def test_a_command_line_that_systemd_has_not_loaded_is_reloaded_first(world):
    write_tree(
        world.root, {f"{UNITS}/{RUNTIME}.d/a.conf": "[Service]\nExecStart=\nExecStart=/usr/bin/containerd -l debug\n"}
    )
    loaded = {
        "ExecStart": "{ argv[]=/usr/bin/containerd ; ignore_errors=no }",
        "Environment": "",
        "EnvironmentFiles": "",
    }
    world.as_loaded = {RUNTIME: loaded}
    world.arguments[RUNTIME] = ["-l", "debug"]
    host = world.run(allow_disruption="restart")
    assert (host["job"]["repairs"], world.events) == (["unit.not_reloaded"], ["reload", "restart containerd"])


def test_a_change_that_needs_a_drain_is_finished_with_one(world):
    static = {"cpuManagerPolicy": "static", "reservedSystemCPUs": "0"}
    run_module("kubelet_config", world.root, settings=static, allow_disruption="drain")
    assert "needs a drain" in skipped(world.run(allow_disruption="restart"))["unit.not_restarted"]
    other = [{"kubelet_config": {"settings": {"maxPods": 77}}}]
    assert "needs a drain" in world.run(allow_disruption="restart", settings=other)["problem"]
    assert world.events == []
    assert world.run(allow_disruption="drain")["status"] == "repaired"
    assert world.events == ["cordon", "drain", "stop kubelet", "remove pods", "restart kubelet", "uncordon"]


def test_a_modules_change_that_proves_bad_is_undone(world):
    before = read_tree(world.root)
    run_module("kubelet_config", world.root, settings={"maxPods": 77})
    world.starts_pods = lambda: read_tree(world.root) == before
    assert world.run(allow_disruption="restart")["status"] == "rolled_back"
    assert read_tree(world.root) == before and not world.has_record()


def test_an_edit_by_hand_that_proves_bad_is_kept_and_said_to_be(world):
    write_tree(world.root, {CONFIG_YAML: KUBELET_CONFIG + "cgroupDriver: systemd\nmaxPods: 77\n"})
    world.starts_pods = lambda: False
    host = world.run(allow_disruption="restart")
    assert (host["status"], world.events) == ("failed", ["restart kubelet"])
    assert "there is no backup to go back to" in host["problem"]


@pytest.mark.parametrize("runtime_runs", [True, False])
def test_no_daemon_is_restarted_into_an_error(world, runtime_runs):
    write_tree(world.root, {CONFIG_YAML: KUBELET_CONFIG + "cgroupDriver: systemd\nmaxPods: many\n"})
    world.pids[RUNTIME] *= runtime_runs
    host = world.run(allow_disruption="drain")
    assert "a restart would put kubelet." in skipped(host)["unit.not_restarted"]
    assert (world.events, world.pids[KUBELET]) == ([], 11)
