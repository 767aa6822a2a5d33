"""Nodes that are down go first, and no batch takes more out of service than the limit allows."""

import random
from dataclasses import replace

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._switch.record import Cycle
from ansible_collections.nodeready.k8s.plugins.plugin_utils._operations.rollout import Rollout
from ansible_collections.nodeready.k8s.plugins.plugin_utils._report.command import Invocation
from ansible_collections.nodeready.k8s.plugins.plugin_utils._rollout.job import Host, Job

from tests.support.rollout import KUBELET, MIGRATE, ROLLOUT

DRAIN = Job(files={"/a": []}, disruption="drain", cycle=Cycle(watch=[KUBELET], remove_pods=True))


def fleet(planned, *, count=None, unavailable=(), down=(), **more):
    peers = {"count": count or len(planned), "unavailable": list(unavailable)}
    return {name: Host("planned", job=DRAIN, known_as=name, down=name in down, peers=peers, **more) for name in planned}


def schedule(hosts, **arguments):
    return Rollout(hosts, {**ROLLOUT, **arguments}, Invocation()).schedule()


def held(hosts, batch, **arguments):
    return Rollout(hosts, {**ROLLOUT, "batches": [batch], "number": 1, **arguments}, Invocation()).admit()["held"]


def test_the_dead_worker_goes_before_the_only_working_one():
    hosts = fleet("ab", unavailable="b", down="b")
    result = schedule(hosts)
    assert result["batches"] == [["b"], ["a"]] and "will stop" not in str(result["lines"])
    assert not held(hosts, ["b"]) and held(hosts, ["a"])
    assert not held({"a": fleet("ab")["a"], "b": replace(hosts["b"], status="repaired")}, ["a"])


def test_a_node_outside_the_play_counts_and_the_plan_says_so():
    hosts = fleet("a", count=2, unavailable=["elsewhere"])
    assert "will stop before batch 1 (a): elsewhere is down or cordoned already" in str(schedule(hosts)["lines"])
    assert held(hosts, ["a"])["a"][1].endswith("add -e nodeready_max_unavailable=2")
    assert not held(hosts, ["a"], max_unavailable="2")


def test_a_dead_host_counts_while_its_node_is_still_ready_and_without_a_cluster():
    dead = {"b": Host(known_as="b", down=True)}
    assert held({**fleet("a", count=2), **dead}, ["a"])
    assert held({"a": Host("planned", job=DRAIN, known_as="a"), **dead}, ["a"])


def test_files_that_need_no_restart_are_not_held():
    assert not held({"a": replace(fleet("a", count=2, unavailable="b")["a"], job=Job(files={"/a": []}))}, ["a"])


def test_no_limit_lets_a_drain_cost_etcd_its_quorum():
    hosts = fleet("a", count=3, unavailable="b", control_plane=True)
    assert "quorum" in held(hosts, ["a"], max_unavailable="100%")["a"][0]
    assert not held(fleet("a", count=5, unavailable="b", control_plane=True), ["a"], max_unavailable="2")


@pytest.mark.parametrize("seed", range(30))
def test_every_batch_fits_the_limit_or_is_held(seed):
    pick = random.Random(seed)
    names = [f"n{number}" for number in range(pick.randint(2, 40))]
    out, limit = set(pick.sample(names, pick.randint(0, min(4, len(names) - 1)))), pick.randint(1, 6)
    planned, limits = pick.sample(names, pick.randint(1, len(names))), {"max_unavailable": str(limit)}
    hosts = fleet(planned, count=len(names), unavailable=out, down=out)
    batches = schedule(hosts, batch_size="100%", **limits)["batches"]
    order = [name for batch in batches for name in batch]
    assert sorted(order) == sorted(planned) and order == sorted(order, key=lambda name: name not in out)
    for batch in batches:
        hosts = fleet(planned, count=len(names), unavailable=out, down=out)
        assert bool(held(hosts, batch, **limits)) == (not out >= set(batch) and len(out) >= limit)
        assert len(out | set(batch)) <= max(limit, len(out) + 1)
        out -= set(batch)


def test_the_clusters_table_gives_each_kind_its_own_count(world):
    world.others = "a NotReady <none> 1d v1\nb Ready,SchedulingDisabled worker 1d v1\nc Ready <none> 1d v1\n"
    world.others += "p NotReady control-plane,master 1d v1\n"
    host = world.step("inspect", world.step("survey", **MIGRATE))
    assert (host["peers"], host["down"]) == ({"count": 4, "unavailable": ["a", "b"]}, False)
    world.pids[KUBELET] = 0
    assert world.step("survey", **MIGRATE)["down"]


def test_a_host_that_is_held_is_not_touched(world):
    host = world.run(**MIGRATE, held=["b is down", "Bring it back"])
    assert (host["status"], host["advice"], world.events, world.has_record()) == ("refused", "Bring it back", [], False)
