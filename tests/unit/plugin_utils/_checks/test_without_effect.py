"""A setting that someone wrote and that does nothing is a warning."""

import pytest

from tests.support.modules import repair
from tests.support.nodes import CONFIG_TOML, UNITS, containerd_node
from tests.support.verdicts import expect, verdict

LEGACY, LINK = "/etc/sysctl.conf", {"/etc/sysctl.d/99-sysctl.conf": {"link": "../sysctl.conf"}}
ONLY_THERE = {"/etc/sysctl.d/60-kubernetes.conf": None, LEGACY: "net.ipv4.ip_forward=1\n"}


@pytest.mark.parametrize(
    ("files", "joined", "finding"),
    [
        (ONLY_THERE | LINK, False, None),
        (ONLY_THERE, False, "error host.forwarding_off"),
        (ONLY_THERE, True, "warning host.forwarding_off"),
        ({LEGACY: "net.ipv4.ip_forward=1\n"}, True, None),
        ({LEGACY: "vm.max_map_count=262144\n"}, True, "warning host.unread_sysctl_conf"),
        ({LEGACY: "vm.max_map_count=262144\n"} | LINK, True, None),
    ],
)
def test_sysctl_conf(tmp_path, files, joined, finding):
    expect(containerd_node(tmp_path, files, joined=joined), finding, f"{LEGACY}:1" if finding else "")


def test_forwarding_is_repaired_in_a_file_that_is_read(tmp_path):
    repair(containerd_node(tmp_path, ONLY_THERE, joined=False))
    expect(tmp_path, None)


def test_containerd_2_overrides_the_kubelet_s_driver(tmp_path):
    containerd_node(tmp_path, {CONFIG_TOML: None}, containerd="2.1.4", kubelet="1.34.1")
    expect(tmp_path, "warning cgroup.cgroupfs_under_systemd", "config.yaml:3 has no effect")


def unit(name, text):
    return {f"{UNITS}/{name}": text, f"{UNITS}/multi-user.target.wants/{name}": {"link": f"../{name}"}}


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (unit("a.service", "[Service]\nExecStart=/bin/sh -c 'true'\nEnvironmentFile=/etc/a\n"), None),
        ({f"{UNITS}/idle.service": "[Service]\n"}, None),
        (unit("a.service", "[Service]\nExecStart=/bin/sh -c 'true\n"), "never closed"),
        (unit("a.service", "[Service]\nExecStart=bin/a\n"), "a.service:2"),
        (unit("a.service", "[Service]\nExecStart=/a\nExecStart=/b\n"), "second ExecStart="),
        (unit("a.service", "[Service]\nType=oneshot\nExecStart=/a\nRestart=always\n"), "Restart=always"),
        (unit("a.timer", "[Timer]\nOnBootSec=9\n") | {f"{UNITS}/a.service": "[Service]\n"}, "no ExecStart="),
        (unit("a.timer", "[Timer]\n"), "no OnCalendar="),
    ],
)
def test_another_unit_of_the_boot(tmp_path, files, words):
    expect(containerd_node(tmp_path, files), words and "warning unit.cannot_load", words or "")


def test_one_that_the_kubelet_requires_is_an_error(tmp_path):
    files = {f"{UNITS}/kubelet.service.d/a.conf": "[Unit]\nRequires=a.service\n", f"{UNITS}/a.service": "[Service]\n"}
    assert verdict(containerd_node(tmp_path, files))[0] == ["error unit.cannot_load"]
