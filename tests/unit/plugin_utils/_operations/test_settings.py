import json

import pytest
import yaml
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import Refusal

from tests.support.modules import audit, ids, repair, run_module, with_node
from tests.support.nodes import CONFIG_YAML, DAEMON_JSON, KUBELET_CONFIG, UNITS, containerd_node, docker_node
from tests.support.trees import read_tree

DEFAULTS = "/etc/default/kubelet"
SYSTEMD = KUBELET_CONFIG + "cgroupDriver: systemd\n"
OPTIONS = f"{UNITS}/docker.service.d/options.conf"


def configure(module, root, settings):
    result = run_module(module, root, settings=settings)
    assert not run_module(module, root, settings=settings)["changed"]
    assert ids(audit(root)) == []
    return result


def effective(root):
    return with_node(root, lambda node: {name: each.value for name, each in node.kubelet.settings.items()})


def test_kubelet_settings_merge_into_the_file_and_say_that_kubeadm_rewrites_it(tmp_path):
    text = KUBELET_CONFIG + "cgroupDriver: systemd  # ours\nevictionHard:\n  nodefs.available: 5%\nmaxPods: 5\n"
    containerd_node(tmp_path, {CONFIG_YAML: text})
    result = configure("kubelet_config", tmp_path, {"evictionHard": {"memory.available": "1Gi"}, "maxPods": None})
    assert read_tree(tmp_path)[CONFIG_YAML].decode() == text.replace("maxPods: 5", "  memory.available: 1Gi")
    assert result["restart_required"] == ["kubelet.service"] and "ConfigMap" in result["notes"][0]


def test_a_kubelet_flag_that_wins_is_the_place_edited(tmp_path):
    gates = "--feature-gates=NodeSwap=true,MemoryQoS=true"
    flags = f"--max-pods 5 --eviction-hard=nodefs.available<5% {gates} --fail-swap-on --port=1"
    containerd_node(tmp_path, {DEFAULTS: f"KUBELET_EXTRA_ARGS={flags}\n"})
    wishes = {"maxPods": 9, "evictionHard": {"memory.available": "10%"}, "failSwapOn": False, "port": None}
    configure(
        "kubelet_config",
        tmp_path,
        wishes | {"featureGates": {"NodeSwap": None, "MemoryQoS": False, "QOSReserved": True}},
    )
    assert read_tree(tmp_path)[DEFAULTS] == (
        b"KUBELET_EXTRA_ARGS=--max-pods 9 --eviction-hard=nodefs.available<5%,memory.available<10% "
        b"--feature-gates=MemoryQoS=false --fail-swap-on=false\n"
    )
    assert yaml.safe_load(read_tree(tmp_path)[CONFIG_YAML])["featureGates"] == {"QOSReserved": True}


@pytest.mark.parametrize(("kubelet", "flag"), [("1.29.4", b"--max-pods=9"), ("1.34.3", b"--config-dir=")])
def test_on_an_image_a_kubelet_setting_goes_where_kubeadm_leaves_it(tmp_path, kubelet, flag):
    configure("kubelet_config", containerd_node(tmp_path, joined=False, kubelet=kubelet), {"maxPods": 9})
    assert flag in read_tree(tmp_path)[DEFAULTS] and CONFIG_YAML not in read_tree(tmp_path)
    assert effective(tmp_path)["maxPods"] == 9


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"maxpods": 1}, "did you mean maxPods"),
        ({"maxPods": "1"}, "must be a number"),
        ({"failCgroupV1": False}, "came in 1.31"),
        ({"cgroupDriver": "cgroupfs"}, "cgroup.driver_mismatch"),
        ({"authentication": {"anonymous": {"enabled": "false"}}}, "anonymous.enabled must be true or false"),
        ({"authentication": {"anonymous": False}}, "authentication.anonymous must be a mapping"),
        ({"authentication": {"anonymus": {"enabled": False}}}, "did you mean anonymous"),
        ({"authorization": {"webhook": {"cacheAuthorizedTTL": 300}}}, "must be a duration"),
        ({"logging": {"verbosity": "4"}}, "logging.verbosity must be a number"),
        ({"systemReserved": {"storage": "1Gi"}}, "ephemeral-storage"),
        ({"evictionSoft": {"memory.available": "1Gi"}}, "evictionSoftGracePeriod"),
        ({"evictionHard": {"memory.available": "500MB"}}, "such as 500Mi"),
        ({"evictionHard": {"memory.availble": "500Mi"}}, "no eviction signal"),
        ({"kubeReserved": {"memory": "1GB"}}, "such as 500Mi"),
        ({"imageGCHighThresholdPercent": 75}, "imageGCLowThresholdPercent"),
    ],
)
def test_kubelet_settings_that_would_not_work_are_refused(tmp_path, settings, cause):
    with pytest.raises(Refusal, match=cause):
        run_module("kubelet_config", containerd_node(tmp_path), settings=settings)


