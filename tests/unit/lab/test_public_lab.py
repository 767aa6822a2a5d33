"""What the lab refuses and says before it starts a node."""

import threading

import pytest

from lab import LabError, NodeSpec, cache, host, programs, progress, shell
from lab.cluster import check_plan
from lab.disk import Disk

CONTROL = {"cluster": "control_plane", "containerd": "2.1", "kubernetes": "1.34"}


@pytest.mark.parametrize(
    "name, values, message",
    [
        ("node", {"kubernets": "1.34"}, "did you mean kubernetes?"),
        ("node", {"kubernetes": 1.3}, "kubernetes must be text in quotes, not 1.3"),
        ("node", {"images": "pause"}, "images must be a list"),
        ("node", {"cluster": "master"}, "control_plane or worker"),
        ("node", {"cluster": "control_plane"}, "needs both"),
        ("node", None, "must be a mapping"),
        ("../node", {}, "host name"),
        ("node", {"kubernetes": "1.27"}, "the lab has no kubernetes '1.27'"),
        ("node", {"cluster": "worker"}, "here are 0"),
        ("node", CONTROL | {"kubernetes": "1.25"}, "1.29 or later"),
    ],
)
def test_a_wrong_lab_node_is_refused_with_the_cause(name, values, message):
    with pytest.raises(LabError) as refusal:
        spec = NodeSpec.parse(name, values)
        programs.check(spec)
        check_plan([spec])
    assert message in str(refusal.value)


def test_a_member_of_the_cluster_gets_what_pods_need():
    spec = NodeSpec.parse("control", CONTROL)
    check_plan([spec])
    assert (set(spec.images), spec.pod_network) == ({"pause", "workload", "control-plane"}, True)


@pytest.mark.parametrize("manager, package", [("apt-get", "iproute2"), ("dnf", "iproute ")])
def test_everything_missing_is_named_at_once_with_its_command(tmp_path, monkeypatch, manager, package):
    (tmp_path / manager).touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(LabError) as refusal:
        host.require(to_build=True)
    assert f"sudo {manager} install podman runc {package}" in str(refusal.value)
    assert "mmdebstrap" in str(refusal.value) and "micro.mamba.pm" in str(refusal.value)


def test_a_long_build_reports_progress_and_a_cached_one_needs_no_tools(tmp_path, monkeypatch):
    said, heard = [], threading.Event()
    monkeypatch.setenv("NODEREADY_LAB_CACHE", str(tmp_path))
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setattr(progress, "say", lambda line: (said.append(line), heard.set()))
    with monkeypatch.context() as patch:
        patch.setattr(host, "require", lambda to_build: None)
        built = cache.entry("thing", 1, lambda folder: heard.wait(60))
    assert said[0].startswith("lab: building thing")
    monkeypatch.setenv("PATH", "")
    assert cache.entry("thing", 1, None) == built


@pytest.mark.parametrize(
    "act",
    [
        lambda d: d.write("/var/run/x", ""),
        lambda d: d.remove("/var/run/x"),
        lambda d: d.folder("/var/run"),
        lambda d: d.link("/../x", "y"),
    ],
)
def test_no_link_in_an_image_leads_a_write_to_the_host(tmp_path, act):
    outside, root = tmp_path / "outside", tmp_path / "root"
    (root / "var").mkdir(parents=True)
    outside.mkdir()
    (outside / "x").write_text("kept")
    (root / "var/run").symlink_to(outside)
    with pytest.raises(LabError, match="leaves the node"):
        act(Disk(root))
    assert (outside / "x").read_text() == "kept"


def test_patience_lengthens_deadlines(monkeypatch):
    monkeypatch.setenv("NODEREADY_LAB_PATIENCE", "3")
    assert shell.patient(10) == 30
    monkeypatch.setenv("NODEREADY_LAB_PATIENCE", "0")
    with pytest.raises(LabError, match="whole number"):
        shell.patient(10)
