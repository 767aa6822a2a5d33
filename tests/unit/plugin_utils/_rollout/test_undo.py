"""What a rollback says before it drains, and what it says when it fails."""

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import NodereadyError
from ansible_collections.nodeready.k8s.plugins.plugin_utils._operations.rollout import Rollout
from ansible_collections.nodeready.k8s.plugins.plugin_utils._report.command import Invocation
from ansible_collections.nodeready.k8s.plugins.plugin_utils._rollout import job
from ansible_collections.nodeready.k8s.plugins.plugin_utils._rollout.job import Host
from ansible_collections.nodeready.k8s.plugins.plugin_utils._rollout.next_step import failure

from tests.support.nodes import CONFIG_TOML
from tests.support.rollout import CGROUPFS, MIGRATE, ROLLOUT, RUNTIME, World
from tests.support.trees import write_tree

UNDO = {"rollback": True, "allow_disruption": "drain"}


def schedule(world, run="r1", others=None, is_whole=True, **options):
    hosts = {"n": Host.from_wire(world.step("survey", **{**UNDO, **options}, run=run)), **(others or {})}
    arguments = {**ROLLOUT, "rollback": True, "run": run}
    result = Rollout(hosts, arguments, Invocation(("hosts",)), is_whole=is_whole).schedule()
    return result, "\n".join(result["lines"])


@pytest.fixture
def repaired(tmp_path):
    world = World(tmp_path, {CONFIG_TOML: CGROUPFS[CONFIG_TOML]}, driver="systemd")
    world.running[RUNTIME] = "cgroupfs"
    assert world.run(allow_disruption="drain")["status"] == "repaired"
    world.events.clear()
    return world


def test_a_rollback_into_a_known_error_is_refused_before_any_drain(repaired):
    result, said = schedule(repaired)
    assert "n: brings back the error cgroup.driver_mismatch:" in said
    assert result["failures"]["n"].endswith("-e nodeready_restore_errors=true") and not result["batches"]
    assert (repaired.run(**UNDO)["status"], repaired.events) == ("refused", [])


def test_one_that_is_insisted_on_and_fails_gives_the_command_that_brings_the_node_back(repaired):
    assert "brings back the error" in schedule(repaired, restore_errors=True)[1]
    host = Host.from_wire(repaired.run(**UNDO, restore_errors=True))
    assert (host.status, repaired.cordoned_by) == ("failed", "nodeready")
    command = "ansible-playbook nodeready.k8s.remediate -i hosts -e nodeready_allow_disruption=drain --limit n"
    assert failure("n", host, Invocation(("hosts",)), rollback=True).endswith(command)
    assert (repaired.run(allow_disruption="drain", run="r2")["status"], repaired.cordoned_by) == ("repaired", None)


@pytest.mark.parametrize("edited", [False, True])
def test_a_refusal_is_not_taken_for_a_missing_run(world, edited):
    world.run(**MIGRATE)
    write_tree(world.root, {CONFIG_TOML: "version = 2\n"} if edited else {})
    result, said = schedule(world, allow_disruption="drain" if edited else "none")
    assert "n: refused" in said and "No host" not in said and "undone already" not in said
    assert "Next: " in result["failures"]["n"]


def test_a_label_that_no_host_has_fails_with_the_nearest(world):
    world.run(**MIGRATE, run="monday-mirror")
    with pytest.raises(
        NodereadyError, match=r"No host in this play has the run monday-miror; did you mean monday-mirror"
    ):
        schedule(world, "monday-miror")
    assert not schedule(world, "monday-miror", is_whole=False)[0]["stopped"]
    assert "No host" not in schedule(world, "other", {"away": Host(job.UNREACHABLE, "no route")})[1]


def test_a_second_rollback_of_a_run_succeeds(world):
    world.run(**MIGRATE)
    world.run(**UNDO)
    result, said = schedule(world)
    assert "That run is undone already." in said and not result["failures"]


def test_listing_succeeds_and_shows_when_where_and_what(world):
    assert "no run to undo" in schedule(world, "")[1]
    world.run(**MIGRATE)
    result, said = schedule(world, "")
    (run,) = result["runs"]
    assert (result["failures"], run["run"], run["hosts"]) == ({}, "r1", ["n"])
    assert said.startswith(f"r1, {run['time'][:10]} {run['time'][11:19]} UTC\n  on n\n  changed {CONFIG_TOML}, ")


@pytest.mark.parametrize("rollback", [False, True])
@pytest.mark.parametrize("stuck", [False, True])
@pytest.mark.parametrize("status", job.BAD)
def test_every_failure_ends_with_what_to_run(status, stuck, rollback):
    said = failure("n", Host(status, "it broke", stuck=stuck), Invocation(), rollback=rollback)
    assert said.startswith("it broke. Next: ") and "run the same command again" in said
