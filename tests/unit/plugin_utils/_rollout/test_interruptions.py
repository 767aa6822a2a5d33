"""Faults that outlast one step: a full disk, and what one run leaves to the next."""

import errno

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._apply import backups
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import NodereadyError
from ansible_collections.nodeready.k8s.plugins.module_utils._switch import record

from tests.support.nodes import FLAGS_ENV
from tests.support.rollout import KUBELET, MIGRATE, Killed, World, assert_in_service, raising
from tests.support.trees import LAYERS, read_tree


def kill_at(world, moment, **options):
    world.on[moment] = raising(Killed())
    with pytest.raises(Killed):
        world.run(**options)
    world.on.clear()
    world.events.clear()


@pytest.mark.parametrize("moment", ["stop kubelet", "remove pods", "restart containerd"])
def test_a_state_folder_that_fills_up_does_not_leave_the_kubelet_stopped(world, monkeypatch, moment):
    def full(path, *_content):
        raise OSError(errno.ENOSPC, "No space left on device", path)

    before = read_tree(world.root)
    world.on[moment] = lambda: [monkeypatch.setattr(module, "put", full) for module in (record, backups)]
    assert "No space left on device" in world.run(**MIGRATE)["problem"]
    assert read_tree(world.root) == before
    assert_in_service(world, "cgroupfs")


def test_a_kubelet_that_a_mere_restart_left_dead_is_no_reason_to_skip_the_drain(tmp_path):
    world = World(tmp_path, {FLAGS_ENV: LAYERS["joined"][FLAGS_ENV].replace('="', '="--network-plugin=cni ')})
    world.on["restart kubelet"] = raising(NodereadyError("it failed to start"))
    assert (world.run(allow_disruption="restart")["status"], world.pids[KUBELET]) == ("failed", 0)
    world.on.clear()
    options = {**MIGRATE, "only": ["kubelet", *MIGRATE["only"]]}
    world.budget_blocks = True
    for _ in range(2):
        assert "disruption budget" in world.run(**options)["problem"]
    world.budget_blocks = False
    assert world.run(**options)["status"] == "repaired"


def test_a_blocked_drain_gives_back_a_node_that_a_killed_run_had_only_cordoned(world):
    kill_at(world, "drain", **MIGRATE)
    world.budget_blocks = True
    assert "Nothing was changed on it" in world.run(**MIGRATE)["problem"]
    assert_in_service(world, "cgroupfs")


def test_a_blocked_drain_keeps_the_cordon_of_a_change_that_was_never_confirmed(world):
    kill_at(world, "_switch confirm", **MIGRATE)
    world.budget_blocks = True
    assert world.run(**MIGRATE)["status"] == "failed"
    assert (world.cordoned_by, world.has_record()) == ("nodeready", True)


def test_an_unfinished_node_is_not_finished_through_another_cluster(world):
    kill_at(world, "remove pods", **MIGRATE)
    world.machine_id = "another"
    host = world.run(**MIGRATE)
    assert (host["status"], world.events, world.has_record()) == ("refused", [], True)
    assert "is another machine" in host["problem"]


def test_an_unfinished_node_goes_on_while_its_api_server_is_down(world):
    kill_at(world, "remove pods", **MIGRATE)
    world.on["_kubectl inspect"] = raising(NodereadyError("connection refused"))
    assert world.run(**MIGRATE)["status"] == "repaired"
    assert "drain" not in world.events


def test_undoing_one_run_does_not_keep_the_unconfirmed_change_of_another(world):
    kill_at(world, "_switch confirm", **MIGRATE)
    options = {"rollback": True, "allow_disruption": "drain"}
    assert "run r1 is unfinished here" in world.run(**options, run="other")["problem"]
    assert (world.events, world.step("survey", **options, run="")["runs"][0]["label"]) == ([], "r1")
    assert world.run(**options)["status"] == "undone"


def test_a_gpu_pod_that_arrives_after_the_plan_stops_a_reload(tmp_path):
    world = World(tmp_path, driver="systemd")
    drop_in = {"unit": "containerd.service", "name": "20-site", "settings": {"LimitNOFILE": 4096}}
    world.on["_switch begin"] = lambda: setattr(world, "nvidia", True)
    host = world.run(settings=[{"systemd_dropin": drop_in}], allow_disruption="drain")
    assert "would now need other restarts" in host["problem"]
    assert (world.events, world.has_record()) == ([], False)
