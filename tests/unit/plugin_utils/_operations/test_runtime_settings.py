import json
import re
import tomllib
from pathlib import Path

import pytest
import yaml
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import Refusal
from ansible_collections.nodeready.k8s.plugins.modules import containerd_config, crio_config

from tests.support.modules import audit, ids, run_module, with_node
from tests.support.runtime_nodes import (
    DROP_IN,
    IMPORTS,
    MAIN,
    V1,
    V2,
    V3,
    V3_IMAGES,
    containerd_node,
    crio_node,
    docker_node,
    handler,
    text_of,
)
from tests.support.trees import PROGRAM, read_tree

FLAGS = "/etc/systemd/system/containerd.service.d/flags.conf"
CRIO_OWN = "/etc/crio/crio.conf.d/99-nodeready.conf"


def change(module, root, settings, **arguments):
    """Also proves check mode, and that a second run changes nothing."""
    before = read_tree(root)
    planned = run_module(module, root, check=True, settings=settings, **arguments)
    assert read_tree(root) == before
    result = run_module(module, root, settings=settings, **arguments)
    assert planned["files"] == result["files"]
    assert not run_module(module, root, settings=settings, **arguments)["changed"]
    return result


def in_effect(root):
    return with_node(root, lambda node: {name: each.value for name, each in node.runtime.settings.items()})


@pytest.mark.parametrize(
    ("version", "text", "added"),
    [
        ("1.4.13", handler(V1), f'[{V1}]\nsandbox_image = "a"\n'),
        ("1.7.24", "version = 2\n" + handler(V2), f'[{V2}]\nsandbox_image = "a"\n'),
        ("2.1.9", "version = 2\n" + handler(V2), f'[{V2}]\nsandbox_image = "a"\n'),
        ("2.1.9", "version = 3\n" + handler(V3), f'[{V3_IMAGES}.pinned_images]\nsandbox = "a"\n'),
        ("2.3.4", "version = 4\n" + handler(V3), f'[{V3_IMAGES}.pinned_images]\nsandbox = "a"\n'),
    ],
)
def test_one_name_lands_in_the_table_of_each_version(tmp_path, version, text, added):
    root = containerd_node(tmp_path, version, {MAIN: text})
    result = change("containerd_config", root, {"cri": {"sandbox_image": "a"}})
    assert tomllib.loads(text_of(root, MAIN)) == tomllib.loads(text + added)
    assert result["restart_required"][0] == "containerd.service"


def test_version_4_keeps_the_metrics_address_in_a_plugin(tmp_path):
    root = containerd_node(tmp_path, "2.3.4", {MAIN: "version = 4\n" + handler(V3)})
    change("containerd_config", root, {"metrics": {"address": "127.0.0.1:1338"}})
    assert '[plugins."io.containerd.server.v1.metrics"]\naddress = "127.0.0.1:1338"' in text_of(root, MAIN)


def test_on_1_x_a_setting_goes_to_the_import_that_holds_the_table(tmp_path):
    root = containerd_node(tmp_path, files={MAIN: f"version = 2\n{IMPORTS}", DROP_IN: "version = 2\n" + handler(V2)})
    secret = {"registry": {"configs": {"a.example": {"auth": {"password": "CANARY"}}}}}
    result = change("containerd_config", root, {"cri": secret})
    assert result["files"] == [DROP_IN]
    assert "CANARY" in text_of(root, DROP_IN) and "CANARY" not in json.dumps(result)


def test_removing_the_last_setting_of_an_import_does_not_revive_the_table_it_shadows(tmp_path):
    main = f"version = 2\n{IMPORTS}[{V2}]\nenable_selinux = true\n"
    root = containerd_node(tmp_path, files={MAIN: main, DROP_IN: f'version = 2\n[{V2}]\nsandbox_image = "a"\n'})
    change("containerd_config", root, {"cri": {"sandbox_image": None}})
    assert not {"cri.enable_selinux", "cri.sandbox_image"} & in_effect(root).keys()


