"""A node is kept only if a pod can start on it, and no link of its readiness is worse than before."""

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import NodereadyError

from tests.support.nodes import CONFIG_YAML
from tests.support.rollout import MIGRATE, FakeServices, World, assert_in_service, raising
from tests.support.trees import read_tree, write_tree

MAX_PODS = {"settings": [{"kubelet_config": {"settings": {"maxPods": 77}}}], "allow_disruption": "restart"}
STATIC = {"cpuManagerPolicy": "static", "reservedSystemCPUs": "0"}
CHECKPOINT = "/var/lib/kubelet/cpu_manager_state"
SWAP = {"/etc/fstab": "/swap.img none swap sw 0 0\n", "/swap.img": ""}


def has(world, text):
    return text in (world.root / CONFIG_YAML[1:]).read_text()


def test_a_restart_after_which_no_pod_starts_is_rolled_back(tmp_path):
    world = World(tmp_path, driver="systemd")
    world.starts_pods = lambda: not has(world, "maxPods")
    host = world.run(**MAX_PODS)
    assert (host["status"], host["job"]["disruption"]) == ("rolled_back", "restart")
    assert "no pod can start" in host["problem"]
    assert world.events == ["restart kubelet"] * 2 and not has(world, "maxPods")


@pytest.mark.parametrize(("ran_before", "status"), [(True, "rolled_back"), (False, "repaired")])
def test_a_restart_that_ends_a_running_pod_is_rolled_back(tmp_path, ran_before, status):
    world = World(tmp_path, driver="systemd")
    (pod,) = world.pods
    world.pods[0] = pod._replace(ready=ran_before)
    world.on["restart kubelet"] = lambda: setattr(world, "pods", [pod._replace(attempt=1)])
    host = world.run(**MAX_PODS)
    assert host["status"] == status
    assert ("default/agent was restarted" in host.get("problem", "")) == ran_before


def test_a_runtime_that_lists_no_pods_before_the_restart_does_not_hold_it_back(tmp_path, monkeypatch):
    world = World(tmp_path, driver="systemd")
    fault = raising(NodereadyError("the runtime does not list its pods"), lambda: not world.events)
    monkeypatch.setattr(FakeServices, "sandboxes", lambda _: fault() or list(world.pods))
    assert world.run(**MAX_PODS)["status"] == "repaired"


@pytest.mark.parametrize(("plugin", "trials"), [("bridge", [False, True]), ("calico", [False])])
def test_the_pod_network_is_tried_only_with_plugins_that_need_no_real_pod(tmp_path, plugin, trials):
    network = f'{{"cniVersion": "0.4.0", "name": "n", "plugins": [{{"type": "{plugin}"}}]}}'
    programs = {f"/opt/cni/bin/{name}": {"program": True} for name in (plugin, "loopback")}
    world = World(tmp_path, {"/etc/cni/net.d/00-first.conflist": network, **programs}, driver="systemd")
    assert world.run(**MAX_PODS)["status"] == "repaired"
    assert world.trials == trials


def test_a_link_that_fails_after_the_switch_sends_the_node_back(world):
    before = read_tree(world.root)
    world.on["_kubectl watch"] = lambda: write_tree(world.root, SWAP)
    host = world.run(**MIGRATE, health_timeout=1)
    assert host["status"] == "rolled_back"
    assert "link has failed (host.swap" in host["problem"]
    assert {**read_tree(world.root), **dict.fromkeys(SWAP)} == {**before, **dict.fromkeys(SWAP)}
    assert_in_service(world, "cgroupfs")


def test_a_fault_that_was_there_before_undoes_no_repair(tmp_path):
    world = World(tmp_path, {"/etc/systemd/system/kubelet.service.d/cycle.conf": "[Unit]\nBefore=basic.target\n"})
    host = world.run(**MIGRATE, health_timeout=1)
    assert host["before"]["errors"] and host["status"] == "repaired"


def test_the_cpu_manager_gets_a_drain_and_loses_its_checkpoint_in_both_directions(tmp_path):
    world = World(tmp_path, driver="systemd")
    settings = [{"kubelet_config": {"settings": STATIC}}]
    assert "needs a drain" in world.run(settings=settings, allow_disruption="restart")["problem"]
    cycle = ["cordon", "drain", "stop kubelet", "remove pods", "restart kubelet", "uncordon"]
    for options, policy in (({"settings": settings}, "none"), ({"rollback": True}, "static")):
        world.events.clear()
        write_tree(world.root, {CHECKPOINT: f'{{"policyName":"{policy}"}}'})
        assert world.run(**options, allow_disruption="drain")["problem"] == ""
        assert (world.events, (world.root / CHECKPOINT[1:]).exists()) == (cycle, False)
    assert not [note for note in world.notes if CHECKPOINT in note]


def test_the_way_back_removes_the_checkpoint_that_the_new_policy_wrote(tmp_path):
    world = World(tmp_path, driver="systemd")
    world.starts_pods = lambda: not has(world, "static")
    world.on["restart kubelet"] = lambda: has(world, "static") and write_tree(world.root, {CHECKPOINT: "{}"})
    host = world.run(settings=[{"kubelet_config": {"settings": STATIC}}], allow_disruption="drain")
    assert (host["status"], (world.root / CHECKPOINT[1:]).exists()) == ("rolled_back", False)


def test_a_checkpoint_that_changes_during_the_drain_is_no_reason_to_refuse(tmp_path):
    world = World(tmp_path, {CHECKPOINT: '{"policyName":"static"}'}, driver="systemd")
    world.on["drain"] = lambda: write_tree(world.root, {CHECKPOINT: '{"policyName":"static","entries":{}}'})
    host = world.run(allow_disruption="drain")
    assert (host["status"], host["job"]["repairs"], host["remaining"]) == ("repaired", ["kubelet.stale_checkpoint"], [])
    assert "remove pods" in world.events and not (world.root / CHECKPOINT[1:]).exists()


def test_a_repair_of_one_file_is_kept_while_another_file_has_the_same_error(tmp_path):
    """Each has its own command in the report."""
    unit = {"/etc/systemd/system/dev-sdb.swap": "[Swap]\nWhat=/dev/sdb\n"}
    link = {"/etc/systemd/system/multi-user.target.wants/dev-sdb.swap": {"link": "../dev-sdb.swap"}}
    world = World(tmp_path, SWAP | unit | link, driver="systemd")
    host = world.run(only=["host.swap_at_boot@/etc/fstab"], health_timeout=1)
    assert (host["status"], host["problem"]) == ("repaired", "")
    assert [each["id"] for each in host["remaining"]] == ["host.swap_at_boot"]


def test_a_repair_whose_own_error_comes_back_is_not_kept(tmp_path):
    world = World(tmp_path, SWAP, driver="systemd")
    host = world.step("survey", only=["host"])
    for step in ("begin", "switch"):
        host = world.step(step, host)
    write_tree(world.root, SWAP)
    assert "link has failed (host.swap_at_boot)" in world.step("verify", host)["problem"]
