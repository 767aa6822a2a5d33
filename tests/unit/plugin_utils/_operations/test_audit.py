import json
import os

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import NodereadyError

from tests.support.evidence import NO_ANSWER
from tests.support.modules import LocalTransport, audit, drivers, ids, repair
from tests.support.nodes import (
    CONFIG_TOML,
    CONFIG_YAML,
    DAEMON_JSON,
    FLAGS_ENV,
    KUBELET_CONFIG,
    UNITS,
    booted,
    containerd_node,
    docker_node,
    process,
)
from tests.support.trees import read_tree, write_tree

SYSTEMD = KUBELET_CONFIG + "cgroupDriver: systemd\n"
CGROUPFS = {CONFIG_YAML: KUBELET_CONFIG + "cgroupDriver: cgroupfs\n"}
DROPIN = f"{UNITS}/kubelet.service.d/a.conf"
DEFAULTS = "/etc/default/kubelet"


def extra(arguments):
    return {DEFAULTS: f"KUBELET_EXTRA_ARGS={arguments}\n"}


def places(result):
    return [(each["id"], each["path"], each["line"]) for each in result["findings"] if each["severity"] != "info"]


@pytest.mark.parametrize(
    ("files", "finding", "path", "line"),
    [
        ({DROPIN: "[Install]\nAfter=a.service\n"}, "unit.wrong_section", DROPIN, 2),
        ({DROPIN: "[Service]\nEnviroment=A=1\n"}, "unit.misspelt_key", DROPIN, 2),
        ({DROPIN: "Nice=1\n"}, "unit.ignored_line", DROPIN, 1),
        ({DROPIN: b"[Service]\nEnvironment=A=\xff\n"}, "unit.broken_file", DROPIN, 2),
        ({DROPIN: "[Service]\nEnvironmentFile=/etc/gone\n"}, "unit.cannot_run", DROPIN, 2),
        ({DROPIN: "[Service]\nEnvironment=KUBELET_EXTRA_ARGS=--v=2\n"}, "unit.environment_overridden", DROPIN, 2),
        ({DROPIN[:-5]: "[Service]\nNice=1\n"}, "unit.unread_dropin", DROPIN[:-5], None),
        (
            {"/etc/sysconfig/kubelet": "\nKUBELET_EXTRA_ARGS=--v=2"},
            "unit.unread_environment_file",
            "/etc/sysconfig/kubelet",
            2,
        ),
        ({DEFAULTS: "export KUBELET_EXTRA_ARGS=--v=2"}, "unit.ignored_line", DEFAULTS, 1),
        (
            {f"{UNITS}/multi-user.target.wants/kubelet.service": None},
            "boot.not_enabled",
            "/usr/lib/systemd/system/kubelet.service",
            None,
        ),
        (extra("--max-pod=1"), "kubelet.bad_argument", DEFAULTS, 1),
        (extra("--fail-swap-on false"), "kubelet.bad_argument", DEFAULTS, 1),
        (extra("--max-pods"), "kubelet.bad_argument", DEFAULTS, 1),
        (extra("--fail-cgroupv1=false"), "kubelet.bad_argument", DEFAULTS, 1),
        (extra("--feature-gates=EphemeralContainers=true"), "kubelet.bad_value", DEFAULTS, 1),
        ({CONFIG_YAML: SYSTEMD + "featureGates:\n  CPUManager: false\n"}, "kubelet.bad_value", CONFIG_YAML, 5),
        (extra("--container-runtime-endpoint=/run/other/containerd.sock"), "kubelet.no_runtime", DEFAULTS, 1),
        ({CONFIG_YAML: SYSTEMD + "MaxPods: 1\n"}, "kubelet.unknown_key", CONFIG_YAML, 4),
        ({CONFIG_YAML: SYSTEMD + "maxPods: '1'\n"}, "kubelet.broken_config", CONFIG_YAML, 4),
        ({CONFIG_YAML: "cgroupDriver: systemd\n"}, "kubelet.broken_config", CONFIG_YAML, None),
        ({CONFIG_YAML: None}, "kubelet.broken_config", CONFIG_YAML, None),
    ],
)
def test_one_fault_gives_one_finding_at_its_line(tmp_path, files, finding, path, line):
    assert places(audit(containerd_node(tmp_path, files))) == [(finding, path, line)]