def test_on_2_x_a_removal_reaches_every_file_that_would_set_it(tmp_path):
    mirror = f'[{V2}.registry.mirrors."docker.io"]\nendpoint = ["https://a"]\n'
    main = f"version = 2\n{IMPORTS}{handler(V2)}"
    root = containerd_node(tmp_path, "2.1.9", {MAIN: main + mirror, DROP_IN: f"version = 2\n{mirror}"})
    change("containerd_config", root, {"cri": {"registry": {"mirrors": None}}})
    assert (text_of(root, MAIN), text_of(root, DROP_IN)) == (main, "version = 2\n")


def test_a_list_that_adds_up_over_imports_ends_as_given(tmp_path):
    zfs, aufs, btrfs = (f"io.containerd.snapshotter.v1.{name}" for name in ("zfs", "aufs", "btrfs"))
    files = {MAIN: f"version = 2\n{IMPORTS}{handler(V2)}", DROP_IN: f'disabled_plugins = ["{zfs}", "{aufs}"]\n'}
    root = containerd_node(tmp_path, files=files)
    change("containerd_config", root, {"disabled_plugins": [aufs, btrfs]})
    assert sorted(in_effect(root)["disabled_plugins"]) == [aufs, btrfs]


def test_an_option_is_changed_in_the_spelling_that_wins(tmp_path):
    text = "version = 3\n" + handler(V3, options='SystemdCgroup = true\nbinaryname = "/a"')
    root = containerd_node(tmp_path, "2.1.9", {MAIN: text, "/a": PROGRAM, "/b": PROGRAM})
    change(
        "containerd_config", root, {"cri": {"containerd": {"runtimes": {"runc": {"options": {"BinaryName": "/b"}}}}}}
    )
    assert text_of(root, MAIN) == text.replace("/a", "/b")


def test_a_flag_that_wins_is_changed_or_removed(tmp_path):
    unit = "[Service]\nExecStart=\nExecStart=/usr/bin/containerd -l debug --root /a\n"
    root = containerd_node(tmp_path, files={FLAGS: unit})
    assert change("containerd_config", root, {"debug": {"level": None}, "root": "/b"})["files"] == [FLAGS]
    assert text_of(root, FLAGS).endswith("containerd --root /b\n")


def test_removing_a_table_removes_its_flags(tmp_path):
    root = containerd_node(tmp_path, files={FLAGS: "[Service]\nExecStart=\nExecStart=/usr/bin/containerd -l debug\n"})
    change("containerd_config", root, {"debug": None})
    assert text_of(root, FLAGS).endswith("containerd\n")


def test_a_value_for_a_flag_has_its_type_checked_too(tmp_path):
    root = containerd_node(tmp_path, files={FLAGS: "[Service]\nExecStart=\nExecStart=/usr/bin/containerd --root /a\n"})
    with pytest.raises(Refusal, match="must be a string"):
        run_module("containerd_config", root, settings={"root": True})


def test_removing_the_pinned_images_removes_the_sandbox_image(tmp_path):
    text = "version = 3\n" + handler(V3)
    root = containerd_node(tmp_path, "2.1.9", {MAIN: f'{text}[{V3_IMAGES}.pinned_images]\nsandbox = "a"\nb = "c"\n'})
    change("containerd_config", root, {"cri": {"pinned_images": None}})
    assert text_of(root, MAIN) == text


def test_a_warning_that_a_change_brings_is_told(tmp_path):
    nvidia = {"runtime_type": "io.containerd.runc.v2", "options": {"BinaryName": "/a"}}
    root = containerd_node(tmp_path, files={"/a": PROGRAM})
    (note,) = change("containerd_config", root, {"cri": {"containerd": {"runtimes": {"nvidia": nvidia}}}})["notes"]
    assert "cgroup.handler_mismatch" in note
    assert change("containerd_config", root, {"oom_score": -999})["notes"] == []


