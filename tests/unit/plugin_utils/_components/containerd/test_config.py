import random

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import Refusal, Unreadable
from ansible_collections.nodeready.k8s.plugins.module_utils._core.version import parse_version
from ansible_collections.nodeready.k8s.plugins.module_utils._fs.disk import DiskFiles
from ansible_collections.nodeready.k8s.plugins.module_utils._fs.files import to_bytes
from ansible_collections.nodeready.k8s.plugins.module_utils._fs.snapshot import Snapshot
from ansible_collections.nodeready.k8s.plugins.plugin_utils._components.base.leaves import differences
from ansible_collections.nodeready.k8s.plugins.plugin_utils._components.containerd import edits
from ansible_collections.nodeready.k8s.plugins.plugin_utils._components.containerd.config import Loader
from ansible_collections.nodeready.k8s.plugins.plugin_utils._components.containerd.releases import Release

from tests.support.containerd_oddities import ODDITIES, RELEASES
from tests.support.containerd_trees import faults_of, random_tree, state_of
from tests.support.runtime_nodes import DROP_IN, IMPORTS, MAIN, V1, V2, V3, V3_IMAGES, handler
from tests.support.trees import write_tree


def load(root, version, files):
    tree = write_tree(root, {path: to_bytes(text) for path, text in files.items()})
    return Loader(Release(parse_version(version))).load(Snapshot(DiskFiles(str(tree))))


def driver(config):
    return config.driver_of(config.runc_handlers[0]).value


@pytest.mark.parametrize("series", RELEASES)
def test_odd_files_have_the_outcome_that_the_real_daemon_gives_them(tmp_path, series):
    found = {}
    for name, oddity in ODDITIES.items():
        try:
            config = load(tmp_path, RELEASES[series], {MAIN: oddity.text})
        except Unreadable:
            found[name] = "up"  # We may decline to judge only a file that the daemon takes.
            continue
        faults = faults_of(config)
        found[name] = "no pods" if faults and state_of(faults) == "up" else state_of(faults)
    assert found == {name: oddity.outcome(series) for name, oddity in ODDITIES.items()}


SANDBOX = f'version = 2\n[{V2}]\nsandbox_image = "a"\n'
RELATIVE = 'version = 2\nimports = ["conf.d/*.toml"]\n'


@pytest.mark.parametrize(
    ("main", "drop_in", "systemd_on", "cgroupfs_on"),
    [
        (handler(V1), None, "1.3.9 1.7.24 2.3.4", "2.0.0 2.2.7"),
        (handler(V2), None, "2.3.4", "1.7.24 2.1.9"),
        ("version = 2\n" + handler(V2), None, "1.3.9 1.7.24 2.0.0 2.3.4", ""),
        ("version = 3\n" + handler(V2), None, "1.6.20 2.3.4", "2.1.9"),
        ("version = 3\n" + handler(V3), None, "2.0.0 2.3.4", "1.6.20"),
        ("version = 4\n" + handler(V3), None, "2.3.0", ""),
        (f"version = 2\n{IMPORTS}{handler(V2)}", SANDBOX, "2.0.0 2.3.4", "1.4.13 1.7.34"),
        (f"version = 2\n{IMPORTS}{handler(V2)}", "version = 3\n", "", "2.0.0 2.2.7"),
        (f"version = 3\n{IMPORTS}{handler(V3)}", SANDBOX, "2.1.9 2.3.4", ""),
        (f"version = 3\n{IMPORTS}", "version = 2\n" + handler(V2), "2.1.9 2.3.4", ""),
        ("version = 3\n", "version = 3\n" + handler(V3), "", "2.2.7"),
        (RELATIVE, handler(V2), "1.6.29 1.7.16 2.0.0", "1.5.18 1.6.28 1.7.15"),
        (
            "version = 2\n" + handler(V2, options="SystemdCGroup = true"),
            None,
            "1.4.13 2.0.6 2.1.4",
            "1.7.24 2.1.5 2.2.0",
        ),
        ("version = 2\n" + handler(V2, options="systemd_cgroup = true"), None, "", "1.4.13 1.7.24 2.1.9"),
    ],
)
def test_the_same_files_give_another_driver_on_another_release(tmp_path, main, drop_in, systemd_on, cgroupfs_on):
    files = {MAIN: main, **({DROP_IN: drop_in} if drop_in else {})}
    expected = dict.fromkeys(systemd_on.split(), "systemd") | dict.fromkeys(cgroupfs_on.split(), "cgroupfs")
    assert {version: driver(load(tmp_path, version, files)) for version in expected} == expected


