"""Our model of containerd against the running daemon, before and after a repair."""

import json
import os
import random
from contextlib import suppress
from pathlib import Path

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import Refusal, Unreadable
from ansible_collections.nodeready.k8s.plugins.module_utils._core.version import parse_version
from ansible_collections.nodeready.k8s.plugins.module_utils._fs.disk import DiskFiles
from ansible_collections.nodeready.k8s.plugins.module_utils._fs.snapshot import Snapshot
from ansible_collections.nodeready.k8s.plugins.plugin_utils._components.base.leaves import value_of
from ansible_collections.nodeready.k8s.plugins.plugin_utils._components.containerd import edits
from ansible_collections.nodeready.k8s.plugins.plugin_utils._components.containerd.config import Loader
from ansible_collections.nodeready.k8s.plugins.plugin_utils._components.containerd.releases import Release

from lab import NodeSpec
from tests.support.containerd_oddities import ODDITIES, RELEASES
from tests.support.containerd_trees import MAIN, PAUSE, faults_of, random_tree, state_of
from tests.support.modules import audit, ids, run_module
from tests.support.runtime_nodes import containerd_node
from tests.support.trees import write_tree

FULL = bool(os.environ.get("NODEREADY_LAB_FULL"))
PROGRAMS = [*(["containerd-1.4"] if FULL else []), "containerd-1.6", "containerd-1.7", "containerd-2.1"]
PLUGINS = Path(__file__).parents[2] / "plugins"
# What the judge calls a setting: its name here, its default, and values to give it.
SETTINGS = {
    "sandbox_image": (("cri", "sandbox_image"), None, PAUSE),
    "max_container_log_line_size": (("cri", "max_container_log_line_size"), 16384, [4096]),
    "conf_dir": (("cri", "cni", "conf_dir"), "/etc/cni/net.d", ["/etc/cni/set"]),
}


@pytest.fixture(scope="module")
def node(lab):
    files = {
        f"/opt/judge/{path.relative_to(PLUGINS)}": path.read_text() for path in PLUGINS.glob("module_utils/**/*.py")
    }
    files["/opt/judge/judge.py"] = Path(__file__).with_name("containerd_judge.py").read_text()
    node = lab.start(
        NodeSpec("judge", containerd="1.7", programs=PROGRAMS, images=["pause"], files=files, lifetime=14400)
    )
    node.run("systemctl stop containerd")
    return node


def ask(node, program, trees):
    script = f"python3 /opt/judge/judge.py {program}"
    return json.loads(node.run(script, stdin=json.dumps(trees), timeout=300 + 30 * len(trees or ())).stdout)


def predict(config):
    faults = faults_of(config)
    if state_of(faults) != "up":
        return {"state": state_of(faults)}
    failing = {fault.subject for fault in faults}
    handlers = {name: handler for name, handler in config.handlers.items() if "kata" not in handler.type}
    return {
        "state": "up",
        "default": config.default_name,
        "types": {name: handler.type for name, handler in config.handlers.items()},
        "drivers": {name: None if name in failing else config.driver_of(each).value for name, each in handlers.items()},
        "reported": config.reported_driver and config.reported_driver.value,
        **{key: value_of(config.leaves, *name, default=default) for key, (name, default, _) in SETTINGS.items()},
    }


def repair(snapshot, loader, seed):
    """Mends what can be mended, then sets the driver and one more setting. Returns what was asked for."""
    for _ in range(12):
        fix = next((fault.fix for fault in faults_of(loader.load(snapshot)) if fault.fix), None)
        with suppress(Refusal):
            fix and fix(snapshot, loader)
    if predict(loader.load(snapshot))["state"] != "up":
        return None
    rng = random.Random(seed)
    driver, key = rng.choice(["systemd", "systemd", "cgroupfs"]), rng.choice(list(SETTINGS))
    name, _, values = SETTINGS[key]
    value = rng.choice(values)
    if loader.load(snapshot).runc_handlers:
        edits.set_driver(snapshot, loader, driver)
    edits.set_setting(snapshot, loader, name, value)
    return {"driver": driver, key: value}


def differ(predicted, observed):
    # 2.x names its sandbox image only to a pod that reaches runc.
    unseen = {"sandbox_image"} if not observed.get("sandbox_image") else set()
    return {
        key: (value, observed.get(key))
        for key, value in predicted.items()
        if key not in unseen and value != observed.get(key)
    }


@pytest.mark.parametrize("program", PROGRAMS)
def test_containerd_does_what_the_model_says(node, program, seeds, tmp_path):
    loader = Loader(Release(parse_version(ask(node, program, None)["version"])))
    cases = []
    for seed in seeds:
        tree = random_tree(seed, loader.release.newest_config)
        (tmp_path / str(seed)).mkdir()
        snapshot = Snapshot(DiskFiles(str(write_tree(tmp_path / str(seed), tree))))
        try:
            if loader.load(snapshot).merged.doubts:
                continue
        except Unreadable:
            continue
        cases.append((seed, tree, predict(loader.load(snapshot)), None))
        if asked := repair(snapshot, loader, seed):
            repaired = {path: snapshot.read_text(path) for path in snapshot.walk("/etc/containerd")}
            cases.append((seed, repaired, predict(loader.load(snapshot)), asked))

    answers = ask(node, program, [tree for _, tree, _, _ in cases])

    wrong = []
    for at, ((seed, tree, predicted, asked), observed) in enumerate(zip(cases, answers, strict=True)):
        found = differ(predicted, observed)
        if asked and not found:
            # Judged by the daemon alone: what was asked for holds, and the other settings are as they were.
            drivers = {name: driver and asked["driver"] for name, driver in observed["drivers"].items()}
            before = {key: answers[at - 1][key] for key in (*SETTINGS, "default") if answers[at - 1].get(key)}
            found = differ(
                {**before, "drivers": drivers, **{key: asked[key] for key in SETTINGS if key in asked}}, observed
            )
        if found:
            texts = "".join(f"--- {path}\n{text}" for path, text in tree.items())
            wrong.append(f"seed {seed}, repaired: {asked}; (expected, observed): {found}\n{texts}{observed['log']}")
    assert not wrong, f"{len(wrong)} of {len(cases)} disagree:\n" + "\n\n".join(wrong)
    assert any(asked for *_, asked in cases)


@pytest.mark.parametrize("writer", PROGRAMS)
def test_a_default_configuration_raises_no_alarm_on_its_own_release_or_a_later_one(node, writer, tmp_path):
    text = node.output(f"/opt/lab/{writer}/bin/containerd config default") + "\n"
    for program in PROGRAMS[PROGRAMS.index(writer) :]:
        root = containerd_node(tmp_path / program, RELEASES[program.removeprefix("containerd-")], {MAIN: text})
        run_module("cgroup_driver", root)
        assert [each for each in ids(audit(root), "info") if each.startswith(("containerd", "cgroup"))] == []


@pytest.mark.skipif(not FULL, reason="runs under make differential")
@pytest.mark.parametrize("program", PROGRAMS)
def test_the_outcomes_that_the_unit_tests_rely_on_are_the_daemons(node, program):
    ask(node, program, None)
    answers = ask(node, program, [{MAIN: oddity.text} for oddity in ODDITIES.values()])
    observed = {
        name: each["state"] if all(each.get("drivers", {}).values()) else "no pods"
        for name, each in zip(ODDITIES, answers, strict=True)
    }
    assert observed == {name: oddity.outcome(program.removeprefix("containerd-")) for name, oddity in ODDITIES.items()}
