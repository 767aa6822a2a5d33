import json
import os

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import Refusal

from tests.support.modules import LocalTransport, audit, drivers, ids, repair, run_module, with_node
from tests.support.runtime_nodes import (
    DROP_IN,
    IMPORTS,
    MAIN,
    V2,
    V3,
    V3_IMAGES,
    containerd_node,
    docker_node,
    finding,
    handler,
    text_of,
)
from tests.support.trees import PROGRAM, build_node, read_tree

SYSTEMD = {"runtime": "systemd", "kubelet": "systemd"}
UNIT = "/usr/lib/systemd/system/containerd.service"


@pytest.mark.parametrize(
    ("version", "text", "wanted"),
    [
        ("2.1.9", "\ufeffversion = 2\n" + handler(V2), "containerd.broken_config"),
        ("1.7.24", 'version = 2\ndisabled_plugins = ["cri"]\n', "containerd.broken_config"),
        ("1.7.24", 'disabled_plugins = ["cri", "zfs"]\n', "containerd.cri_disabled"),
        ("1.7.24", 'disabled_plugins = ["cri"]\n[plugins.cri]\n', "containerd.cri_disabled"),
        ("2.1.9", 'disabled_plugins = ["cri", "zfs"]\n', "containerd.cri_disabled"),
        ("2.1.9", 'version = 3\ndisabled_plugins = ["io.containerd.cri.v1.images"]\n', "containerd.cri_disabled"),
        ("1.7.24", "version = 2\n" + handler(V2, "nvidia"), "containerd.cri_rejects_config"),
        ("1.7.24", "version = 2\n" + handler(V2, options='SystemdCgroup = "true"'), "containerd.broken_handler"),
        ("2.1.9", "version = 2\n" + handler(V2, kind="io.containerd.runc.v1"), "containerd.broken_handler"),
        ("2.1.9", f"version = 2\n[{V2}]\nsystemd_cgroup = true\n", "containerd.ignored_driver_key"),
        ("1.7.24", "version = 2\n" + handler(V2, options="systemd_cgroup = true"), "containerd.ignored_driver_key"),
        ("1.7.24", "version = 2\n" + handler(V2) + handler(V2, "nvidia", ""), "cgroup.handler_mismatch"),
        ("2.1.9", "version = 3\n" + handler(V2), "containerd.ignored_table"),
    ],
)
def test_a_fault_is_found_and_repaired(tmp_path, version, text, wanted):
    root = containerd_node(tmp_path, version, {MAIN: text})
    assert finding(audit(root), wanted)["path"] == MAIN
    repair(root)
    after = audit(root)
    assert (ids(after), drivers(after)) == ([], SYSTEMD)


def test_handlers_that_do_not_run_runc_get_no_driver(tmp_path):
    kata = handler(V2, "kata", 'ConfigPath = "/a"', "io.containerd.kata.v2")
    root = containerd_node(tmp_path, files={MAIN: "version = 2\n" + handler(V2, options="") + kata})
    repair(root)
    assert text_of(root, MAIN).endswith(kata)
    assert ids(audit(root)) == []


def test_settings_that_an_import_shadows_are_reported_and_revived_only_on_request(tmp_path):
    main = f'version = 2\n{IMPORTS}[{V2}]\nsandbox_image = "old/pause:1"\n{handler(V2)}'
    drop_in = f'version = 2\n[{V2}.registry.auths."https://u:CANARY@a"]\npassword = "CANARY"\n'
    root = containerd_node(tmp_path, files={MAIN: main, DROP_IN: drop_in})

    first = repair(root)
    shadowed = finding(audit(root), "containerd.ignored_table")
    assert "sandbox_image" in shadowed["message"] and DROP_IN in shadowed["message"]
    assert text_of(root, MAIN) == main
    assert "old/pause" not in with_node(root, lambda node: node.runtime.sandbox_image.value)

    second = repair(root, only=["containerd.ignored_table"])
    assert with_node(root, lambda node: node.runtime.sandbox_image.value) == "old/pause:1"
    assert ids(audit(root)) == []
    assert "CANARY" not in json.dumps([first, second])


