import random

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import Refusal
from ansible_collections.nodeready.k8s.plugins.module_utils._fs.disk import DiskFiles
from ansible_collections.nodeready.k8s.plugins.module_utils._fs.snapshot import Snapshot
from ansible_collections.nodeready.k8s.plugins.module_utils._systemd.graph import BootGraph
from ansible_collections.nodeready.k8s.plugins.module_utils._systemd.service import resolve_service
from ansible_collections.nodeready.k8s.plugins.module_utils._systemd.units import Units
from ansible_collections.nodeready.k8s.plugins.plugin_utils._components.systemd.dropin import write_dropin
from ansible_collections.nodeready.k8s.plugins.plugin_utils._components.systemd.render import render_dropin

from tests.support.modules import run_module
from tests.support.nodes import UNITS, containerd_node
from tests.support.trees import read_tree, write_tree

PATH = f"{UNITS}/containerd.service.d/site.conf"


@pytest.fixture
def root(tmp_path):
    return containerd_node(tmp_path, layers=["cloud-init"])


def dropin(root, settings=None, check=False, **options):
    usual = {"unit": "containerd.service", "name": "site", "settings": settings}
    return run_module("systemd_dropin", root, check=check, **usual | options)


def test_directives_find_their_sections_and_exec_start_its_reset(root):
    settings = {
        "ExecStart": "/usr/bin/containerd --log-level warn $MORE",
        "After": ["a.service", "b.socket"],
        "Delegate": True,
        "CPUQuota": "50%",
        "Description": "100% up",
        "EnvironmentFile": ["", "-/etc/x"],
        "Service": {"BrandNew": 1},
    }
    result = dropin(root, settings)
    assert read_tree(root)[PATH].decode().split("\n")[1:] == [
        *("[Unit]", "After=a.service b.socket", "Description=100%% up", "", "[Service]", "ExecStart="),
        *("ExecStart=/usr/bin/containerd --log-level warn $MORE", "Delegate=yes", "CPUQuota=50%"),
        *("EnvironmentFile=", "EnvironmentFile=-/etc/x", "BrandNew=1", ""),
    ]
    assert result["restart_required"] == ["containerd.service"]
    assert not dropin(root, settings)["changed"]


def test_check_mode_shows_a_diff_without_the_secret_and_leaves_no_trace(root):
    before = sorted(root.rglob("*"))
    result = dropin(root, {"Environment": {"HTTPS_PROXY": "http://me:CANARY@proxy"}}, check=True)
    assert result["changed"] and "HTTPS_PROXY" in str(result["diff"]) and "CANARY" not in str(result)
    assert sorted(root.rglob("*")) == before


def test_any_text_reaches_the_process_unchanged(root):
    disk = DiskFiles(str(root))
    for seed in range(300):
        rng = random.Random(seed)
        words = ["".join(rng.choices("a \t\n\"'\\%n$;{}#=é", k=rng.randrange(6))) for _ in range(4)]
        files = Snapshot(disk)
        settings = {"ExecStart": [["/bin/p", *words[1:]]], "Environment": {"X": words[0]}}
        write_dropin(files, "containerd.service", "site", settings)
        service = resolve_service(Units(files).get("containerd.service"), files)
        assert [service.variable("X"), *(word.text for word in service.argv[1:])] == words, seed


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"After": ["", "a.service"]}, "cannot reset After"),
        ({"Wants": None}, "cannot reset Wants"),
        ({"After": "cloud-final"}, "with their suffix"),
        ({"OomScoreAdjust": 1}, "did you mean OOMScoreAdjust"),
        ({"Install": {"After": "a.service"}}, r"belongs under \[Unit\]"),
        ({"Description": "a\nExecStart=/x"}, "line break"),
        ({"Description": "a\\"}, "backslash"),
        ({"Restart": ["a", "b"]}, "one value"),
        ({"ExecStart": ["/a", "/b"]}, "oneshot"),
        ({"ExecStart": "/a 'open"}, "never closed"),
        ({"Environment": ["no name"]}, "NAME=value"),
        ({}, "at least one"),
    ],
)
def test_bad_settings_are_refused_by_cause(root, settings, cause):
    with pytest.raises(Refusal, match=cause):
        dropin(root, settings)
    assert PATH not in read_tree(root)


@pytest.mark.parametrize("options", [{"name": "../x"}, {"unit": "../x.service"}, {"unit": "containerd"}])
def test_names_cannot_leave_the_folder(root, options):
    with pytest.raises(Refusal, match=r"must be a plain|not a unit name"):
        dropin(root, {"Nice": 1}, **options)


def test_wanted_by_takes_effect_and_absent_removes_only_its_own_link(root):
    original = read_tree(write_tree(root, {f"{UNITS}/extra.service": "[Service]\nExecStart=/x\n"}))
    for unit in ("extra.service", "containerd.service"):
        dropin(root, {"WantedBy": "multi-user.target"}, unit=unit)
        assert BootGraph(Units(DiskFiles(str(root)))).starts(unit)
        assert not dropin(root, {"WantedBy": "multi-user.target"}, unit=unit)["changed"]
        assert dropin(root, unit=unit, state="absent")["changed"]
    assert read_tree(root) == original