def test_a_key_that_we_do_not_know_can_be_written_under_its_plugin(tmp_path):
    root = containerd_node(tmp_path, "2.1.9", {MAIN: "version = 3\n" + handler(V3)})
    change("containerd_config", root, {"plugins": {"io.containerd.cri.v1.images": {"vendor_key": 1}}})
    assert f"[{V3_IMAGES}]\nvendor_key = 1" in text_of(root, MAIN)


def test_beneath_docker_containerd_is_still_named_for_a_restart(tmp_path):
    root = docker_node(tmp_path)
    assert change("containerd_config", root, {"oom_score": -999})["restart_required"] == ["containerd.service"]


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"cri": {"sandbox_imag": "a"}}, "did you mean sandbox_image"),
        ({"sandbox_image": "a"}, "belongs under cri"),
        ({"cri": {"use_local_image_pull": True}}, "not a setting of containerd 1.7.24"),
        ({"cri": {"enable_cdi": "true"}}, "must be true or false"),
        ({"cri": "a"}, "must be a mapping"),
        ({"cri": {"registry": {"config_path": "/a", "mirrors": {"a": {"endpoint": []}}}}}, "cri_rejects_config"),
        ({"cri": {"containerd": {"runtimes": {"runc": {"options": {"SystemdCgroup": False}}}}}}, "driver_mismatch"),
        ({"disabled_plugins": ["cri"]}, "cri_disabled"),
        ({"version": 1}, "would also change"),
        ({"disabled_plugins": [1]}, "a list of strings"),
        ({"plugins": None}, "name the plugin"),
        ({"cri": {"containerd": {"runtimes": {"runc": {"options": {"binary_name": "/a"}}}}}}, "mean BinaryName"),
        ({"cri": {"containerd": {"runtimes": {"runc": {"options": {"SystemdCGroup": True}}}}}}, "mean SystemdCgroup"),
    ],
)
def test_containerd_config_refuses_what_would_not_work(tmp_path, settings, reason):
    root = containerd_node(tmp_path)
    before = read_tree(root)
    with pytest.raises(Refusal, match=reason):
        run_module("containerd_config", root, settings=settings)
    assert read_tree(root) == before


@pytest.mark.parametrize("version", ["1.6.20", "2.1.9", "2.3.4"])
def test_the_documented_examples_work(tmp_path, version):
    for module, root in (
        (containerd_config, containerd_node(tmp_path / "a", version, {"/usr/bin/nvidia-container-runtime": PROGRAM})),
        (crio_config, crio_node(tmp_path / "b")),
    ):
        name = module.__name__.rpartition(".")[2]
        for task in yaml.safe_load(module.EXAMPLES):
            assert change(name, root, **task[f"nodeready.k8s.{name}"])["changed"]
        assert ids(audit(root), "info") == ids(audit(crio_node(tmp_path / "stock")), "info")


def test_the_examples_in_the_manual_work(tmp_path):
    manual = (Path(__file__).parents[4] / "docs/runtime-settings.md").read_text(encoding="utf-8")
    tasks = [task for block in re.findall(r"```yaml\n(.*?)```", manual, re.DOTALL) for task in yaml.safe_load(block)]
    nodes = {"crio_config": crio_node, "docker_config": docker_node}
    for task in tasks:
        ((key, arguments),) = (item for item in task.items() if item[0] != "name")
        name = key.removeprefix("nodeready.k8s.")
        assert change(name, nodes.get(name, containerd_node)(tmp_path / name), **arguments)["changed"]
    assert len(tasks) == 4


def test_a_new_crio_setting_gets_a_drop_in_and_an_old_one_stays_where_it_is(tmp_path):
    site = "/etc/crio/crio.conf.d/zzz.conf"
    root = crio_node(tmp_path, files={site: '[crio.image]\npause_image = "old" # why\n'})
    change("crio_config", root, {"image": {"pause_image": "new"}, "runtime": {"pids_limit": 4096}})
    assert text_of(root, site) == '[crio.image]\npause_image = "new" # why\n'
    assert text_of(root, CRIO_OWN) == "[crio.runtime]\n  pids_limit = 4096\n"


