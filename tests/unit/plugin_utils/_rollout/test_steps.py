"""One host from its survey to its outcome, with a fault at each step."""

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import NodereadyError
from ansible_collections.nodeready.k8s.plugins.plugin_utils._rollout.outcome import Unreachable

from tests.support.nodes import CONFIG_TOML
from tests.support.rollout import KUBELET, MIGRATE, RUNTIME, Killed, World, assert_in_service, raising
from tests.support.trees import read_tree, write_tree

CYCLE = ["stop kubelet", "remove pods", "restart containerd", "restart kubelet"]
SEQUENCE = ["cordon", "drain", *CYCLE, "uncordon"]


def test_a_driver_change_goes_in_order_and_once(world):
    world.on["remove pods"] = raising(AssertionError("written under pods"), world.is_new)
    assert world.run(**MIGRATE)["status"] == "repaired"
    assert world.run(**MIGRATE)["status"] == "unchanged"
    assert world.events == SEQUENCE
    assert_in_service(world, "systemd")


def restart_fails(world):
    world.on["restart containerd"] = raising(NodereadyError("it failed to start"), world.is_new)
    return "it failed to start"


def never_ready(world):
    world.ready = lambda: not world.is_new()
    return "network plugin is not ready"


def ready_is_stale(world):
    world.renews = lambda: not world.is_new()
    return "does not renew its lease"


def pod_stays_away(world):
    world.pods_return = lambda: not world.is_new()
    return "the pod default/agent is not running again"


def sandbox_restarts(world):
    world.on["_switch confirm"] = lambda: world.pods.append(world.pods[0]._replace(attempt=1))
    return "the sandbox of the pod default/agent was restarted"


def kubelet_crashes_later(world):
    world.on["_switch confirm"] = lambda: world.pids.update({KUBELET: 999})
    return "kubelet.service did not stay up"


@pytest.mark.parametrize(
    "fault", [restart_fails, never_ready, ready_is_stale, pod_stays_away, sandbox_restarts, kubelet_crashes_later]
)
def test_without_health_it_rolls_back_and_says_why(world, fault):
    before, why = read_tree(world.root), fault(world)
    host = world.run(**MIGRATE)
    assert host["status"] == "rolled_back"
    assert why in host["problem"]
    assert read_tree(world.root) == before
    assert_in_service(world, "cgroupfs")


def test_ready_may_flap_while_the_node_starts(world):
    answers = iter([True, True, False])
    world.on["_kubectl watch"] = lambda: setattr(world, "ready", lambda: next(answers, True))
    assert world.run(**MIGRATE)["status"] == "repaired"


def test_a_node_that_is_not_well_after_the_rollback_stays_cordoned_until_a_later_run(world):
    before = read_tree(world.root)
    world.on["restart containerd"] = raising(NodereadyError("disk full"))
    host = world.run(**MIGRATE)
    assert host["status"] == "failed"
    assert "rolled back, but it is still not well: disk full. It stays cordoned" in host["problem"]
    assert (read_tree(world.root), world.cordoned_by) == (before, "nodeready")
    world.on.clear()
    assert world.run(**MIGRATE)["status"] == "repaired"
    assert_in_service(world, "systemd")


def test_a_drain_that_a_budget_blocks_changes_nothing(world):
    world.budget_blocks = True
    host = world.run(**MIGRATE)
    assert host["status"] == "failed"
    assert "a disruption budget did not let shop/web-1 be evicted" in host["problem"]
    assert world.events == ["cordon", "drain", "uncordon"]
    assert_in_service(world, "cgroupfs")


def test_a_node_that_is_not_ready_is_drained_without_waiting_for_its_kubelet(world):
    world.ready = world.is_new
    assert world.run(**MIGRATE)["status"] == "repaired"
    assert "drain unconfirmed" in world.events


def test_so_is_one_that_is_still_ready_although_its_kubelet_is_dead(world):
    world.pids[KUBELET] = 0
    assert world.run(**MIGRATE)["status"] == "repaired"
    assert "drain unconfirmed" in world.events


def test_a_file_that_changes_during_the_drain_refuses_the_host(world):
    edited = (world.root / CONFIG_TOML[1:]).read_text() + "# mine\n"
    world.on["drain"] = lambda: write_tree(world.root, {CONFIG_TOML: edited})
    assert f"{CONFIG_TOML} has changed since the plan was made" in world.run(**MIGRATE)["problem"]
    assert_in_service(world, "cgroupfs")


@pytest.mark.parametrize("when", ["_switch begin", "_switch confirm"], ids=["before ours", "in place of ours"])
def test_someone_elses_cordon_stays(world, when):
    world.on[when] = lambda: setattr(world, "cordoned_by", "kubectl")
    assert world.run(**MIGRATE)["status"] == "repaired"
    assert (world.cordoned_by, world.annotations) == ("kubectl", {})
    assert "Someone else cordoned this node, so it stays cordoned." in world.notes


