"""Answers of real dockerd and real kubelets that the differential tests brought to light."""

import json

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import Refusal

from tests.support.modules import audit, drivers, ids, repair, run_module
from tests.support.nodes import CONFIG_YAML, KUBELET_CONFIG, containerd_node
from tests.support.trees import build_node, load_cases, read_tree

CASES = load_cases("cgroup")
SYSTEMD = {"exec-opts": ["native.cgroupdriver=systemd"]}
HEADER = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n"


def healthy(runtime):
    """The first case in which this runtime and the kubelet agree on systemd."""
    agreed = {"runtime": "systemd", "kubelet": "systemd"}
    return next(
        c for c in CASES.values() if runtime in c["layers"] and c.get("drivers") == agreed and "finding" not in c
    )


def docker_node(root, config, flags="", files=None):
    text = config if isinstance(config, str) else json.dumps(config)
    command = f"[Service]\nExecStart=\nExecStart=/usr/sbin/dockerd {flags}\n"
    own = {"/etc/docker/daemon.json": text, "/etc/systemd/system/docker.service.d/zz.conf": command}
    case = healthy("docker")
    return build_node(root, **{**case, "files": {**case.get("files", {}), **own, **(files or {})}})


def kubelet_node(root, flags, files=None):
    case = healthy("containerd")
    own = {"/etc/default/kubelet": f"KUBELET_EXTRA_ARGS={flags}\n", **(files or {})}
    return build_node(root, **{**case, "files": {**case.get("files", {}), **own}})


def errors(root, **versions):
    return ids(audit(root, versions=versions), "error")


@pytest.mark.parametrize(
    ("settings", "flags", "expected"),
    [
        ({}, "stray", ["docker.bad_argument"]),
        ({}, "--cgroup-driver=systemd", ["docker.bad_argument"]),
        ({}, "--log-levels=warn", ["docker.bad_argument"]),
        ({}, "--log-level", ["docker.bad_argument"]),
        ({"debug": "false"}, "", ["docker.broken_config"]),
        ({"labels": "a=b"}, "", ["docker.broken_config"]),
        ({"max-concurrent-downloads": "3"}, "", ["docker.broken_config"]),
        ({"log-opts": {"max-file": 3}}, "", ["docker.broken_config"]),
        ({"default-runtime": "nvidia"}, "", ["docker.bad_value"]),
        ({"cgroup-parent": "pods"}, "", ["docker.bad_value"]),
        ({"cgroup-parent": "pods.slice", "labels": None, "default-shm-size": "64M"}, "-D -l warn", []),
        ({"default-runtime": "nvidia"}, "--add-runtime nvidia=/usr/sbin/runc", []),
        ({"runtimes": {"nvidia": {"path": "/usr/sbin/runc"}}}, "--default-runtime=nvidia", []),
    ],
)
def test_what_stops_dockerd(tmp_path, settings, flags, expected):
    assert errors(docker_node(tmp_path, SYSTEMD | settings, flags)) == expected


def test_a_flag_that_may_be_a_vendors_is_unknown(tmp_path):
    result = audit(docker_node(tmp_path, SYSTEMD, "--signature-verification=false"))
    assert ids(result, "error") == []
    assert "docker.arguments" in [each["check"] for each in result["unknown"]]


def test_only_old_dockerd_ignores_text_after_the_object(tmp_path):
    root = docker_node(tmp_path, json.dumps(SYSTEMD) + "{}")
    assert errors(root, docker="20.10.24") == []
    assert errors(root, docker="26.1.5") == ["docker.broken_config"]


def test_no_change_to_systemd_under_a_cgroup_parent_that_would_stop_dockerd(tmp_path):
    before = read_tree(docker_node(tmp_path, {"cgroup-parent": "pods", "exec-opts": ["native.cgroupdriver=cgroupfs"]}))
    with pytest.raises(Refusal, match=r"cgroup-parent at /etc/docker/daemon\.json:1 must end in \.slice"):
        run_module("cgroup_driver", tmp_path, driver="systemd")
    assert read_tree(tmp_path) == before


@pytest.mark.parametrize("spelling", ["Systemd", ""])
def test_the_kubelet_takes_a_misspelt_driver_as_cgroupfs(tmp_path, spelling):
    root, versions = kubelet_node(tmp_path, f"--cgroup-driver={spelling}"), {"containerd": "1.7.24"}
    result = audit(root, versions=versions)
    assert drivers(result) == {"runtime": "systemd", "kubelet": "cgroupfs"}
    assert ids(result) == ["kubelet.bad_value", "cgroup.driver_mismatch"]
    repair(root, versions=versions)
    assert ids(audit(root, versions=versions), "error") == []
    assert "--cgroup-driver=systemd" in (root / "etc/default/kubelet").read_text()


@pytest.mark.parametrize(
    ("flag", "starts"),
    [("--max-pods=many", False), ("--max-pods=0x10", True), ("--fail-swap-on=no", False), ("--fail-swap-on=F", True)],
)
def test_numeric_and_boolean_kubelet_flags(tmp_path, flag, starts):
    assert errors(kubelet_node(tmp_path, flag)) == ([] if starts else ["kubelet.bad_value"])


@pytest.mark.parametrize(
    ("flag", "expected"), [("--config=/etc/k/a.conf", []), ("--config-dir=/etc/k", ["kubelet.broken_config"])]
)
def test_a_key_given_twice_is_fatal_in_a_drop_in_only(tmp_path, flag, expected):
    root = kubelet_node(tmp_path, flag, {"/etc/k/a.conf": HEADER + "cgroupDriver: systemd\n" * 2})
    assert errors(root, kubelet="1.34.3") == expected


def test_a_locked_gate_in_the_file_stops_the_kubelet_although_a_flag_overrides_it(tmp_path):
    files = {
        CONFIG_YAML: f"{KUBELET_CONFIG}cgroupDriver: systemd\nfeatureGates: {{KubeletCgroupDriverFromCRI: false}}\n",
        "/etc/default/kubelet": "KUBELET_EXTRA_ARGS=--feature-gates=KubeletCgroupDriverFromCRI=true\n",
    }
    assert ids(audit(containerd_node(tmp_path, files, kubelet="1.34.3"))) == ["kubelet.bad_value"]