def test_an_import_that_is_newer_than_the_main_file_stops_only_2_3(tmp_path):
    files = {MAIN: f"version = 2\n{IMPORTS}", DROP_IN: "version = 3\n"}
    assert [state_of(faults_of(load(tmp_path, each, files))) for each in ("2.2.7", "2.3.4")] == ["up", "dead"]


def test_mirrors_meet_the_default_config_path_of_2_2_0(tmp_path):
    files = {MAIN: f'version = 3\n[{V3_IMAGES}.registry.mirrors.a]\nendpoint = ["https://a"]\n'}
    assert [state_of(faults_of(load(tmp_path, each, files))) for each in ("2.2.0", "2.2.2")] == ["no CRI", "up"]


def test_the_answer_to_the_kubelet_skips_a_default_handler_without_options(tmp_path):
    text = f'version = 3\n[{V3}.containerd]\ndefault_runtime_name = "nvidia"\n{handler(V3)}{handler(V3, "nvidia", "")}'
    config = load(tmp_path, "2.1.9", {MAIN: text})
    assert (driver(config), config.reported_driver.value) == ("cgroupfs", "systemd")
    assert load(tmp_path, "1.7.34", {MAIN: ""}).reported_driver is None


def test_the_winning_line_names_the_one_it_overrides(tmp_path):
    files = {
        MAIN: f"version = 2\n{IMPORTS}{handler(V2)}",
        DROP_IN: "version = 2\n" + handler(V2, options="SystemdCgroup = false"),
    }
    config = load(tmp_path, "2.1.9", files)
    assert (
        config.driver_of(config.handlers["runc"]).explain()
        == f"cgroupfs, from {DROP_IN}:5, overriding systemd at {MAIN}:6"
    )


def test_imports_that_loop_end_and_too_many_are_refused(tmp_path):
    assert len(load(tmp_path, "1.7.24", {MAIN: IMPORTS, DROP_IN: 'imports = ["../config.toml"]'}).sources) == 2
    with pytest.raises(Unreadable, match="more than 256 files"):
        load(tmp_path, "1.7.24", {f"/etc/containerd/conf.d/{n}.toml": "" for n in range(300)})


@pytest.mark.parametrize("version", ["1.3.9", "1.7.24", "2.0.0", "2.2.7", "2.3.4"])
def test_on_random_trees_an_edit_changes_its_setting_and_no_other(tmp_path, version):
    names = [
        ("cri", "sandbox_image"),
        ("cri", "containerd", "snapshotter"),
        ("cri", "cni", "conf_dir"),
        ("grpc", "address"),
    ]
    edited = 0
    for seed in range(60):
        (tmp_path / str(seed)).mkdir()
        before = load(tmp_path / str(seed), version, random_tree(seed, Release(parse_version(version)).newest_config))
        if before.merged.doubts or state_of(faults_of(before)) != "up":
            continue
        name, files = random.Random(seed).choice(names), before.files.copy()
        edits.set_setting(files, before.loader, name, "native")
        after = before.loader.load(files)
        assert set(differences(before.leaves, after.leaves)) - {("version",)} == {name}, seed
        assert state_of(faults_of(after)) == "up", seed
        edits.remove_setting(files, before.loader, name)
        assert set(differences(after.leaves, before.loader.load(files).leaves)) == {name}, seed
        edited += 1
    assert edited > 15


def test_on_1_4_two_spellings_that_disagree_are_a_doubt_that_setting_the_driver_ends(tmp_path):
    text = "version = 2\n" + handler(V2, options="SystemdCgroup = false\nsystemdCgroup = true")
    config = load(tmp_path, "1.4.13", {MAIN: text})
    assert "either value" in config.merged.doubts[0]
    edits.set_driver(config.files, config.loader, "systemd")
    assert config.files.read_text(MAIN) == text.replace("SystemdCgroup = false\n", "")


def test_a_broken_file_is_never_edited(tmp_path):
    config = load(tmp_path, "1.7.24", {MAIN: "[a]\n[a]\n"})
    with pytest.raises(Refusal, match=r"config\.toml:2"):
        edits.set_driver(config.files, config.loader, "systemd")