@pytest.mark.parametrize(
    ("settings", "edge"),
    [
        ({"After": "cloud-final.service"}, "multi-user.target.wants/containerd.service"),
        ({"After": "cloud-init.target"}, "cloud-init.target:2"),
        ({"Before": "cloud-init.service"}, "a default dependency"),
    ],
)
def test_a_cycle_is_refused_with_the_file_behind_each_edge(root, settings, edge):
    with pytest.raises(Refusal, match="ordering cycle") as refusal:
        dropin(root, settings)
    assert f"{PATH}:3" in str(refusal.value) and edge in str(refusal.value)
    assert PATH not in read_tree(root)


def test_orderings_that_make_no_cycle_are_written(root):
    assert dropin(root, {"After": ["cloud-final.service", "multi-user.target"]})["changed"]
    assert dropin(root, {"After": "cloud-config.service", "Before": "cloud-final.service"})["restart_required"] == []
    write_tree(root, {"/etc/cloud/cloud-init.disabled": ""})
    assert dropin(root, {"After": "cloud-final.service"})["changed"]


def test_an_old_cycle_elsewhere_does_not_block_and_an_override_is_named(root):
    later = f"{UNITS}/containerd.service.d/zz.conf"
    write_tree(
        root, {f"{UNITS}/kubelet.service.d/w.conf": "[Unit]\nAfter=cloud-final.service\n", later: "[Service]\nNice=2\n"}
    )
    assert dropin(root, {"Nice": 1})["notes"] == [f"{later}:2 applies later and overrides Nice=."]


@pytest.mark.parametrize("key", ["UMask", "RuntimeDirectoryMode"])
def test_a_mode_that_yaml_made_a_number_is_refused(root, key):
    with pytest.raises(Refusal, match="quotes"):
        dropin(root, {key: 0o027})
    dropin(root, {key: "0027"})
    assert f"{key}=0027\n".encode() in read_tree(root)[PATH]


@pytest.mark.parametrize("key", ["StandardOutput", "Restart", "LimitNOFILE", "TimeoutStartSec", "UMask"])
def test_a_reset_that_systemd_would_ignore_is_refused(root, key):
    with pytest.raises(Refusal, match=f"ignores an empty {key}="):
        dropin(root, {key: None})


@pytest.mark.parametrize(
    ("key", "good", "bad"),
    [
        ("Restart", "always", "allways"),
        ("Restart", False, True),
        ("Type", "notify", "notify-reload"),
        ("NoNewPrivileges", "On", "maybe"),
        ("RestartSec", "1min 30s", "5secs"),
        ("MemoryMax", "1.5G", "1Gi"),
        ("MemoryMax", "10%", 0),
        ("LimitNOFILE", "1024:infinity", "unlimited"),
        ("LimitNOFILE", "1024:4096", "4096:1024"),
        ("CPUQuota", "150%", 150),
        ("OOMScoreAdjust", -999, -1001),
        ("KillSignal", "SIGTERM", "sigterm"),
        ("StandardOutput", "append:/var/log/a", "append:a"),
        ("EnvironmentFile", "-/etc/my file", '"/etc/my file"'),
        ("WorkingDirectory", "/srv", ["/a", "/b"]),
        ("RequiresMountsFor", "/mnt", "mnt"),
        ("StateDirectory", "a", "/var/lib/a"),
    ],
)
def test_a_value_that_systemd_rejects_is_refused(key, good, bad):
    assert f"{key}=" in render_dropin("a.service", {key: good}, release=252)
    with pytest.raises(Refusal, match=key):
        render_dropin("a.service", {key: bad}, release=252)


def test_the_module_refuses_such_a_value_and_lists_the_right_ones(root):
    with pytest.raises(Refusal, match="Restart; it takes no, always, "):
        dropin(root, {"Restart": "allways"})


@pytest.mark.parametrize(
    ("key", "value", "written"),
    [
        ("RequiresMountsFor", ["/mnt/my disk"], '"/mnt/my disk"'),
        ("RequiresMountsFor", "/mnt/my disk", '"/mnt/my disk"'),
        ("RequiresMountsFor", "/a /b", "/a /b"),
        ("RequiresMountsFor", '"/a b" /c', '"/a b" /c'),
        ("ReadWritePaths", ["-/it's"], '"-/it\'s"'),
        ("BindPaths", ["/a b:/c:rbind"], '"/a b":/c:rbind'),
        ("StateDirectory", ["a b"], '"a b"'),
        ("StateDirectory", "a b", "a b"),
        ("WorkingDirectory", "/a b", "/a b"),
    ],
)
def test_a_path_is_quoted_only_where_systemd_splits_words(key, value, written):
    assert render_dropin("a.service", {key: value}).endswith(f"{key}={written}\n")


def test_a_socket_takes_its_service_along(root):
    write_tree(root, {f"{UNITS}/containerd.socket": "[Socket]\nListenStream=/run/c.sock\n"})
    restarts = dropin(root, {"SocketMode": "0600"}, unit="containerd.socket")["restart_required"]
    assert restarts == ["containerd.socket", "containerd.service"]