def test_a_whole_kubelet_configuration_can_be_pasted(tmp_path):
    pasted = KUBELET_CONFIG + (
        "authentication: {anonymous: {enabled: false}, webhook: {cacheTTL: 0s, enabled: true}}\n"
        "authorization: {mode: Webhook, webhook: {cacheAuthorizedTTL: 0s}}\n"
        "logging: {flushFrequency: 0, options: {json: {infoBufferSize: '0'}}, verbosity: 0}\n"
        "evictionHard: {nodefs.available: 0%, memory.available: 1.5Gi, pid.available: 1k}\n"
        "evictionSoft: {memory.available: 7.5%, nodefs.available: 0%}\n"
        "evictionSoftGracePeriod: {memory.available: 1m}\n"
        "kubeReserved: {cpu: 70m, memory: '1e9', pid: '1000'}\n"
        "imageGCHighThresholdPercent: 75\nimageGCLowThresholdPercent: 70\n"
    )
    assert configure("kubelet_config", containerd_node(tmp_path), yaml.safe_load(pasted))["changed"]


@pytest.mark.parametrize(
    ("files", "wanted"),
    [
        ({CONFIG_YAML: SYSTEMD + "authentication: {webhook: {enabled: 'true'}}\n"}, "kubelet.broken_config"),
        ({CONFIG_YAML: SYSTEMD + "evictionSoft: {memory.available: 1Gi}\n"}, "kubelet.bad_value"),
        ({DEFAULTS: "KUBELET_EXTRA_ARGS=--image-gc-high-threshold=80\n"}, "kubelet.bad_value"),
        ({DEFAULTS: "KUBELET_EXTRA_ARGS=--eviction-hard=memory.available<1GB\n"}, "kubelet.bad_value"),
    ],
)
def test_the_audit_knows_what_kubelet_config_refuses(tmp_path, files, wanted):
    assert ids(audit(containerd_node(tmp_path, files)), "error") == [wanted]


def test_on_an_image_the_other_half_of_a_pair_may_come_from_the_cluster(tmp_path):
    files = {DEFAULTS: "KUBELET_EXTRA_ARGS=--image-gc-high-threshold=70 --eviction-soft=memory.available<1Gi\n"}
    assert ids(audit(containerd_node(tmp_path, files, joined=False))) == []


def test_a_driver_that_the_runtime_overrides_is_refused(tmp_path):
    containerd_node(tmp_path, kubelet="1.34.3", containerd="2.1.9")
    with pytest.raises(Refusal, match="cgroup_driver"):
        run_module("kubelet_config", tmp_path, settings={"cgroupDriver": "cgroupfs"})
    assert not run_module("kubelet_config", tmp_path, settings={"cgroupDriver": "systemd"})["changed"]


