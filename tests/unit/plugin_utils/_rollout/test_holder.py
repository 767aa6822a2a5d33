"""Two rollouts over one node."""

import os
import subprocess
import time
from contextlib import contextmanager
from dataclasses import replace
from unittest.mock import patch

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import NodereadyError
from ansible_collections.nodeready.k8s.plugins.module_utils._switch.hold import HOLD_PATH, Holder
from ansible_collections.nodeready.k8s.plugins.plugin_utils._rollout import holder

from tests.support.rollout import MIGRATE, STEPS, assert_in_service, raising
from tests.support.trees import write_tree

ELSEWHERE = Holder("awx-job-7", "another boot", 1)
NEXT_DOOR = replace(holder.this_run(), pid=os.getppid())


@contextmanager
def acting_as(who):
    with patch.object(holder, "this_run", lambda: who):
        yield


def take(world, steps, host=None, who=ELSEWHERE):
    with acting_as(who):
        host = host or world.step("inspect", world.step("survey", **MIGRATE), **MIGRATE)
        for step in steps:
            host = world.step(step, host, **MIGRATE)
    return host


def split_after(step):
    return STEPS[: STEPS.index(step) + 1], STEPS[STEPS.index(step) + 1 :]


@pytest.mark.parametrize(
    ("step", "who", "options"),
    [
        ("begin", ELSEWHERE, {}),
        ("switch", ELSEWHERE, {"rollback": True}),
        ("release", NEXT_DOOR, {"take_over": True}),
    ],
)
def test_a_second_run_is_refused_and_the_first_ends_well(world, step, who, options):
    done, rest = split_after(step)
    first = take(world, done, who=who)
    events = list(world.events)
    second = world.run(allow_disruption="drain", **options)
    assert (second["status"], second["problem"], world.events) == ("refused", str(who), events)
    assert ("nodeready_take_over=true" in second["advice"]) == (who is ELSEWHERE)
    assert take(world, rest, first, who)["status"] == "repaired"
    assert_in_service(world, "systemd")
    assert not (world.root / HOLD_PATH[1:]).exists()


def test_of_two_runs_that_planned_together_only_one_begins(world):
    done, rest = split_after("drain")
    second, first = take(world, [], who=NEXT_DOOR), take(world, done)
    second = take(world, STEPS, second, NEXT_DOOR)
    assert (second["status"], world.events, world.has_record()) == ("refused", ["cordon", "drain"], True)
    assert take(world, rest, first)["status"] == "repaired"


def test_runs_can_be_listed_meanwhile(world):
    take(world, split_after("switch")[0])
    assert world.step("survey", rollback=True, run="")["runs"][0]["label"] == "r1"


@pytest.mark.parametrize("how", ["its process is gone", "its time is up", "the user says so", "its hold is damaged"])
def test_a_dead_run_is_finished(world, monkeypatch, how):
    with subprocess.Popen(["true"]) as ended:
        pass
    who = replace(NEXT_DOOR, pid=ended.pid) if "process" in how else ELSEWHERE
    take(world, split_after("switch")[0], who=who)
    if "time" in how:
        monkeypatch.setattr(time, "time", lambda now=time.time: now() + 3600)
    if "damaged" in how:
        write_tree(world.root, {HOLD_PATH: "[]"})
    assert world.run(**MIGRATE, take_over="user" in how)["status"] == "repaired"
    assert_in_service(world, "systemd")


def test_a_run_that_gave_up_holds_nothing(world):
    world.on["restart containerd"] = raising(NodereadyError("disk full"))
    assert take(world, STEPS)["stuck"]
    world.on.clear()
    assert world.run(**MIGRATE)["status"] == "repaired"


@pytest.mark.parametrize("step", ["drain", "switch"])
def test_a_run_that_was_taken_over_changes_nothing_more(world, step):
    done, rest = split_after(step)
    first = take(world, done)
    second = world.step("inspect", world.step("survey", **MIGRATE, take_over=True), **MIGRATE)
    second = take(world, split_after("switch")[0], second, NEXT_DOOR)
    events = list(world.events)
    assert "another rollout has taken it over" in take(world, rest, first)["problem"]
    assert (world.events, world.cordoned_by) == (events, "nodeready")
    assert take(world, split_after("switch")[1], second, NEXT_DOOR)["status"] == "repaired"