def test_an_emptied_crio_variable_no_longer_counts_so_the_file_takes_over(tmp_path):
    root = crio_node(tmp_path, files={"/etc/default/crio": "CONTAINER_LOG_FILTER=a\n"})
    assert CRIO_OWN in change("crio_config", root, {"runtime": {"log_filter": ""}})["files"]


def test_a_crio_value_of_the_wrong_type_is_found_and_can_be_corrected(tmp_path):
    root = crio_node(tmp_path, files={CRIO_OWN: '[crio.runtime]\npids_limit = "1024"\n'})
    assert ids(audit(root)) == ["crio.broken_config"]
    change("crio_config", root, {"runtime": {"pids_limit": 1024}})
    assert ids(audit(root)) == []


def test_a_crio_handler_is_kept_whole(tmp_path):
    shipped = '[crio.runtime.runtimes.crun]\nruntime_path = "/usr/bin/crun"\n'
    files = {"/usr/share/crio/10.conf": shipped, "/etc/crio/crio.conf.d/10.conf": {"link": "/usr/share/crio/10.conf"}}
    root = crio_node(tmp_path, files=files)
    change("crio_config", root, {"runtime": {"runtimes": {"crun": {"runtime_root": "/run/crun"}}}})
    assert tomllib.loads(text_of(root, CRIO_OWN)) == tomllib.loads(shipped + 'runtime_root = "/run/crun"')


def test_a_crio_removal_reaches_every_file_and_the_flag(tmp_path):
    level = '[crio.runtime]\nlog_level = "debug"\n'
    files = {
        "/etc/crio/crio.conf": level,
        CRIO_OWN: level,
        "/etc/default/crio": "CRIO_CONFIG_OPTIONS=--log-level=trace\n",
    }
    root = crio_node(tmp_path, files=files)
    change("crio_config", root, {"runtime": {"log_level": None}})
    assert not any("level" in text_of(root, path) for path in files)


@pytest.mark.parametrize(
    ("settings", "left"),
    [({"metrics": None}, "--root=/a"), ({"image": {"root": None}}, "--root=/a --enable-metrics --metrics-port=1")],
)
def test_a_crio_removal_takes_the_flags_of_that_table_only(tmp_path, settings, left):
    options = "CRIO_CONFIG_OPTIONS=--root=/a --enable-metrics --metrics-port=1\n"
    root = crio_node(tmp_path, files={"/etc/default/crio": options})
    change("crio_config", root, settings)
    assert text_of(root, "/etc/default/crio") == f"CRIO_CONFIG_OPTIONS={left}\n"


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"image": {"pinned_images": [1]}}, "a list of strings"),
        ({"runtime": {"runtimes": {"crun": "/usr/bin/crun"}}}, "must be a mapping"),
        ({"runtime": "crun"}, "must be a mapping"),
        ({"runtime": None}, "CONTAINER_LOG_LEVEL"),
        ({"pause_image": "a"}, "belongs under image"),
        ({"image": {"pause_imag": "a"}}, "did you mean pause_image"),
        ({"runtim": {"pids_limit": 1}}, "did you mean runtime"),
        ({"runtime": {"pids_limit": "1"}}, "must be a whole number"),
        ({"runtime": {"conmon_cgroup": "system"}}, "crio.conmon_cgroup"),
        ({"runtime": {"log_level": None}}, "CONTAINER_LOG_LEVEL"),
    ],
)
def test_crio_config_refuses_what_would_not_work(tmp_path, settings, reason):
    root = crio_node(tmp_path, files={"/etc/default/crio": "CONTAINER_LOG_LEVEL=debug\n"})
    with pytest.raises(Refusal, match=reason):
        run_module("crio_config", root, settings=settings)
