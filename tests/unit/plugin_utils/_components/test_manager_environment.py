"""Flags that reach a daemon through the variables that systemd gives every service."""

import pytest

from tests.support.modules import LocalTransport, audit, drivers, ids, repair, run_module
from tests.support.nodes import booted, containerd_node
from tests.support.trees import read_tree

CONF, DEFAULTS = "/etc/systemd/system.conf.d/site.conf", "/etc/default/kubelet"
WRONG = '[Manager]\nDefaultEnvironment=A=1 "KUBELET_EXTRA_ARGS=--v=2 --cgroup-driver=cgroupfs"\n'


def test_a_flag_in_default_environment_is_found_and_repaired_where_it_stands(tmp_path):
    transport = LocalTransport()
    (finding,) = audit(containerd_node(tmp_path, {CONF: WRONG, DEFAULTS: None}), transport=transport)["findings"]
    assert (finding["id"], finding["path"], finding["line"]) == ("cgroup.driver_mismatch", CONF, 2)
    assert transport.calls == ["_collect"]
    assert repair(tmp_path)["files"] == [CONF]
    assert read_tree(tmp_path)[CONF].decode() == WRONG.replace("cgroupfs", "systemd")


@pytest.mark.parametrize(
    "files",
    [
        {DEFAULTS: "KUBELET_EXTRA_ARGS=\n"},
        {CONF: WRONG + "DefaultEnvironment=\n"},
        {CONF: WRONG.replace("Manager", "Service")},
        {"/etc/systemd/system/kubelet.service.d/20-a.conf": "[Service]\nUnsetEnvironment=KUBELET_EXTRA_ARGS\n"},
    ],
    ids=["the unit's own wins", "reset", "wrong section", "unset"],
)
def test_one_that_never_reaches_the_kubelet_raises_no_alarm(tmp_path, files):
    assert ids(audit(containerd_node(tmp_path, {CONF: WRONG, DEFAULTS: None, **files}))) == []


def test_set_environment_counts_until_the_next_reboot(tmp_path):
    shown = ["LANG=C.UTF-8", "KUBELET_EXTRA_ARGS=$'--v=2 --cgroup-driver=cgroupfs'"]
    transport = LocalTransport(booted(pods=False, environment=shown))
    result = audit(containerd_node(tmp_path, {DEFAULTS: None}), transport=transport)
    driver = result["node"]["kubelet"]["cgroup_driver"]
    assert (driver["value"], driver["after_reboot"]) == ("cgroupfs", "systemd")
    assert "systemctl set-environment" in str(driver["origin"])
    assert not repair(tmp_path, transport=transport)["changed"]


def test_the_kernel_command_line_gives_variables_too(tmp_path):
    facts = booted(command_line=["systemd.setenv=KUBELET_EXTRA_ARGS=--cgroup-driver=cgroupfs"])
    result = audit(containerd_node(tmp_path, {DEFAULTS: None}), transport=LocalTransport(facts))
    assert drivers(result)["kubelet"] == "cgroupfs"


def test_a_baseline_holds_only_a_units_own_variables(tmp_path):
    path = str(tmp_path / "baseline.json")
    run_module("node_baseline", containerd_node(tmp_path / "a"), path=path)
    other = containerd_node(tmp_path / "b", {CONF: "[Manager]\nDefaultEnvironment=SITE=1\n"})
    assert run_module("node_baseline", other, path=path, state="compared")["findings"] == []