@pytest.mark.parametrize(
    ("docker", "layers", "text", "driver", "findings"),
    [
        ("19.03.15", (), "{}", "cgroupfs", ["cgroup.driver_mismatch"]),
        ("20.10.24", (), "{}", "systemd", []),
        (
            "20.10.24",
            ("cgroup-v1",),
            '{"exec-opt": ["native.cgroupdriver=systemd"]}',
            "cgroupfs",
            ["docker.ignored_key", "cgroup.driver_mismatch"],
        ),
        (
            "28.5.2",
            (),
            '{"exec-opts": ["native.cgroupdriver=cgroupfs", " Native.CgroupDriver = systemd"]}',
            "systemd",
            [],
        ),
        ("28.5.2", (), '{"exec-opts": ["oops"]}', "systemd", ["docker.bad_exec_option"]),
        ("20.10.24", (), '{"log-levl": "warn"}', "systemd", ["docker.unknown_key"]),
        ("20.10.24", (), '{"hosts": ["tcp://127.0.0.1:2375"]}', "systemd", ["docker.flag_and_file"]),
        ("20.10.24", (), "", None, ["docker.broken_config"]),
        ("26.1.5", (), "", "systemd", []),
    ],
)
def test_docker_by_version_and_cgroup_mode(tmp_path, docker, layers, text, driver, findings):
    result = audit(docker_node(tmp_path, {DAEMON_JSON: text}, docker=docker, layers=layers))
    about_docker = [each for each in ids(result) if each != "host.cgroup_v2_unsupported"]
    assert (drivers(result)["runtime"], about_docker) == (driver, findings)


@pytest.mark.parametrize(
    ("kubelet", "gate", "driver"),
    [
        ("1.30.3", "", "cgroupfs"),
        ("1.30.3", "true", "systemd"),
        ("1.31.0", "", "systemd"),
        ("1.33.1", "false", "cgroupfs"),
    ],
)
def test_the_kubelet_asks_the_runtime_by_version_and_gate(tmp_path, kubelet, gate, driver):
    files = CGROUPFS | (extra(f"--feature-gates=KubeletCgroupDriverFromCRI={gate}") if gate else {})
    assert drivers(audit(containerd_node(tmp_path, files, kubelet=kubelet, containerd="2.1.9")))["kubelet"] == driver


def test_a_newer_kubelet_refuses_cgroup_v1_and_an_unseen_one_is_said_so(tmp_path):
    containerd_node(tmp_path, layers=["cgroup-v1"], kubelet="1.34.3")
    assert places(audit(tmp_path, versions={"kubelet": "1.35"})) == [
        ("kubelet.cgroup_v1_refused", "/boot/grub/grub.cfg", 2)
    ]
    assert "outside the releases we know" in str(audit(tmp_path, versions={"kubelet": "1.99"})["unknown"])
    with pytest.raises(NodereadyError, match="quote the version"):
        audit(tmp_path, versions={"kubelet": 1.30})


def test_an_unknown_version_is_not_healthy(tmp_path):
    result = audit(containerd_node(tmp_path, {"/var/lib/dpkg/status": ""}))
    assert ids(result) == [] and {"kubelet.version", "cgroup.drivers"} <= {each["check"] for each in result["unknown"]}


def test_a_symptom_follows_its_cause(tmp_path):
    crashing = process("", None, pid=0, state="activating", detail="auto-restart", answer=None)
    node = LocalTransport(booted(services={"kubelet.service": crashing}))
    findings = audit(containerd_node(tmp_path, extra("--container-runtime=remote")), transport=node)["findings"]
    assert [(each["id"], each["caused_by"]) for each in findings if each["severity"] == "error"] == [
        ("kubelet.removed_flag", None),
        ("unit.not_running", "kubelet.removed_flag"),
    ]


def test_running_now_after_a_restart_and_after_a_reboot_are_kept_apart(tmp_path):
    temporary = "[Service]\nExecStart=\nExecStart=/usr/bin/kubelet $KUBELET_CONFIG_ARGS --cgroup-driver=systemd\n"
    containerd_node(tmp_path, CGROUPFS | {"/run/systemd/system/kubelet.service.d/z.conf": temporary})
    result = audit(tmp_path, transport=LocalTransport(booted("systemd", "cgroupfs")))
    driver = result["node"]["kubelet"]["cgroup_driver"]
    assert [driver[when] for when in ("running", "after_restart", "after_reboot")] == [
        "cgroupfs",
        "systemd",
        "cgroupfs",
    ]
    messages = {each["id"]: each["message"] for each in result["findings"]}
    assert messages["cgroup.driver_mismatch"].startswith("After the next reboot")
    assert {"cgroup.not_restarted", "cgroup.running_mismatch"} <= messages.keys()


