"""Drift is a change of meaning, and no setting escapes it by being hidden."""

import json

import pytest

from tests.support.modules import run_module
from tests.support.nodes import CONFIG_TOML, CONFIG_YAML, DAEMON_JSON, KUBELET_CONFIG, UNITS
from tests.support.stored import STORED, stored_node
from tests.support.trees import read_tree, write_tree

SYSCTLS = "/etc/sysctl.d/60-kubernetes.conf"
ROOT_MOUNT = "/dev/vda1 / ext4 defaults 0 1\n"


def kubelet(line):
    return {CONFIG_YAML: f"{KUBELET_CONFIG}cgroupDriver: systemd\n{line}\n"}


def docker(**settings):
    return {DAEMON_JSON: json.dumps({key.replace("_", "-"): value for key, value in settings.items()})}


def containerd(line):
    return {CONFIG_TOML: f'version = 2\n[plugins."io.containerd.grpc.v1.cri"]\n{line}\n'}


def unit(line):
    return {f"{UNITS}/containerd.service.d/site.conf": f"[Service]\n{line}\n"}


def fstab(line):
    return {"/etc/fstab": f"{ROOT_MOUNT}{line}\n"}


def drift(tmp_path, old, new):
    layers, path = ["docker"] if DAEMON_JSON in old else [], str(tmp_path / "baseline.json")
    run_module("node_baseline", stored_node(tmp_path / "old", *layers, files=old), path=path)
    result = run_module("node_baseline", stored_node(tmp_path / "new", *layers, files=new), path=path, state="compared")
    assert result["unknown"] == []
    return [(each["id"], each["severity"], each["message"]) for each in result["findings"]]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (kubelet("syncFrequency: 60s"), kubelet("syncFrequency: 1m0s")),
        (kubelet("imageMinimumGCAge: 1.5h"), kubelet("imageMinimumGCAge: 90m")),
        (kubelet("kubeReserved: {memory: 1Gi, cpu: 500m}"), kubelet("kubeReserved: {memory: 1024Mi, cpu: '0.5'}")),
        (kubelet("evictionHard: {nodefs.available: 10%}"), kubelet("evictionHard: {nodefs.available: 10.0%}")),
        (kubelet("reservedSystemCPUs: 0-2"), kubelet("reservedSystemCPUs: '2,0,1'")),
        (kubelet("enforceNodeAllocatable: [pods, none]"), kubelet("enforceNodeAllocatable: [none, pods]")),
        (kubelet("staticPodPath: /etc/pods"), kubelet("staticPodPath: /etc/pods/")),
        (containerd('stream_idle_timeout = "4h"'), containerd('stream_idle_timeout = "4h0m0s"')),
        (docker(log_opts={"max-size": "10m"}), docker(log_opts={"max-size": "10MB"})),
        (unit("LimitNOFILE=1024"), unit("LimitNOFILE=1024:1024")),
        (unit("Environment=NO_PROXY=a.example,b.example"), unit("Environment=NO_PROXY=b.example,a.example")),
        (unit("Environment=PRIVATE=192.0.2.7"), unit("Environment=PRIVATE=192.0.2.8")),
        (fstab("UUID=0a-1b none swap sw 0 0"), fstab("UUID=2c-3d none swap sw 0 0")),
        (fstab(""), fstab("/swap.img none swap sw,noauto 0 0")),
        ({SYSCTLS: "net.ipv4.ip_forward = 1\n"}, {SYSCTLS: "net/ipv4/ip_forward=0\nnet/ipv4/ip_forward=1\n"}),
    ],
    ids=lambda files: next(iter(files.values())).splitlines()[-1],
)
def test_another_spelling_is_no_drift(tmp_path, old, new):
    assert drift(tmp_path, old, new) == []


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (kubelet("tlsMinVersion: VersionTLS13"), kubelet("tlsMinVersion: VersionTLS10"), '13" to "VersionTLS10"'),
        (kubelet("reservedSystemCPUs: 0-1"), kubelet("reservedSystemCPUs: 0-3"), '"0-1" to "0-3"'),
        (kubelet("hairpinMode: hairpin-veth"), kubelet("hairpinMode: none"), '"hairpin-veth" to "none"'),
        (kubelet("syncFrequency: 60s"), kubelet("syncFrequency: 60m"), '"60s" to "60m"'),
        (kubelet("kubeReserved: {memory: 1Gi}"), kubelet("kubeReserved: {memory: 1G}"), '"1Gi" to "1G"'),
        (kubelet("clusterDNS: [192.0.2.1, 192.0.2.2]"), kubelet("clusterDNS: [192.0.2.2, 192.0.2.1]"), "clusterDNS"),
        (docker(bip="172.30.0.1/16"), docker(bip="172.31.0.1/16"), "172.31.0.1/16"),
        (docker(min_api_version="1.1"), docker(min_api_version="1.10"), '"1.10"'),
        (docker(default_address_pools=[{"size": 24}]), docker(default_address_pools=[{"size": 26}]), '"size": 26'),
        (containerd('cni.ip_pref = "ipv4"'), containerd('cni.ip_pref = "ipv6"'), '"ipv6"'),
        (unit("Environment=HTTP_PROXY=http://u:p@a.example"), unit("Environment=HTTP_PROXY=http://u:p@b"), "*@b"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_another_value_is_drift(tmp_path, old, new, words):
    ((name, _, message),) = drift(tmp_path, old, new)
    assert name == "drift.setting"
    assert words in message


@pytest.mark.parametrize(
    ("new", "expected", "words"),
    [
        (fstab("/swap.img none swap sw 0 0"), ("drift.swap", "warning"), '/swap.img went from not set to "on"'),
        ({SYSCTLS: None}, ("drift.sysctl", "warning"), 'net.ipv4.ip_forward went from "1" to not set'),
        ({"/etc/sysctl.d/90.conf": "net.ipv4.ip_forward=0"}, ("drift.sysctl", "warning"), 'from "1" to "0"'),
        ({"/etc/sysctl.d/90.conf": "net.ipv4.tcp_fastopen_key=0a-1b"}, ("drift.sysctl", "info"), "to a hidden value"),
        ({"/etc/modules-load.d/kubernetes.conf": "overlay"}, ("drift.kernel_modules", "warning"), "br_netfilter"),
    ],
)
def test_the_host_drifts_too(tmp_path, new, expected, words):
    ((*found, message),) = drift(tmp_path, {}, new)
    assert tuple(found) == expected
    assert words in message


def test_a_section_that_the_baseline_lacks_is_no_drift(tmp_path):
    path = tmp_path / "baseline.json"
    run_module("node_baseline", stored_node(tmp_path / "node"), path=str(path))
    stored = json.loads(path.read_text())
    path.write_text(json.dumps({**stored, "sections": {"swap": {}, "from a later release": {}}}))
    result = run_module(
        "node_baseline", write_tree(tmp_path / "node", {SYSCTLS: None}), path=str(path), state="compared"
    )
    assert (result["findings"], result["unknown"]) == ([], [])


@pytest.mark.parametrize(
    ("file", "old", "new", "is_drift"),
    [(CONFIG_YAML, b"60s", b"1m0s", False), (CONFIG_TOML, b"@second.", b"@third.", True)],
)
def test_a_baseline_of_format_1_is_compared_by_meaning_too(tmp_path, file, old, new, is_drift):
    node = stored_node(tmp_path, "tuned")
    write_tree(node, {file: read_tree(node)[file].replace(old, new)})
    result = run_module("node_baseline", node, path=str(STORED / "baseline-tuned.json"), state="compared")
    assert bool(result["findings"]) == is_drift
