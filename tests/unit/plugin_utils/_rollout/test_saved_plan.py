import json

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import NodereadyError
from ansible_collections.nodeready.k8s.plugins.plugin_utils._rollout import saved_plan
from ansible_collections.nodeready.k8s.plugins.plugin_utils._rollout.job import Job

from tests.support.nodes import CONFIG_TOML, FLAGS_ENV
from tests.support.rollout import CGROUPFS, MIGRATE, Killed, World
from tests.support.trees import read_tree, write_tree


@pytest.fixture
def world(tmp_path):
    return World(tmp_path / "node", {CONFIG_TOML: CGROUPFS[CONFIG_TOML] + "# password CANARY\n"})


@pytest.fixture
def plan(tmp_path, world):
    before = read_tree(world.root)
    job = Job.from_wire(world.step("survey", check=True, **MIGRATE)["job"])
    assert read_tree(world.root) == before
    assert not (world.root / "var/lib/nodeready").exists()
    return saved_plan.save(str(tmp_path / "plan.json"), "r1", {"n": job})


def test_it_holds_hashes_and_no_text(plan, tmp_path):
    text = (tmp_path / "plan.json").read_text()
    assert "sha256:" in text
    assert "CANARY" not in text and "SystemdCgroup" not in text


@pytest.mark.parametrize(
    "given",
    [
        {"skip": ["cgroup"]},
        {"only": ["dns"]},
        {"waivers": [{"id": "cgroup.driver_mismatch", "reason": "planned", "expires": "2999-01-01"}]},
        {"allow_disruption": "none"},
        {"versions": {"kubelet": "1.35"}},
        {"use_cluster": False},
        {"run": "another"},
    ],
    ids=lambda given: next(iter(given)),
)
def test_a_variable_that_asks_for_something_else_is_refused(world, plan, given):
    typed = [f"nodeready_{name}" for name in given]
    with pytest.raises(NodereadyError, match=f"{typed[0]} is not what the saved plan was made with"):
        world.run(plan=plan, typed=typed, **given)
    assert world.events == []


def test_it_decides_what_is_allowed_and_may_be_applied_twice(world, plan):
    assert world.run(plan=plan, allow_disruption="none")["status"] == "repaired"
    assert world.run(plan=plan)["status"] == "unchanged"
    assert world.run(plan=plan, name="stranger")["status"] == "not_in_plan"


@pytest.mark.parametrize("path", [CONFIG_TOML, FLAGS_ENV], ids=["edited by it", "only read"])
def test_a_host_whose_files_changed_is_refused(world, plan, path):
    write_tree(world.root, {path: read_tree(world.root)[path] + b"\n"})
    host = world.run(plan=plan)
    assert (host["status"], host["problem"]) == ("refused", f"{path} has changed since the plan was made")
    assert world.events == []


def test_a_new_file_that_changes_the_edit_is_refused(world, plan):
    write_tree(world.root, {"/etc/default/kubelet": None, FLAGS_ENV: None})
    dropin = "[Service]\nEnvironment=KUBELET_EXTRA_ARGS=--cgroup-driver=cgroupfs\n"
    write_tree(world.root, {"/etc/systemd/system/kubelet.service.d/20-new.conf": dropin})
    assert (world.run(plan=plan)["status"], world.events) == ("refused", [])


@pytest.mark.parametrize("moment", ["remove pods", "restart containerd", "_switch confirm"])
def test_it_can_be_resumed(world, plan, moment):
    def kill():
        raise Killed

    world.on[moment] = kill
    with pytest.raises(Killed):
        world.run(plan=plan)
    world.on.clear()
    assert world.run(plan=plan)["status"] == "repaired"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "cannot be read"),
        ("{\n,", ":2: the plan is not JSON"),
        ("[]", "not a plan"),
        (json.dumps({"kind": saved_plan.KIND, "format_version": 2}), "format version 2; upgrade"),
        (json.dumps({"kind": saved_plan.KIND, "format_version": 1, "hosts": {"n": {"cycle": {}}}}), "not a plan"),
    ],
)
def test_a_bad_plan_is_named(tmp_path, text, message):
    write_tree(tmp_path, {"plan": text})
    with pytest.raises(NodereadyError, match=message):
        saved_plan.load(str(tmp_path / "plan"), "n")


def test_saving_overwrites_only_a_plan(tmp_path, plan):
    saved_plan.save(plan, "r2", {})
    write_tree(tmp_path, {"notes": "mine"})
    with pytest.raises(NodereadyError, match="not overwritten"):
        saved_plan.save(str(tmp_path / "notes"), "r2", {})


def test_a_host_that_lost_a_file_is_refused(world, plan):
    write_tree(world.root, {FLAGS_ENV: None})
    assert world.run(plan=plan)["problem"] == f"{FLAGS_ENV} has changed since the plan was made"


def test_a_plan_that_only_restarts_rests_on_its_files_too(tmp_path):
    world = World(tmp_path / "node", driver="systemd")
    world.running = dict.fromkeys(world.running, "cgroupfs")
    job = Job.from_wire(world.step("survey", check=True, allow_disruption="drain")["job"])
    plan, before = saved_plan.save(str(tmp_path / "plan.json"), "r1", {"n": job}), read_tree(world.root)
    write_tree(world.root, {CONFIG_TOML: before[CONFIG_TOML] + b"# not reviewed\n"})
    assert (world.run(plan=plan)["status"], world.events) == ("refused", [])
    write_tree(world.root, before)
    assert [world.run(plan=plan)["status"] for _ in range(2)] == ["repaired", "unchanged"]


@pytest.mark.parametrize("edit", [{"allow_disruption": "all"}, {"only": 7}, {"use_cluster": "false"}])
def test_a_plan_that_was_edited_into_nonsense_is_named(world, plan, tmp_path, edit):
    stored = json.loads((tmp_path / "plan.json").read_text())
    stored["hosts"]["n"]["choices"] |= edit
    (tmp_path / "plan.json").write_text(json.dumps(stored))
    with pytest.raises(NodereadyError, match="not a plan"):
        world.run(plan=plan)
