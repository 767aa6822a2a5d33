import random

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import NodereadyError, Refusal

from tests.support.modules import LocalTransport, audit, drivers, ids, repair, run_module, with_node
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
)
from tests.support.trees import LAYERS, read_tree, write_tree

BOTH_SYSTEMD = {"runtime": "systemd", "kubelet": "systemd"}
CGROUPFS = KUBELET_CONFIG + "cgroupDriver: cgroupfs\n"


def kubelet_arguments(root):
    return with_node(root, lambda node: [word.text for word in node.kubelet.launch.arguments])


@pytest.mark.parametrize("kubelet", ["1.18.8", "1.34.3"])
@pytest.mark.parametrize("defaults", ["KUBELET_EXTRA_ARGS=\n", 'KUBELET_EXTRA_ARGS="--v=2"', "# none", None])
def test_on_an_image_the_driver_holds_whatever_kubeadm_writes(tmp_path, kubelet, defaults):
    containerd_node(tmp_path, {"/etc/default/kubelet": defaults, CONFIG_TOML: None}, joined=False, kubelet=kubelet)
    run_module("cgroup_driver", tmp_path)
    flags = LAYERS["joined"][FLAGS_ENV].replace('="', '="--container-runtime=remote ' if kubelet < "1.2" else '="')
    write_tree(tmp_path, {**LAYERS["joined"], CONFIG_YAML: CGROUPFS, FLAGS_ENV: flags})
    assert drivers(audit(tmp_path)) == BOTH_SYSTEMD


def test_a_kubelet_that_asks_the_runtime_gets_no_flag(tmp_path):
    containerd_node(tmp_path, {CONFIG_TOML: None}, joined=False, kubelet="1.34.3", containerd="2.1.9")
    assert run_module("cgroup_driver", tmp_path)["files"] == [CONFIG_TOML]


def test_cgroupfs_on_request_with_restarts_in_order(tmp_path):
    result = run_module("cgroup_driver", docker_node(tmp_path), driver="cgroupfs")
    assert (result["restart_required"], result["disruption"]) == (["docker.service", "kubelet.service"], "drain")
    assert result["before"]["runtime"]["cgroup_driver"]["origin"] == f"{DAEMON_JSON}:2"
    assert drivers(audit(tmp_path)) == {"runtime": "cgroupfs", "kubelet": "cgroupfs"}


def test_a_flag_in_a_packaged_unit_gets_an_override_in_etc(tmp_path):
    unit = "/usr/lib/systemd/system/docker.service"
    packaged = LAYERS["docker"][unit].replace("fd://", "fd:// \\\n  --exec-opt native.cgroupdriver=cgroupfs")
    docker_node(tmp_path, {unit: packaged, DAEMON_JSON: None})
    assert run_module("cgroup_driver", tmp_path)["files"] == [f"{UNITS}/docker.service.d/zz-nodeready-flags.conf"]
    assert drivers(audit(tmp_path)) == BOTH_SYSTEMD


@pytest.mark.parametrize("module", ["cgroup_driver", "node_prepare"])
def test_a_driver_change_under_pods_needs_a_drain(tmp_path, module):
    original = read_tree(containerd_node(tmp_path, {CONFIG_YAML: CGROUPFS, CONFIG_TOML: None}))
    node = LocalTransport(booted("cgroupfs", "cgroupfs"))
    with pytest.raises(Refusal, match="runs pods"):
        run_module(module, tmp_path, transport=node)
    assert read_tree(tmp_path) == original
    assert run_module(module, tmp_path, transport=node, allow_disruption="drain")["changed"]
    again = run_module(module, tmp_path, transport=node)
    assert not again["changed"] and again["restart_required"] == ["containerd.service", "kubelet.service"]


def test_repair_withholds_a_driver_change_under_pods_unless_it_restores_what_runs(tmp_path):
    containerd_node(tmp_path, {CONFIG_YAML: CGROUPFS})
    withheld = repair(tmp_path, transport=LocalTransport(booted("systemd", "cgroupfs")))
    assert not withheld["changed"] and "runs pods" in withheld["remaining"][0]["reason"]
    assert repair(tmp_path, transport=LocalTransport(booted()))["files"] == [CONFIG_YAML]


def test_a_broken_file_is_never_treated_as_empty(tmp_path):
    original = read_tree(docker_node(tmp_path, {DAEMON_JSON: '{\n"a": CANARY}'}))
    with pytest.raises(NodereadyError, match=r"daemon\.json:2: ") as error:
        run_module("cgroup_driver", tmp_path)
    assert read_tree(tmp_path) == original and "CANARY" not in str(error.value)


def test_flags_are_edited_through_any_quoting_and_nothing_else_moves(tmp_path):
    endpoint = "--container-runtime-endpoint=unix:///run/containerd/containerd.sock"
    start = "/usr/bin/kubelet $KUBELET_KUBECONFIG_ARGS"
    for seed in range(120):
        rng = random.Random(seed)
        driver = rng.choice(
            [["--cgroup-driver=cgroupfs"], ["--cgroup_driver", "cgroupfs"], ["--cgroup-driver='cgroupfs'"]]
        )
        groups = [driver, ["--container-runtime", "remote"], ["--v=2"], [endpoint], ["'--logtostderr'"]]
        words = [word for group in rng.sample(groups, len(groups)) for word in group]
        text = rng.choice([" ", "  ", " \\\n  "]).join(words)
        dropin = f"{UNITS}/kubelet.service.d/a.conf"
        files = rng.choice(
            [
                {FLAGS_ENV: f'KUBELET_KUBEADM_ARGS="{text}"\n'},
                {
                    FLAGS_ENV: None,
                    dropin: f'[Service]\nEnvironment="KUBELET_KUBEADM_ARGS={text}"\n',
                },
                {dropin: f"[Service]\nExecStart=\nExecStart={start} \\\n {text}\nNice=1\n"},
            ]
        )
        newline = "\n" if FLAGS_ENV in files else rng.choice(["\n", "\r\n"])
        root = containerd_node(
            tmp_path / str(seed), {path: each and each.replace("\n", newline) for path, each in files.items()}
        )
        dropped = ("--container-runtime", "remote", "--logtostderr")
        expected = [word.replace("cgroupfs", "systemd") for word in kubelet_arguments(root) if word not in dropped]
        repair(root)
        assert kubelet_arguments(root) == expected, seed
        assert ids(audit(root)) == [], seed
