"""What a repair needs, and what is skipped because it needs too much."""

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import NodereadyError
from ansible_collections.nodeready.k8s.plugins.module_utils._switch.services import Services
from ansible_collections.nodeready.k8s.plugins.plugin_utils._rollout.job import Job

from tests.support.nodes import CONFIG_TOML, CONFIG_YAML, FLAGS_ENV, KUBELET_CONFIG, UNITS
from tests.support.rollout import CGROUPFS, KUBELET, MIGRATE, RUNTIME, World
from tests.support.trees import LAYERS, read_tree

# Its repair adds units, and needs no restart.
GATE = "boot.started_before_ready"
UNGATED = {
    f"{UNITS}/kubeadm.service": "[Service]\nExecStart=/usr/bin/kubeadm join\n",
    f"{UNITS}/multi-user.target.wants/kubeadm.service": {"link": "../kubeadm.service"},
}
REMOVED_FLAG = {FLAGS_ENV: LAYERS["joined"][FLAGS_ENV].replace('="', '="--network-plugin=cni ')}
MISMATCH = {CONFIG_TOML: CGROUPFS[CONFIG_TOML]}


def skipped(host):
    return {each["id"]: each["reason"] for each in host["remaining"]}


@pytest.mark.parametrize(("allowed", "count"), [("none", 1), ("restart", 2), ("drain", 3)])
def test_each_repair_is_made_or_skipped_by_what_it_needs(tmp_path, allowed, count):
    world = World(tmp_path, {**UNGATED, **REMOVED_FLAG, **MISMATCH}, driver="systemd")
    world.running[RUNTIME], world.pids[KUBELET] = "cgroupfs", 0
    job = (host := world.step("survey", only=[GATE, "kubelet", "cgroup"], allow_disruption=allowed))["job"]
    assert (job["disruption"], len(job["repairs"])) == (allowed, count)
    assert sum("add -e nodeready_allow_disruption=" in reason for reason in skipped(host).values()) == 3 - count
    assert (CONFIG_TOML in job["files"]) == (allowed == "drain")


def test_a_restart_leaves_the_pods_alone(tmp_path):
    world = World(tmp_path, REMOVED_FLAG, driver="systemd")
    assert world.run(allow_disruption="restart")["status"] == "repaired"
    assert world.events == ["restart kubelet"]


def test_systemd_is_not_reloaded_under_nvidia_containers_without_a_drain(tmp_path):
    plain, gpu = (World(tmp_path / name, UNGATED, driver="systemd", nvidia=name == "gpu") for name in ("a", "gpu"))
    assert (plain.run(only=[GATE])["status"], plain.events) == ("repaired", ["reload"])
    before = read_tree(gpu.root)
    assert "NVIDIA" in str(skipped(gpu.run(only=[GATE], allow_disruption="restart")))
    assert (gpu.events, read_tree(gpu.root)) == ([], before)
    assert gpu.run(only=[GATE], allow_disruption="drain")["status"] == "repaired"
    assert gpu.events == ["cordon", "drain", "stop kubelet", "remove pods", "reload", "restart kubelet", "uncordon"]


def test_a_driver_that_is_written_but_not_running_is_taken_up_with_a_drain(tmp_path):
    world = World(tmp_path, driver="systemd")
    world.running = dict.fromkeys(world.running, "cgroupfs")
    assert "needs a drain" in skipped(world.run(allow_disruption="restart"))["cgroup.not_restarted"]
    assert world.run(allow_disruption="drain", skip=["cgroup"])["status"] == "unchanged"
    host = world.run(allow_disruption="drain")
    assert (host["status"], host["remaining"], world.running[KUBELET]) == ("repaired", [], "systemd")
    assert "remove pods" in world.events


def test_a_restart_that_would_bring_a_written_driver_along_needs_a_drain(tmp_path):
    world = World(tmp_path, REMOVED_FLAG, driver="systemd")
    world.running = dict.fromkeys(world.running, "cgroupfs")
    assert (world.run(allow_disruption="restart")["status"], world.events) == ("unchanged", [])


def test_running_daemons_are_not_restarted_into_an_error_that_stays(tmp_path):
    world = World(tmp_path, REMOVED_FLAG)
    host = world.run(**MIGRATE)
    assert "would also put kubelet.removed_flag into effect" in skipped(host)["cgroup.cgroupfs_under_systemd"]
    assert (host["status"], world.events) == ("unchanged", [])


def test_without_the_cluster_only_an_empty_node_changes_its_driver(tmp_path):
    busy, empty = (World(tmp_path / str(pods), pods=pods) for pods in (True, False))
    assert (busy.run(**MIGRATE, use_cluster=False)["status"], busy.events) == ("unchanged", [])
    assert empty.step("survey", **MIGRATE)["job"]["disruption"] == "drain"
    assert empty.run(only=MIGRATE["only"], allow_disruption="restart", use_cluster=False)["status"] == "repaired"
    assert "cordon" not in empty.events


def test_advice_that_was_asked_for_is_reported_when_it_is_skipped(world):
    assert "needs a drain" in skipped(world.run(only=MIGRATE["only"]))["cgroup.cgroupfs_under_systemd"]
    assert "cgroup.cgroupfs_under_systemd" not in skipped(world.run())


@pytest.mark.parametrize(
    ("files", "config_map", "warned"),
    [
        ({}, "cgroupDriver: cgroupfs\n", "has another cgroupDriver"),
        (
            {CONFIG_YAML: KUBELET_CONFIG + "cgroupDriver: systemd\n"},
            "cgroupDriver: cgroupfs\n",
            "has another cgroupDriver",
        ),
        ({}, "a: [\n", "is unknown"),
        ({}, "cgroupDriver: systemd\nmaxPods: 7\n", None),
        ({}, "maxPods: 7\n", None),
        ({}, None, None),
    ],
)
def test_a_config_map_that_would_undo_the_repair_is_a_warning(tmp_path, files, config_map, warned):
    world = World(tmp_path, files)
    world.config_map = config_map
    world.step("inspect", world.step("survey", only=["cgroup", *MIGRATE["only"]], allow_disruption="drain"))
    assert [warned in note for note in world.notes] == ([True] if warned else [])


def test_a_rollback_does_not_reload_under_nvidia_containers_that_came_while_it_waited(tmp_path):
    world = World(tmp_path, UNGATED, driver="systemd")
    world.run(only=[GATE])
    options = {"rollback": True, "allow_disruption": "drain"}
    host = world.step("survey", **options)
    world.nvidia = True
    assert "would now need other restarts" in world.step("switch", host, **options)["problem"]
    assert world.events == ["reload"]


def test_pods_are_looked_for_under_the_kubelets_own_root(tmp_path):
    flags = LAYERS["joined"][FLAGS_ENV].replace('="', f'="--root-dir={tmp_path}/data ')
    world = World(tmp_path / "node", {FLAGS_ENV: flags})
    (tmp_path / "data/pods/agent-uid").mkdir(parents=True)
    services = Services(Job.from_wire(world.step("survey", **MIGRATE)["job"]).cycle, 1)
    assert (services.kubelet_has_pod("agent-uid"), services.kubelet_has_pod("evicted")) == (True, False)


@pytest.mark.parametrize("option", [{"health_timeout": 0}, {"drain_timeout": 0}, {"health_period": -1}])
def test_a_time_that_no_node_could_keep_is_refused_before_any_change(world, option):
    with pytest.raises(NodereadyError, match=f"nodeready_{next(iter(option))} must be from"):
        world.run(**MIGRATE, **option)
    assert world.events == []