def test_a_file_edited_after_the_start_and_a_daemon_that_hangs(tmp_path):
    hung = process("/usr/bin/containerd", None, started=1.0, answer={"state": "no_answer", "detail": NO_ANSWER})
    result = audit(containerd_node(tmp_path), transport=LocalTransport(booted(services={"containerd.service": hung})))
    assert ("unit.not_restarted", CONFIG_TOML, None) in places(result)
    assert result["findings"][0]["message"] == f"containerd.service hangs: {NO_ANSWER}."


def test_a_waiver_holds_until_it_expires(tmp_path):
    containerd_node(tmp_path, CGROUPFS)
    waiver = {"id": "cgroup.driver_mismatch", "reason": "being replaced", "expires": "2999-01-01"}
    result = audit(tmp_path, waivers=[waiver])
    assert ids(result) == [] and result["waived"][0]["reason"] == "being replaced"
    assert not repair(tmp_path, waivers=[waiver])["changed"]
    assert (
        "waiver ended on 2020-01-01"
        in audit(tmp_path, waivers=[waiver | {"expires": "2020-01-01"}])["findings"][0]["message"]
    )
    with pytest.raises(NodereadyError, match="must be a date"):
        audit(tmp_path, waivers=[waiver | {"expires": "soon"}])


def test_only_and_skip_take_ids_and_families_and_refuse_a_typo(tmp_path):
    containerd_node(tmp_path, CGROUPFS | extra("--logtostderr"))
    assert repair(tmp_path, check=True, only=["kubelet"])["files"] == [DEFAULTS]
    skipped = repair(tmp_path, check=True, skip=["kubelet.removed_flag"])
    assert skipped["files"] == [CONFIG_YAML] and skipped["remaining"][0]["reason"] == "it is in `skip`"
    with pytest.raises(NodereadyError, match="neither the id"):
        repair(tmp_path, skip=["kubelets"])


def test_a_fix_that_would_be_refused_is_not_called_repairable(tmp_path):
    unit = "[Service]\nExecStart=\nExecStart=/usr/sbin/dockerd --exec-opt native.cgroupdriver=cgroupfs\n"
    (finding,) = [
        f
        for f in audit(docker_node(tmp_path, {f"{UNITS}/docker.service.d/a.conf": unit}))["findings"]
        if f["id"] == "docker.flag_and_file"
    ]
    assert not finding["repairable"] and "only you can say" in finding["remedy"]


def test_a_file_that_changes_between_read_and_write_is_read_again(tmp_path):
    class Racing(LocalTransport):
        def __call__(self, module, request):
            if module == "_apply" and "_apply" not in self.calls:
                write_tree(tmp_path, {CONFIG_YAML: CGROUPFS[CONFIG_YAML] + "maxPods: 7\n"})
            return super().__call__(module, request)

    repair(containerd_node(tmp_path, CGROUPFS), transport=Racing())
    assert read_tree(tmp_path)[CONFIG_YAML].decode() == SYSTEMD + "maxPods: 7\n"


def test_an_interrupted_change_is_reported_and_then_undone_first(tmp_path):
    repair(containerd_node(tmp_path, CGROUPFS))
    backup = tmp_path / "var/lib/nodeready/backups/000001.applied.json"
    backup.rename(backup.with_name("000001.writing.json"))
    assert ids(audit(tmp_path)) == ["host.interrupted_change"]
    assert "interrupted change" in repair(tmp_path)["notes"][-1]
    assert ids(audit(tmp_path)) == []


HOSTILE = {
    "loop": lambda path: path.symlink_to(path.name),
    "fifo": os.mkfifo,
    "directory": lambda path: path.mkdir(),
    "huge": lambda path: path.write_bytes(b"#" * 2_000_000),
    "deep": lambda path: path.write_text({".toml": "a = ", ".env": "a.b="}.get(path.suffix, "") + "[" * 100_000),
    "binary": lambda path: path.write_bytes(b"\xff\xfe\x00CANARY\x80\n"),
}


@pytest.mark.parametrize("kind", HOSTILE)
@pytest.mark.parametrize("path", [CONFIG_YAML, CONFIG_TOML, DAEMON_JSON, FLAGS_ENV, DROPIN])
def test_a_hostile_file_is_named_and_left_alone(tmp_path, kind, path):
    (docker_node if path == DAEMON_JSON else containerd_node)(tmp_path, {path: ""})
    (tmp_path / path[1:]).unlink()
    HOSTILE[kind](tmp_path / path[1:])
    original, result = read_tree(tmp_path), audit(tmp_path)
    assert path in json.dumps([result["findings"], result["unknown"]]) and "CANARY" not in json.dumps(result)
    assert not repair(tmp_path)["changed"] and read_tree(tmp_path) == original
