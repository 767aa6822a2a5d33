"""Values that a daemon can decode and then refuses: the audit finds them, and the `*_config` modules write none."""

import json

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import Refusal

from tests.support import nodes
from tests.support.modules import audit, ids, run_module
from tests.support.runtime_nodes import MAIN, V3, containerd_node, crio_node, docker_node, finding, handler
from tests.support.trees import read_tree

CRIO_FILE, CRIO_FLAGS = "/etc/crio/crio.conf.d/50-site.conf", "/etc/default/crio"
CONTAINERD_UNIT = "/etc/systemd/system/containerd.service.d/flags.conf"
NODES = {
    "kubelet_config": lambda root: nodes.containerd_node(root, kubelet="1.34.3"),
    "containerd_config": lambda root: containerd_node(root, "2.1.4", {MAIN: "version = 3\n" + handler(V3)}),
    "crio_config": lambda root: crio_node(root, "1.34.2"),
    "docker_config": docker_node,
}


def nested(name, value):
    for key in reversed(name.split(".")):
        value = {key: value}
    return value


@pytest.mark.parametrize(
    ("module", "name", "refused", "taken"),
    [
        ("kubelet_config", "maxPods", -5, 200),
        ("kubelet_config", "containerLogMaxFiles", 1, 2),
        ("kubelet_config", "containerLogMaxSize", "10MB", "20Mi"),
        ("kubelet_config", "memorySwap.swapBehavior", "UnlimitedSwap", "LimitedSwap"),
        ("kubelet_config", "featureGates.SidecarContainers", False, True),
        ("containerd_config", "cri.containerd.runtimes.runc.io_type", "pipe", "streaming"),
        ("containerd_config", "cri.drain_exec_sync_io_timeout", "5", "5s"),
        ("crio_config", "runtime.log_level", "verbose", "debug"),
        ("crio_config", "runtime.log_size_max", 100, 8192),
        ("crio_config", "runtime.default_ulimits", ["nofile=2:1"], ["nofile=1:2"]),
        ("crio_config", "image.image_volumes", "mount", "bind"),
        ("docker_config", "log-opts.max-size", "ten", "10m"),
        ("docker_config", "log-opts.mode", "nonblocking", "non-blocking"),
    ],
)
def test_a_module_refuses_the_value_and_writes_its_twin(tmp_path, module, name, refused, taken):
    root = NODES[module](tmp_path)
    before = read_tree(root)
    with pytest.raises(Refusal, match=name.rpartition(".")[2]):
        run_module(module, root, settings=nested(name, refused))
    assert read_tree(root) == before
    assert run_module(module, root, settings=nested(name, taken))["changed"]


def test_crio_config_refuses_a_key_of_other_releases(tmp_path):
    with pytest.raises(Refusal, match="ignores short_name_mode"):
        run_module("crio_config", crio_node(tmp_path, "1.29.4"), settings={"image": {"short_name_mode": "disabled"}})


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--log-level=debug --enable-metrics", None),
        ("--log-levle=debug", "is it --log-level?"),
        ("--enable-metrics=maybe", "true or false"),
        ("--enable-metrics true", "not a flag"),
        ("--log-format=yaml", "text or json"),
        ("--metrics-port", "a number"),
    ],
)
def test_the_flags_of_crio(tmp_path, flags, words):
    result = audit(crio_node(tmp_path, "1.34.2", {CRIO_FLAGS: f'CRIO_CONFIG_OPTIONS="{flags}"\n'}))
    assert ids(result) == ["crio.bad_argument"] * bool(words)
    assert not words or words in finding(result, "crio.bad_argument")["message"]


def test_a_flag_of_a_later_crio_is_unknown_and_no_error(tmp_path):
    result = audit(crio_node(tmp_path, "1.45.0", {CRIO_FLAGS: "CRIO_CONFIG_OPTIONS=--new-thing=1\n"}))
    assert ids(result) == []
    assert "crio.arguments" in [each["check"] for each in result["unknown"]]