def test_a_drop_in_that_nothing_imports_is_reported_and_imported_only_on_request(tmp_path):
    drop_in = f'version = 3\n[{V3_IMAGES}.pinned_images]\nsandbox = "a"\n'
    files = {MAIN: f"version = 3\n{handler(V3)}{IMPORTS}", DROP_IN: drop_in, "/etc/containerd/conf.d/b.toml": "# b\n"}
    root = containerd_node(tmp_path, "2.2.7", files)
    assert finding(audit(root), "containerd.unread_drop_in")["path"] == DROP_IN
    assert not repair(root)["changed"]
    repair(root, only=["containerd.unread_drop_in"])
    image = audit(root)["node"]["runtime"]["sandbox_image"]
    assert (image["value"], image["origin"]) == ("a", f"{DROP_IN}:3")


@pytest.mark.parametrize(("version", "wanted"), [("1.4.13", "missing_file"), ("1.5.0", "broken_config")])
def test_a_missing_import_ends_the_loading_or_the_daemon(tmp_path, version, wanted):
    files = {MAIN: f'version = 2\nimports = ["absent.toml", "{DROP_IN}"]\n', DROP_IN: handler(V2)}
    result = audit(containerd_node(tmp_path, version, files))
    assert finding(result, f"containerd.{wanted}")["line"] == 2
    assert drivers(result)["runtime"] != "systemd"


def test_a_version_2_key_in_a_version_3_table_is_reported(tmp_path):
    root = containerd_node(tmp_path, "2.1.9", {MAIN: f'version = 3\n{handler(V3)}[{V3_IMAGES}]\nsandbox_image = "a"\n'})
    assert finding(audit(root), "containerd.ignored_table")["line"] == 7


def test_a_misspelt_key_is_advice_and_an_old_empty_one_is_nothing(tmp_path):
    text = f'version = 2\n[{V2}]\nsystemd_cgroup = false\nsandbox_imag = "CANARY"\n{handler(V2)}'
    result = audit(containerd_node(tmp_path, "2.1.9", {MAIN: text}))
    assert ids(result) == []
    assert finding(result, "containerd.unknown_key")["line"] == 4
    assert "CANARY" not in json.dumps(result)


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        (
            {"/var/lib/dpkg/status": "Package: kubelet\nStatus: install ok installed\nVersion: 1.29.4-1\n"},
            "version of containerd",
        ),
        ({MAIN: f"version = 2\n[{V2}] enable_cdi = true\n"}, "may accept it"),
        ({MAIN: "#" * 2_000_000}, "the limit"),
        ({MAIN: "version = 2\n" + "".join(handler(V2, f"h{n}") for n in range(101))}, "more than 100"),
    ],
)
def test_what_cannot_be_known_is_neither_healthy_nor_broken(tmp_path, files, reason):
    result = audit(containerd_node(tmp_path, files=files))
    assert drivers(result)["runtime"] is None
    assert not [each for each in ids(result) if each.startswith(("containerd", "cgroup"))]
    assert any(reason in each["reason"] for each in result["unknown"] if each["check"].startswith("containerd"))


def test_beneath_docker_only_what_stops_the_daemon_counts(tmp_path):
    root = docker_node(tmp_path, {MAIN: 'version = 2\ndisabled_plugins = ["cri"]\n'})
    assert "containerd.broken_config" in ids(audit(root))
    repair(root)
    assert text_of(root, MAIN) == 'version = 2\ndisabled_plugins = ["io.containerd.grpc.v1.cri"]\n'


def test_a_file_under_usr_is_copied_to_etc_and_the_unit_follows(tmp_path):
    shipped = "# Shipped.\nversion = 2\n" + handler(V2, options="SystemdCgroup = false")
    unit = "[Service]\nType=notify\nEnvironment=CONFIG=/usr/share/containerd/config.toml\n"
    unit += "ExecStart=/usr/bin/containerd --config ${CONFIG}\n"
    root = containerd_node(tmp_path, files={MAIN: None, "/usr/share/containerd/config.toml": shipped, UNIT: unit})
    changed = run_module("cgroup_driver", root)["files"]
    assert all(path.startswith("/etc/") for path in changed)
    assert text_of(root, MAIN) == shipped.replace("false", "true")
    assert drivers(audit(root)) == SYSTEMD


def test_an_import_under_usr_is_never_edited(tmp_path):
    shipped = "/usr/share/containerd/off.toml"
    files = {MAIN: f'version = 2\nimports = ["{shipped}"]\n{handler(V2)}', shipped: 'disabled_plugins = ["zfs"]\n'}
    root = containerd_node(tmp_path, files=files)
    assert finding(audit(root), "containerd.broken_config")["path"] == shipped
    assert not repair(root)["changed"]


