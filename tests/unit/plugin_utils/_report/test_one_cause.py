"""Each cause's command makes exactly the change that the report shows for it."""

import json
import shlex
import shutil
from pathlib import Path

import pytest
from ansible.inventory.manager import InventoryManager
from ansible.parsing.dataloader import DataLoader
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import NodereadyError
from ansible_collections.nodeready.k8s.plugins.plugin_utils._report.command import host_pattern
from ansible_collections.nodeready.k8s.plugins.plugin_utils._report.files import write_report
from ansible_collections.nodeready.k8s.plugins.plugin_utils._report.host import host_from_result
from ansible_collections.nodeready.k8s.plugins.plugin_utils._report.one_cause import as_audited, hosts_of
from ansible_collections.nodeready.k8s.plugins.plugin_utils._report.report import Report

from tests.support import fleet
from tests.support.modules import audit, repair
from tests.support.trees import read_tree

CASES = (fleet.MISMATCH, fleet.MOVED_CONFIG, fleet.WARNINGS, fleet.CYCLE, fleet.HEALTHY)
DEFAULTS = {"root": "/", "versions": {}, "runtime": "auto", "purpose": "node", "nameservers": [], "follow_dhcp": False}
DEFAULTS |= {"waivers": [], "only": []}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fleet")
    roots = {case: fleet.build_case(folder, case) for case in CASES} | {"faults": fleet.many_faults(folder / "faults")}
    return {name: audit(root) for name, root in roots.items()}


def saved(results, folder):
    """The report's path, and its groups that have a command."""
    path = write_report(Report(tuple(host_from_result(*each) for each in results.items())), str(folder), ["json"])[
        "json"
    ]
    return path, [
        group for cause in fleet.read_report(folder)["causes"] for group in cause["groups"] if group["command"]
    ]


def test_every_command_makes_its_own_change_on_every_host(results, tmp_path):
    path, groups = saved(results, tmp_path)
    assert len(groups) > 7
    for group in groups:
        assert f"nodeready_cause={group['key']}" in shlex.split(group["command"])
        hosts = hosts_of(path, group["key"])
        assert list(hosts) == group["hosts"]
        for name, shown in hosts.items():
            arguments = as_audited(DEFAULTS, shown, ())
            root = shutil.copytree(arguments.pop("root"), tmp_path / group["key"] / name, symlinks=True)
            before, reported = read_tree(root), arguments.pop("reported")
            made = repair(root, **arguments, allow_disruption="drain")
            assert "".join(each["prepared"] for each in made["diff"]) == reported
            written = {path for path, data in read_tree(root).items() if before.get(path) != data}
            assert all(f"+++ {path}\n" in reported for path in written)


def test_one_id_in_two_files_is_two_changes(results):
    changes = [each for each in results["faults"]["repair"]["causes"] if each["id"] == "kubelet.removed_flag"]
    assert len(changes) == 2 and all(each["files"] == [each["path"]] for each in changes)


def test_the_command_allows_only_what_its_change_needs(results, tmp_path):
    commands = {group["finding"]["id"]: group["command"] for group in saved(results, tmp_path)[1]}
    assert commands["cgroup.driver_mismatch"].endswith("-e nodeready_allow_disruption=drain")
    assert "allow_disruption" not in commands["boot.started_before_ready"]


def test_its_length_does_not_grow_with_the_hosts(results, tmp_path):
    one, many = (
        saved({f"{'long-' * 12}{at}": results[fleet.MISMATCH] for at in range(count)}, tmp_path)[1][0]["command"]
        for count in (1, 300)
    )
    assert len(one) == len(many)


def test_a_command_is_refused_once_another_audit_has_given_its_cause_other_hosts(results, tmp_path):
    key = saved({"a": results[fleet.MISMATCH]}, tmp_path)[1][0]["key"]
    path, _ = saved({"a": results[fleet.MISMATCH], "b": results[fleet.MISMATCH]}, tmp_path)
    with pytest.raises(NodereadyError, match="A later audit may have replaced the report"):
        hosts_of(path, key)


@pytest.mark.parametrize(
    ("given", "typed"), [({"root": "/other"}, ["nodeready_root"]), ({"only": ["dns"]}, [])], ids=["root", "only"]
)
def test_a_variable_that_asks_for_something_else_is_refused(results, tmp_path, given, typed):
    path, groups = saved(results, tmp_path)
    shown = next(iter(hosts_of(path, groups[0]["key"]).values()))
    with pytest.raises(NodereadyError, match="cannot be used with nodeready_from_report"):
        as_audited(DEFAULTS | given, shown, typed)


@pytest.mark.parametrize("damage", [{"only": []}, {"only": [""]}, {"only": "dns"}, {"diff": None}, {"notes": 1}])
def test_an_edited_report_cannot_widen_the_repair(results, tmp_path, damage):
    path, groups = saved({"a": results[fleet.MISMATCH]}, tmp_path)
    report = fleet.read_report(tmp_path)
    report["hosts"][0]["repair"]["causes"][0] |= damage
    Path(path).write_text(json.dumps(report))
    with pytest.raises(NodereadyError, match=r"report\.json: a: "):
        hosts_of(path, groups[0]["key"])


@pytest.mark.parametrize("name", ["a", "a,b", "a:b", "a*", "!a", "&a", "~a", "a[0]", "é 1", "@a", "fe80::1"])
def test_a_pattern_means_that_host_alone(name):
    inventory = InventoryManager(DataLoader(), parse=False)
    for each in {name, "a", "b", "ab", f"{name}x"}:
        inventory.add_host(each, group="all")
    inventory.subset(host_pattern(name))
    assert [host.name for host in inventory.get_hosts([host_pattern(name)])] == [name]