@pytest.mark.parametrize(("name", "severity"), [("crun", "error"), ("other", "warning")])
def test_crio_stops_only_for_its_default_handler(tmp_path, name, severity):
    text = f'[crio.runtime]\ndefault_runtime = "crun"\n[crio.runtime.runtimes.{name}]\nruntime_type = "runc"\n'
    found = finding(audit(crio_node(tmp_path, "1.34.2", {CRIO_FILE: text})), "crio.bad_setting")
    assert (found["severity"], found["path"], found["line"]) == (severity, CRIO_FILE, 4)


@pytest.mark.parametrize(
    ("flags", "is_refused"),
    [("-l debug", False), ("--log-level=loud", True), ("--debug", True), ("--config", True)],
)
def test_the_flags_of_containerd(tmp_path, flags, is_refused):
    unit = f"[Service]\nExecStart=\nExecStart=/usr/bin/containerd {flags}\n"
    result = audit(nodes.containerd_node(tmp_path, {CONTAINERD_UNIT: unit}))
    assert ("containerd.bad_argument" in ids(result)) == is_refused


@pytest.mark.parametrize(
    ("version", "expected"), [("2.3.0", {"reference.missing"}), ("2.4.0", {"containerd.unknown_key"})]
)
def test_bin_dir_is_lost_in_containerd_2_4(tmp_path, version, expected):
    """The plugins are in /opt/cni/bin, where only 2.4 then looks."""
    text = f'version = 3\n{handler(V3)}[{V3}.cni]\nbin_dir = "/usr/libexec/cni"\n'
    found = ids(audit(containerd_node(tmp_path, version, {MAIN: text})))
    assert set(found) == expected


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"log-driver": "local", "log-opts": {"max-size": "10m", "max-file": "3"}}, None),
        ({"log-driver": "a-plugin", "log-opts": {"its-own": "1"}}, None),
        ({"log-driver": "journald", "log-opts": {"max-size": "10m"}}, "does not start"),
        ({"log-opts": {"max-buffer-size": "4m"}}, "does not start"),
        ({"log-opts": {"compress": "true"}}, "can start no container"),
        ({"log-driver": "json"}, "spelt json-file"),
    ],
)
def test_the_log_options_of_docker(tmp_path, settings, words):
    found = audit(docker_node(tmp_path, {nodes.DAEMON_JSON: json.dumps(settings)}))["findings"]
    messages = [each["message"] for each in found if each["id"] == "docker.bad_value"]
    assert len(messages) == bool(words)
    assert all(words in each for each in messages)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('[crio.runtime]\ntimezone = "Local"', []),
        ('[crio.runtime]\ntimezone = "Europe/Nowhere"', ["reference.missing"]),
        ('[crio.runtime]\nrdt_config_file = "/gone"', []),
        ('[crio]\nstorage_driver = "overlayfs"', ["crio.bad_setting"]),
        ('[crio]\nstorage_option = ["overlay.mountopt"]', ["crio.bad_setting"]),
        ('[crio]\nstorage_option = ["overlay.mountopt=nodev"]', []),
        ('[crio]\nstorage_driver = "vfs"\nstorage_option = ["overlay.mountopt=nodev"]', ["crio.bad_setting"]),
        ('[crio.stats]\nincluded_pod_metrics = ["all", "cpu"]', ["crio.bad_setting"]),
        ("[crio.metrics]\nmetrics_collectors = 1", ["crio.broken_config"]),
        ('[crio.network]\ncni_status_grace_period = "30s"', []),
        ("[crio.network]\ncni_status_grace_period = -1", ["crio.bad_setting"]),
    ],
)
def test_what_stops_crio_1_36(tmp_path, text, expected):
    assert ids(audit(crio_node(tmp_path, "1.36.3", {CRIO_FILE: text})), "error") == expected