def test_docker_flags_move_into_the_file_and_lose_nothing(tmp_path):
    command = "[Service]\nExecStart=\nExecStart=/usr/sbin/dockerd -H fd:// --log-opt max-file=4 -l warn --mtu=1400\n"
    docker_node(tmp_path, {OPTIONS: command})
    result = configure("docker_config", tmp_path, {"log-opts": {"tag": "CANARY"}, "log-level": None, "mtu": 1400})
    assert json.loads(read_tree(tmp_path)[DAEMON_JSON])["log-opts"] == {"max-file": "4", "tag": "CANARY"}
    assert read_tree(tmp_path)[OPTIONS].endswith(b"dockerd -H fd:// --mtu=1400\n")
    assert "CANARY" not in json.dumps(result)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"log-opt": {"a": "b"}}, "did you mean log-opts"),
        ({"exec-opts": None}, "cgroup.driver_mismatch"),
        ({"log-opts": {"max-file": 3}}, "takes text"),
        ({"live-restore": "true"}, "true or false"),
        ({"features": {"buildkit": "true"}}, "true or false"),
        ({"dns": [1]}, "a list of text"),
        ({"runtimes": {"nvidia": "/usr/bin/nvidia-container-runtime"}}, "a mapping"),
        ({"default-address-pools": {"base": "10.0.0.0/8"}}, "a list"),
        ({"default-address-pools": [{"base": "10.0.0.0/8", "size": "24"}]}, "a number"),
        ({"default-ulimits": {"nofile": {"Name": "nofile", "Hard": "1", "Soft": 1}}}, "numbers"),
        ({"http-proxy": "http://proxy"}, "under proxies"),
        ({"proxies": {"http_proxy": "http://proxy"}}, "did you mean http-proxy"),
        ({"registry-mirrors": ["mirror.example"]}, "https://"),
        ({"registry-mirrors": ["https://me:pw@mirror.example"]}, "no password"),
        ({"log-level": "verbose"}, "log-level"),
        ({"config-file": "/etc/other.json"}, "only as a flag"),
    ],
)
def test_docker_settings_that_would_not_work_are_refused(tmp_path, settings, cause):
    with pytest.raises(Refusal, match=cause):
        run_module("docker_config", docker_node(tmp_path), settings=settings)


def flagged_docker(root, flags, config=None, docker="26.1.5"):
    config = {"exec-opts": ["native.cgroupdriver=systemd"], **(config or {})}
    unit = f"[Service]\nExecStart=\nExecStart=/usr/sbin/dockerd {flags}\n"
    return docker_node(root, {OPTIONS: unit, DAEMON_JSON: json.dumps(config)}, docker=docker)


@pytest.mark.parametrize(
    ("flags", "config", "settings", "flags_after", "config_after"),
    [
        ("--add-runtime a=/a --add-runtime b=/b", {}, {"runtimes": {"a": None}}, " --add-runtime b=/b", {}),
        ("--log-opt tag=1 --log-opt tag=2", {}, {"log-opts": {"tag": "1"}}, "", {"log-opts": {"tag": "1"}}),
        ("--mtu=1400", {"mtu": 1300}, {"mtu": 1400}, "", {"mtu": 1400}),
        (
            "--http-proxy=a --no-proxy=c",
            {},
            {"proxies": {"http-proxy": "b"}},
            " --no-proxy=c",
            {"proxies": {"http-proxy": "b"}},
        ),
        ("--http-proxy=a --no-proxy=c", {}, {"proxies": None}, "", {}),
        ("--http-proxy=a", {}, {"proxies": {"http-proxy": "a"}}, " --http-proxy=a", {}),
    ],
)
def test_no_docker_flag_outlives_a_setting(tmp_path, flags, config, settings, flags_after, config_after):
    configure("docker_config", flagged_docker(tmp_path, flags, config), settings)
    assert read_tree(tmp_path)[OPTIONS].decode().endswith(f"dockerd{flags_after}\n")
    assert json.loads(read_tree(tmp_path)[DAEMON_JSON]) == {
        "exec-opts": ["native.cgroupdriver=systemd"],
        **config_after,
    }


def test_a_proxy_in_both_places_stops_dockerd_and_is_repaired(tmp_path):
    flagged_docker(tmp_path, "--http-proxy=http://me:CANARY@a", {"proxies": {"http-proxy": "http://me:CANARY@a"}})
    result = audit(tmp_path)
    assert ids(result) == ["docker.flag_and_file"] and "CANARY" not in json.dumps(result)
    repair(tmp_path, only=["docker"])
    assert ids(audit(tmp_path)) == []


def test_dockers_documented_mappings_are_taken(tmp_path):
    settings = {
        "registry-mirrors": ["https://mirror.example/", "HTTP://10.0.0.1:5000"],
        "log-level": "WARN",
        "features": {"containerd-snapshotter": True},
        "runtimes": {"nvidia": {"path": "nvidia-container-runtime", "args": []}},
        "default-address-pools": [{"base": "10.0.0.0/8", "size": 24}],
        "default-ulimits": {"memlock": {"Name": "memlock", "Hard": -1, "Soft": -1}},
        "proxies": {"https-proxy": "http://proxy", "no-proxy": "localhost"},
    }
    assert configure("docker_config", flagged_docker(tmp_path, "-H fd://"), settings)["changed"]