def test_a_password_in_a_tables_name_stays_out_of_findings(tmp_path):
    text = f'version = 2\n[{V2}.registry.auths."https://u:CANARY@a.example"]\npassword = 1\n'
    result = audit(containerd_node(tmp_path, files={MAIN: text}))
    assert "a.example" in finding(result, "containerd.broken_config")["message"]
    assert "CANARY" not in json.dumps(result)


def test_on_eks_the_file_that_is_copied_at_first_boot_is_repaired_too(tmp_path):
    source, text = "/etc/eks/containerd/containerd-config.toml", "version = 2\n" + handler(V2, options="")
    root = containerd_node(tmp_path, files={MAIN: text, source: text, "/etc/eks/bootstrap.sh": PROGRAM})
    repair(root)
    assert "SystemdCgroup = true" in text_of(root, source) == text_of(root, MAIN)


def test_imports_and_a_base_spec_take_one_round_trip(tmp_path):
    spec = f'[{V2}.containerd.runtimes.runc]\nbase_runtime_spec = "/etc/containerd/cri-base.json"\n'
    files = {
        MAIN: f"version = 2\n{IMPORTS}{handler(V2)}",
        DROP_IN: f"version = 2\n{spec}",
        "/etc/containerd/cri-base.json": "{}",
    }
    transport = LocalTransport()
    assert ids(audit(containerd_node(tmp_path, "2.1.9", files), transport=transport)) == []
    assert transport.calls == ["_collect"]


GENERATED = "/var/lib/rancher/k3s/agent/etc/containerd/config.toml"
TEMPLATE = GENERATED + ".tmpl"


def k3s_node(root, files):
    unit = "[Service]\nType=notify\nExecStart=/usr/local/bin/k3s server --disable-helm-controller --disable traefik\n"
    base = {
        "/usr/local/bin/k3s": PROGRAM,
        "/etc/systemd/system/k3s.service": unit,
        "/etc/systemd/system/multi-user.target.wants/k3s.service": {"link": "/etc/systemd/system/k3s.service"},
    }
    build_node(root, ["os"], files={**base, **files})
    if TEMPLATE in files:
        os.utime(root / TEMPLATE[1:], (1, 1))
    return root


def audit_k3s(root):
    return audit(root, versions={"k3s": "1.29.4"})


@pytest.mark.parametrize(
    "files",
    [
        {},
        {GENERATED: "version = 2\n" + handler(V2)},
        {GENERATED: "version = 3\n" + handler(V3)},
        {GENERATED: "version = 3\n" + handler(V3), TEMPLATE: '{{ template "base" . }}\n'},
    ],
)
def test_stock_k3s_raises_no_alarm(tmp_path, files):
    result = audit_k3s(k3s_node(tmp_path, files))
    assert (ids(result), drivers(result)["runtime"]) == ([], "systemd")


def test_a_plain_k3s_template_is_repaired_and_the_generated_file_is_left(tmp_path):
    text = "version = 2\n" + handler(V2, options="")
    root = k3s_node(tmp_path, {GENERATED: text, TEMPLATE: text})
    assert finding(audit_k3s(root), "cgroup.driver_mismatch")["path"] == TEMPLATE
    assert repair(root, versions={"k3s": "1.29.4"})["files"] == [TEMPLATE]


def test_a_k3s_with_containerd_2_tells_its_kubelet_what_the_template_chose(tmp_path):
    text = "version = 2\n" + handler(V2, options="")
    result = audit(k3s_node(tmp_path, {GENERATED: text, TEMPLATE: text}), versions={"k3s": "1.32.2"})
    assert (ids(result), drivers(result)) == ([], {"runtime": "cgroupfs", "kubelet": "cgroupfs"})


def test_a_go_template_is_named_and_not_edited(tmp_path):
    root = k3s_node(tmp_path, {GENERATED: "version = 2\n" + handler(V2, options=""), TEMPLATE: "{{ .NodeConfig }}"})
    before = read_tree(root)
    assert "cgroup.driver_mismatch" in ids(audit_k3s(root))
    with pytest.raises(Refusal, match=r"in the template .*config\.toml\.tmpl"):
        run_module("cgroup_driver", root, versions={"k3s": "1.29.4"})
    assert read_tree(root) == before


def test_a_template_that_is_newer_than_its_result_is_unknown(tmp_path):
    root = k3s_node(tmp_path, {GENERATED: "version = 2\n" + handler(V2), TEMPLATE: "{{ .NodeConfig }}"})
    os.utime(root / GENERATED[1:], (0, 0))
    assert any("not yet rendered" in each["reason"] for each in audit_k3s(root)["unknown"])
