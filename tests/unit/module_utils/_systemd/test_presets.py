import shutil
import subprocess

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import Unreadable
from ansible_collections.nodeready.k8s.plugins.module_utils._fs.disk import DiskFiles
from ansible_collections.nodeready.k8s.plugins.module_utils._systemd.graph import BootGraph
from ansible_collections.nodeready.k8s.plugins.module_utils._systemd.units import Units

from tests.support.trees import write_tree

LIB, ETC = "/usr/lib/systemd/system", "/etc/systemd/system"
VENDOR, REST = f"{LIB}-preset/90-os.preset", f"{LIB}-preset/99-rest.preset"
WANTED = "[Service]\nExecStart=/bin/true\n[Install]\nWantedBy=multi-user.target\n"
DISK = {
    f"{LIB}/multi-user.target": "[Unit]\n",
    **{f"{LIB}/{name}.service": WANTED for name in ("a", "b", "t@")},
    VENDOR: "# enable b.service\n\n  enable a.service\n",
    REST: "disable *\n",
}
CASES = [
    ({}, "a"),
    ({VENDOR: "enable [ab].serv*\n"}, "a b"),
    ({VENDOR: "disable a.service\nenable *.service\n"}, "b"),
    ({VENDOR: "enable a.service b.service\n"}, ""),
    ({f"{ETC}-preset/20-ignition.preset": "disable a.service\n"}, ""),
    ({f"{ETC}-preset/95-late.preset": "disable a.service\n"}, "a"),
    ({f"{ETC}-preset/90-os.preset": {"link": "/dev/null"}}, ""),
    ({f"{ETC}/a.service": {"link": "/dev/null"}}, ""),
    ({f"{LIB}/a.service": WANTED + "Also=b.service\n", f"{LIB}/b.service": WANTED + "Also=a.service\n"}, "a b"),
    ({f"{ETC}/a.service.d/1.conf": "[Install]\nWantedBy=\nWantedBy=other.target\n"}, ""),
    ({f"{LIB}/c.service": {"link": "b.service"}, VENDOR: "enable c.service\n"}, ""),
    ({VENDOR: "enable t@.service x y\n"}, "t@x t@y"),
    ({VENDOR: "enable t@.service\n", f"{LIB}/t@.service": WANTED + "DefaultInstance=z\n"}, "t@z"),
]


def started(root, run="none"):
    graph = BootGraph(Units(DiskFiles(str(root)), run))
    return " ".join(sorted(name.rpartition(".")[0] for name in graph.edges if name.endswith(".service")))


@pytest.mark.parametrize(("files", "expected"), CASES)
def test_what_the_first_boot_enables(tmp_path, files, expected):
    assert started(write_tree(tmp_path, {**DISK, **files})) == expected


@pytest.mark.skipif(not shutil.which("systemctl"), reason="needs systemctl")
@pytest.mark.parametrize(("files", "expected"), CASES)
def test_systemctl_enables_the_same(tmp_path, files, expected):
    root = write_tree(tmp_path, {**DISK, **files, "/etc/machine-id": ""})
    command = ["systemctl", f"--root={root}", "--preset-mode=enable-only", "preset-all"]
    subprocess.run(command, check=False, capture_output=True, timeout=30)
    assert started(root) == expected


@pytest.mark.parametrize(("text", "expected"), [("uninitialized\n", "a"), ("", ""), ("0" * 31 + "1\n", "")])
def test_only_a_first_boot_applies_presets(tmp_path, text, expected):
    assert started(write_tree(tmp_path, {**DISK, "/etc/machine-id": text})) == expected


@pytest.mark.parametrize("run", ["all", "generated"])
def test_a_booted_node_is_past_its_first_boot(tmp_path, run):
    assert started(write_tree(tmp_path, DISK), run) == ""


def test_a_unit_that_no_rule_names_is_left_alone(tmp_path):
    assert started(write_tree(tmp_path, {**DISK, REST: None})) == "a"


def test_a_masked_link_stays(tmp_path):
    masked = {f"{ETC}/multi-user.target.wants/a.service": {"link": "/dev/null"}}
    assert started(write_tree(tmp_path, {**DISK, **masked})) == ""


def test_too_many_rules(tmp_path):
    with pytest.raises(Unreadable, match="preset rules"):
        started(write_tree(tmp_path, {**DISK, VENDOR: "enable x.service\n" * 5001}))