@pytest.mark.parametrize("moment", [*SEQUENCE, "_switch switch", "_kubectl watch", "_switch confirm", "_switch finish"])
def test_killed_at_any_moment_the_next_run_finishes(world, moment):
    world.on[moment] = raising(Killed())
    with pytest.raises(Killed):
        world.run(**MIGRATE)
    world.on.clear()
    host = world.run(**MIGRATE, run="r2")
    assert (host["status"], host["run"]) == ("repaired", "r1")
    assert_in_service(world, "systemd")
    assert world.events.count("restart kubelet") == 1


def test_killed_during_the_way_back_the_next_run_finishes_that(world):
    never_ready(world)
    world.on["restart containerd"] = raising(Killed(), lambda: not world.is_new())
    with pytest.raises(Killed):
        world.run(**MIGRATE)
    world.on.clear()
    host = world.run(**MIGRATE)
    assert host["status"] == "rolled_back"
    assert "network plugin is not ready" in host["problem"]
    assert_in_service(world, "cgroupfs")


def test_a_lost_connection_leaves_the_cordon_and_finishing_needs_the_same_permission(world):
    world.on["_switch confirm"] = raising(Unreachable("no route"))
    host = world.run(**MIGRATE)
    assert (host["status"], world.cordoned_by) == ("unreachable", "nodeready")
    world.on.clear()
    assert "run r1 is unfinished here, and it needs a drain" in world.run()["problem"]
    assert world.run(allow_disruption="drain")["status"] == "repaired"
    assert_in_service(world, "systemd")


def test_pods_that_outlived_their_runtime_are_removed_before_the_kubelet_starts(world):
    world.pids[RUNTIME] = 0
    assert world.run(**MIGRATE)["status"] == "repaired"
    assert world.events[2:-1] == ["stop kubelet", "restart containerd", "remove pods", "restart kubelet"]


def test_a_run_is_undone_later_in_the_same_order(world):
    before = read_tree(world.root)
    world.run(**MIGRATE)
    assert "it needs a drain" in world.run(rollback=True)["problem"]
    assert world.run(rollback=True, run="other", allow_disruption="drain")["status"] == "unchanged"
    assert world.run(rollback=True, allow_disruption="drain")["status"] == "undone"
    assert world.run(rollback=True, allow_disruption="drain")["status"] == "unchanged"
    assert world.events == SEQUENCE * 2
    assert read_tree(world.root) == before
    assert_in_service(world, "cgroupfs")


@pytest.mark.parametrize("moment", CYCLE)
def test_a_rollback_finishes_what_a_killed_run_or_rollback_left(world, moment):
    world.on["_switch confirm"] = raising(Killed())
    with pytest.raises(Killed):
        world.run(**MIGRATE)
    world.on = {moment: raising(Killed())}
    with pytest.raises(Killed):
        world.run(rollback=True, allow_disruption="drain")
    world.on.clear()
    assert world.run(rollback=True, allow_disruption="drain")["status"] == "undone"
    assert_in_service(world, "cgroupfs")


def test_a_rollback_refuses_an_edited_file_before_it_drains(world):
    world.run(**MIGRATE)
    write_tree(world.root, {CONFIG_TOML: "version = 2\n"})
    host = world.run(rollback=True, allow_disruption="drain")
    assert (host["status"], world.events) == ("refused", SEQUENCE)
    assert f"{CONFIG_TOML} has changed" in host["problem"]


def test_a_node_is_found_by_its_machine_id_and_a_namesake_is_refused(world):
    world.node_name = "ip-192-0-2-7.internal"
    assert world.step("inspect", world.step("survey", **MIGRATE))["node"] == world.node_name
    world.node_name, world.machine_id = "node-1", "another"
    assert "is another machine" in world.run(**MIGRATE)["problem"]
    assert world.events == []


def test_a_node_that_never_joined_needs_no_cluster_and_keeps_its_kubelet_stopped(tmp_path):
    world = World(
        tmp_path, {CONFIG_TOML: "version = 2\n", "/var/lib/kubelet/config.yaml": None}, pods=False, joined=False
    )
    world.on = dict.fromkeys(("_kubectl inspect", "_kubectl watch"), raising(AssertionError("asked the cluster")))
    assert world.run(allow_disruption="restart")["status"] == "repaired"
    assert (world.running[RUNTIME], world.pids[KUBELET]) == ("systemd", 0)


def test_a_record_of_a_newer_format_is_refused(world):
    write_tree(world.root, {"/var/lib/nodeready/rollout.json": '{"format_version": 2}'})
    assert "format version 2; upgrade" in world.run(**MIGRATE)["problem"]
