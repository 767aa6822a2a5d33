"""Input that would make a playbook act on the wrong thing, or on nothing."""

import re

import pytest

from tests.support.ansible import CHECKOUT, run_playbook
from tests.support.nodes import containerd_node

# No task can reach a machine through this, so a guard that is missing does no harm.
NOWHERE = {"ansible_connection": "ssh", "ansible_ssh_executable": "/bin/false"}


def refused(folder, playbook, *options, hosts=None, **variables):
    hosts = {"worker-1": NOWHERE, "worker-2": NOWHERE} if hosts is None else hosts
    output = run_playbook(folder, f"nodeready.k8s.{playbook}", hosts, *options, variables=variables, check=False)
    assert "UNREACHABLE" not in output
    return " ".join(output.split())


def test_every_playbook_that_takes_hosts_checks_them():
    for playbook in CHECKOUT.glob("playbooks/*.yml"):
        for line in re.findall(r"^  hosts: .*nodeready_hosts.*", playbook.read_text(), re.MULTILINE):
            assert "nodeready.k8s._hosts" in line, playbook


@pytest.mark.parametrize(
    ("playbook", "pattern", "options", "said"),
    [
        ("audit", "wroker-1", (), "did you mean worker-1?"),
        ("remediate", "all:!workr-2", (), "did you mean worker-2?"),
        ("rollback", "gpu-*", (), "No host matches gpu-*"),
        ("image", "", (), "nodeready_hosts is empty"),
        ("bootstrap", "worker-1", ("--limit", "worker-2"), "within --limit worker-2"),
        ("merge_reports", "all", ("--limit", "worker-2"), "No host matches localhost"),
    ],
)
def test_hosts_that_match_nothing_fail_the_run(tmp_path, playbook, pattern, options, said):
    assert said in refused(tmp_path, playbook, *options, nodeready_hosts=pattern)


def test_so_does_a_missing_inventory_except_in_a_syntax_check(tmp_path):
    assert "The inventory has no hosts" in refused(tmp_path, "audit", hosts={})
    run_playbook(tmp_path, "nodeready.k8s.audit", {}, "--syntax-check")


def test_a_list_of_patterns_still_works(tmp_path):
    hosts = {"a": containerd_node(tmp_path / "a"), "b": NOWHERE}
    run_playbook(tmp_path, "nodeready.k8s.audit", hosts, variables={"nodeready_hosts": ["all", "!b", "!gpu-*"]})


@pytest.mark.parametrize(("playbook", "root"), [("audit", ""), ("image", None), ("remediate", "")])
def test_an_empty_root_is_refused(tmp_path, playbook, root):
    assert "nodeready_root" in refused(tmp_path, playbook, nodeready_root=root, nodeready_fail_on="never")


def test_every_module_refuses_it_too(tmp_path):
    needs = {"node_baseline": {"path": "x"}, "ignition_check": {"content": "{}"}, "node_audit": {}}
    tasks = [
        {f"nodeready.k8s.{name}": {"root": root, **rest}, "register": "r", "failed_when": "'root' not in r.msg"}
        for name, rest in needs.items()
        for root in ("", None)
    ]
    run_playbook(tmp_path, tasks, {"a": NOWHERE})


def test_a_near_miss_of_any_host_stops_the_run(tmp_path):
    hosts = {"a": NOWHERE, "b": NOWHERE | {"nodeready_skips": "boot"}}
    assert "did you mean nodeready_skip?" in refused(tmp_path, "remediate", hosts=hosts)


@pytest.mark.parametrize(
    ("playbook", "variables", "said"),
    [
        ("audit", {"nodeready_rot": "/mnt"}, "did you mean nodeready_root?"),
        ("remediate", {"nodeready_plan": ""}, "nodeready_plan is empty"),
        ("rollback", {"nodeready_run": "a", "nodeready_only": "dns"}, "nodeready_only would be ignored"),
        ("bootstrap", {"nodeready_root": "/mnt"}, "nodeready_root would be ignored"),
    ],
)
def test_a_variable_that_would_be_ignored_is_refused(tmp_path, playbook, variables, said):
    assert said in refused(tmp_path, playbook, **variables)


def test_a_rollback_that_names_nothing_undoes_nothing(tmp_path):
    root = containerd_node(tmp_path / "node")

    def task(module, changes, **arguments):
        expected = {"register": "r", "failed_when": f"r is failed or r.changed != {changes}"}
        return {f"nodeready.k8s.{module}": {"root": str(root), **arguments}, **expected}

    tasks = [
        task("kubelet_config", True, settings={"maxPods": 77}),
        task("kubelet_config", False, settings={"maxPods": 77}),
        task("node_rollback", False, backup="{{ r.backup }}"),
        *(task("node_rollback", False, **named) for named in ({"backup": ""}, {"run": ""}, {"run": None})),
        task("node_rollback", True),
    ]
    run_playbook(tmp_path, tasks, {"a": root})
