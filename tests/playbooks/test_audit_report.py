"""The audit playbook and role, from the command line to the files and the exit status."""

import json
import re
from xml.etree import ElementTree

import pytest

from tests.support import fleet
from tests.support.ansible import run_playbook
from tests.support.fleet import build_case, read_report, statuses, unreachable_host

AUDIT = "nodeready.k8s.audit"
EXPRESSION = "{{ 6 * 7 }}"


def failed_hosts(output):
    return set(re.findall(r"^(\S+) +: ok=.* failed=[1-9]", output, re.MULTILINE))


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """The first host is unreachable, because the first host is the one that runs a `run_once` task."""
    folder = tmp_path_factory.mktemp("mixed")
    dropin = f"/etc/systemd/system/kubelet.service.d/{EXPRESSION}.conf"
    odd = {dropin: "[Service]\nExecStart=\nExecStart=/usr/bin/kubelet --cgroup-driver=cgroupfs\n"}
    hosts = {
        "away": unreachable_host(folder),
        "good": build_case(folder, fleet.HEALTHY),
        "warned": build_case(folder, fleet.WARNINGS),
        "bad": build_case(folder, fleet.MISMATCH, odd),
        "lost": folder / "no-such-root",
    }
    return run_playbook(folder, AUDIT, hosts, check=False), folder / "nodeready-report"


def test_every_host_is_counted_and_only_those_at_fault_fail(mixed):
    output, folder = mixed
    expected = {"away": "unreachable", "good": "healthy", "warned": "warning", "bad": "error", "lost": "failed"}
    assert statuses(read_report(folder)) == expected, output
    assert failed_hosts(output) == {"away", "bad", "lost"}
    totals = ElementTree.parse(folder / "junit.xml").getroot().attrib
    assert totals["errors"] == "2" and int(totals["failures"]) > 0


def test_the_summary_is_printed_once(mixed):
    output = mixed[0]
    assert output.count("5 hosts: 1 with errors, 1 unreachable, 1 not audited, 1 with warnings, 1 healthy") == 1
    assert len(re.findall(r"^\w+: \[good\]", output, re.MULTILINE)) == 1


def test_a_nodes_text_is_not_evaluated(mixed):
    output, folder = mixed
    for text in (output, *(path.read_text() for path in folder.iterdir())):
        assert EXPRESSION in text and "42.conf" not in text


def test_a_report_is_written_when_no_host_answers(tmp_path):
    run_playbook(tmp_path, AUDIT, {name: unreachable_host(tmp_path) for name in ("a", "b")}, check=False)
    report = read_report(tmp_path / "nodeready-report")
    assert statuses(report) == {"a": "unreachable", "b": "unreachable"}
    assert "No route to host" in report["hosts"][0]["reason"]


def test_never_passes_and_the_report_holds_the_root_and_no_other_variable(tmp_path):
    root = build_case(tmp_path, fleet.MISMATCH)
    options = (
        "--check",
        "-e",
        f"nodeready_fail_on=never nodeready_report_dir=out/a nodeready_root={root} token=CANARY",
    )
    output = run_playbook(tmp_path, AUDIT, {"bad": "/no-such-root"}, *options)
    assert "bad: 1 error" in output
    report = read_report(tmp_path / "out/a")
    assert report["hosts"][0]["repair"]["audited_with"]["root"] == str(root)
    assert "CANARY" not in json.dumps(report)


def test_a_bad_threshold_stops_the_run_before_any_audit(tmp_path):
    output = run_playbook(
        tmp_path, AUDIT, {"a": unreachable_host(tmp_path)}, "-e", "nodeready_fail_on=warn", check=False
    )
    assert "error, warning, never" in output and "Audit the node" not in output


def test_in_a_users_play_the_hosts_that_pass_go_on_and_batches_add_up(tmp_path):
    tasks = [{"ansible.builtin.include_role": {"name": AUDIT}}, {"debug": {"msg": "on with {{ inventory_hostname }}"}}]
    play = {
        "hosts": "all",
        "gather_facts": False,
        "serial": 2,
        "vars": {"nodeready_fail_on": "warning"},
        "tasks": tasks,
    }
    (tmp_path / "play.json").write_text(json.dumps([play]))
    good = build_case(tmp_path, fleet.HEALTHY)
    output = run_playbook(
        tmp_path, "play.json", {"a": build_case(tmp_path, fleet.WARNINGS), "b": good, "c": good}, check=False
    )
    assert statuses(read_report(tmp_path / "nodeready-report")) == {"a": "warning", "b": "healthy", "c": "healthy"}
    assert failed_hosts(output) == {"a"}
    assert re.findall(r"on with (\w)", output) == ["b", "c"]
