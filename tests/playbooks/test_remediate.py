"""The remediate and rollback playbooks on file trees. Restarts and drains are the lab's to show."""

import json
import re
import shlex

import pytest

from tests.support.ansible import run_playbook
from tests.support.fleet import unreachable_host
from tests.support.nodes import CONFIG_TOML, containerd_node
from tests.support.trees import LAYERS, read_tree, write_tree

REMEDIATE, ROLLBACK = "nodeready.k8s.remediate", "nodeready.k8s.rollback"
GOOD = LAYERS["containerd"][CONFIG_TOML] + '  # password = "CANARY"\n'
BAD = GOOD.replace("true", "false")
CONTROL_PLANE = {"/etc/kubernetes/manifests/kube-apiserver.yaml": "kind: Pod\n"}


def build(folder, **files_by_host):
    return {name: containerd_node(folder / name, {CONFIG_TOML: BAD, **files}) for name, files in files_by_host.items()}


def repaired(folder, hosts):
    return [name for name in hosts if read_tree(folder / name).get(CONFIG_TOML) == GOOD.encode()]


def switches(run):
    """The hosts of each pass through the task that writes."""
    passes = re.findall(r"TASK \[[^\n]*Change the files.*?(?=TASK)", run, re.DOTALL)
    return [sorted(re.findall(r"^changed: \[(\w+)\]", each, re.MULTILINE)) for each in passes]


def test_review_apply_and_undo(tmp_path):
    hosts = build(tmp_path, plane=CONTROL_PLANE, a={}, fine={CONFIG_TOML: GOOD}, b={}, c={})
    review = run_playbook(tmp_path, REMEDIATE, hosts, "--check", "--diff", "-vvv")
    plan = (tmp_path / "nodeready-plan.json").read_text()
    assert "plane, a, b, c: cgroup.driver_mismatch (files only)" in review
    assert "+  SystemdCgroup = true" in review
    assert "CANARY" not in review + plan
    assert repaired(tmp_path, hosts) == ["fine"]

    applying = "nodeready_plan=nodeready-plan.json nodeready_batch_size=2 nodeready_kube_context=prod"
    run = run_playbook(tmp_path, REMEDIATE, hosts, "-e", applying, "--limit", "all,!none")
    assert switches(run) == [["a"], ["b", "c"], ["plane"]]
    assert "Batch 2 of 3 (b, c): 2 repaired. 3 of 4 hosts" in run
    assert repaired(tmp_path, hosts) == list(hosts)

    options = shlex.split(re.search(rf"To undo it: ansible-playbook {ROLLBACK} (.*)", run)[1])
    assert options[:4] == ["-i", str(tmp_path / "hosts.json"), "-e", '{"nodeready_kube_context": "prod"}']
    assert options[-2:] == ["--limit", "all,!none"]
    assert f"nodeready_run={json.loads(plan)['run']}" in options
    label = json.loads(plan)["run"]
    assert re.search(
        rf"{label}, .* UTC\n  on a\n  changed {CONFIG_TOML}", run_playbook(tmp_path, ROLLBACK, hosts, "-l", "a")
    )
    mistyped = run_playbook(tmp_path, ROLLBACK, hosts, "-e", f"nodeready_run={label}x", "-l", "a", check=False)
    assert re.search(rf"No host in this play has the run {label}x; did you mean {label}", mistyped)
    undone = run_playbook(tmp_path, ROLLBACK, hosts, *options, "--limit", "a,fine")
    assert "a: brings back the error cgroup.driver_mismatch" in undone
    assert repaired(tmp_path, hosts) == ["plane", "fine", "b", "c"]

    write_tree(tmp_path / "a", {CONFIG_TOML: BAD + "# mine\n"})
    again = run_playbook(
        tmp_path, REMEDIATE, hosts, "-e", "nodeready_plan=nodeready-plan.json", "--limit", "a,b", check=False
    )
    assert f"a: refused: {CONFIG_TOML} has changed since the plan was made" in again


def test_a_failure_lets_its_batch_finish_and_stops_the_later_ones(tmp_path):
    # A folder in the place of the staged file makes the write fail, whoever runs the test.
    hosts = build(tmp_path, a={"/etc/containerd/.config.toml.nodeready~/x": ""}, b={}, c={})
    run = run_playbook(tmp_path, REMEDIATE, hosts, "-e", "nodeready_canary=0 nodeready_batch_size=2", check=False)
    assert repaired(tmp_path, hosts) == ["b"]
    assert "1 failed, 1 repaired, 1 not started" in run
    assert "Next: Fix that, then run the same command again." in " ".join(run.split())
    assert re.findall(r"^fatal: \[(\w+)\]", run, re.MULTILINE) == ["a"]


@pytest.mark.parametrize(("skip", "expected"), [("false", []), ("true", ["a"])])
def test_an_unreachable_host_stops_the_run_unless_skipped_and_fails_either_way(tmp_path, skip, expected):
    hosts = {"away": unreachable_host(tmp_path), **build(tmp_path, a={})}
    run = run_playbook(tmp_path, REMEDIATE, hosts, "-e", f"nodeready_skip_unavailable={skip}", check=False)
    assert re.search("away: unreachable: .*No route to host", run)
    assert repaired(tmp_path, hosts) == expected
