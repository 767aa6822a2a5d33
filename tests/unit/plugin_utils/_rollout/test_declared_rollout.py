"""nodeready_settings through the steps of a rollout."""

import json

import pytest
from ansible_collections.nodeready.k8s.plugins.plugin_utils._rollout import saved_plan
from ansible_collections.nodeready.k8s.plugins.plugin_utils._rollout.job import Job

from tests.support.nodes import CONFIG_YAML
from tests.support.rollout import World
from tests.support.trees import read_tree

DROP_IN = {"unit": "containerd.service", "name": "site", "settings": {"Environment": {"DB_PW": "CANARY"}}}
LIST = [{"kubelet_config": {"settings": {"maxPods": 200}}}, {"systemd_dropin": DROP_IN}]
RESTART = {"allow_disruption": "restart"}


@pytest.fixture
def world(tmp_path):
    return World(tmp_path / "node", driver="systemd")


def test_the_list_is_one_transaction_with_its_restarts_and_a_second_run_changes_nothing(world):
    before = read_tree(world.root)
    host = world.run(settings=LIST, **RESTART)
    assert (host["status"], host["job"]["repairs"]) == ("repaired", ["settings.differs"])
    assert world.events == ["reload", "restart containerd", "restart kubelet"]
    assert "CANARY" not in json.dumps(host)
    assert world.run(settings=LIST, **RESTART)["status"] == "unchanged"
    assert world.run(rollback=True, **RESTART)["status"] == "undone"
    assert read_tree(world.root) == before


def test_a_node_that_does_not_stay_ready_gets_every_file_back(world):
    before = read_tree(world.root)
    world.ready = lambda: b"maxPods" not in read_tree(world.root)[CONFIG_YAML]
    assert world.run(settings=LIST, **RESTART)["status"] == "rolled_back"
    assert read_tree(world.root) == before


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"settings": LIST}, "nodeready_allow_disruption=restart"),
        ({"settings": [*LIST, {"kubelet_config": {"settings": {"maxPod": 1}}}], **RESTART}, "item 3"),
    ],
)
def test_a_list_that_cannot_be_made_whole_refuses_the_host(world, options, cause):
    before = read_tree(world.root)
    host = world.run(**options)
    assert host["status"] == "refused" and cause in host["problem"]
    assert (world.events, read_tree(world.root)) == ([], before)


def test_a_saved_plan_holds_no_value_and_accepts_only_the_same_list(world, tmp_path):
    job = Job.from_wire(world.step("survey", check=True, settings=LIST, **RESTART)["job"])
    plan = saved_plan.save(str(tmp_path / "plan.json"), "r1", {"n": job})
    assert "CANARY" not in (tmp_path / "plan.json").read_text()
    assert "give it again" in world.run(plan=plan)["problem"]
    assert world.run(plan=plan, settings=LIST[:1])["status"] == "refused"
    assert world.run(plan=plan, settings=LIST)["status"] == "repaired"
