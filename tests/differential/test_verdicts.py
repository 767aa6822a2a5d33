"""The verdict of a node's own programs: what it reaches, that it refuses nothing good, and that it changes nothing."""

import base64
import json
import os
from random import Random

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.wire import pack, unpack
from ansible_collections.nodeready.k8s.plugins.plugin_utils._session.verdicts import Verdicts

from lab import NodeSpec
from lab.host import has_cgroup_v1
from lab.plays import run_module, run_tasks
from tests.support import nodes
from tests.support.kubelet_values import cases, files_of, with_model
from tests.support.modules import with_node
from tests.support.nodes import CONFIG_TOML, CONFIG_YAML, DAEMON_JSON, FLAGS_ENV, KUBELET_CONFIG
from tests.support.runtime_nodes import V3, handler

FULL = bool(os.environ.get("NODEREADY_LAB_FULL"))
HOST = "verdicts"
STANDALONE = "[Service]\nEnvironment=KUBELET_KUBECONFIG_ARGS=\n"
FILES = {
    CONFIG_YAML: f"{KUBELET_CONFIG}cgroupDriver: systemd\nfailSwapOn: false\nfeatureGates:\n  AllAlpha: false\n",
    "/etc/systemd/system/kubelet.service.d/20-standalone.conf": STANDALONE,
}
# The package database claims a release that no table has, so only the program itself can know its gates.
LATER_KUBELET = "\nPackage: kubelet\nStatus: install ok installed\nVersion: 1.99.0-1\n"


@pytest.fixture(scope="module")
def node(lab):
    started = lab.start(NodeSpec(HOST, containerd="2.1", kubernetes="1.34", programs=["docker-28"], files=FILES))
    started.run("systemctl stop kubelet; cat >>/var/lib/dpkg/status", stdin=LATER_KUBELET)
    started.run("echo /usr/bin/kubelet >/var/lib/dpkg/info/kubelet.list")
    return started


@pytest.fixture
def call(lab, node):
    return lambda **request: unpack(run_module(lab, HOST, "_verdict", request=pack({"root": "/", **request}))["reply"])


def answers(call, root, daemon_of, trees):
    """What the node's program says of each set of files, laid over a scratch root."""

    def ask(base):
        daemons = []
        for tree in trees:
            files = base.files.copy()
            for path, text in tree.items():
                files.write(path, text)
            daemons.append(daemon_of(base.on(files)))
        return [answer for _, answer in Verdicts(call).ask(daemons)]

    return with_node(root, ask)


def test_the_sandbox_has_no_rights_no_network_and_its_own_files(node, call):
    script = """exec >&2
        echo "user $(id -u)"; echo "links" $(tail -n +3 /proc/net/dev | cut -d: -f1); echo "config $(cat /etc/given)"
        for path in /run/containerd /var/lib/kubelet /etc/shadow; do test -e $path && echo "sees $path"; done
        touch /usr/bin/made 2>/dev/null && echo "wrote /usr"; touch /etc/made /tmp/made; sleep 4242 &
        echo done; wait"""
    given = {"/etc/given": base64.b64encode(b"candidate").decode()}
    request = {"argv": ["/bin/sh", "-c", script], "environment": {"PATH": "/usr/bin"}, "folder": "/", "folders": []}
    (attempt,) = call(attempts=[{**request, "files": given, "accepted": "done", "complaint": "^(.+)"}])["attempts"]
    assert attempt == {"obstacle": "", "passed": True, "complaints": ["user 65534", "links lo", "config candidate"]}
    assert not node.succeeds("ls /etc/made || ls /tmp/made || ls /etc/given || grep -qs '424[2]' /proc/*/cmdline")


def test_a_kubelet_refuses_only_what_the_model_does(call, seeds, tmp_path):
    version, layers = (1, 34, 3), ["cgroup-v1"] * has_cgroup_v1()
    every = cases(version)
    chosen = [{}, {"maxPods": -5}, *Random(seeds[0]).sample(every, len(every) if FULL else len(seeds))]
    reasons = with_model(tmp_path, version, lambda refusals: [*map(refusals, chosen)], layers)
    trees = [
        {CONFIG_YAML: config, FLAGS_ENV: 'KUBELET_KUBEADM_ARGS="' + " ".join(f"'{flag}'" for flag in flags) + '"\n'}
        for config, flags in (files_of(case, version) for case in chosen)
    ]
    said = answers(call, tmp_path, lambda each: each.kubelet, trees)
    assert [answer.state for answer in said[:2]] == ["accepted", "refused"]
    judged = zip(chosen, reasons, said, strict=True)
    assert [(case, answer) for case, why, answer in judged if answer.state != "accepted" and not why] == []


def test_containerd_reaches_the_validation_of_its_cri(call, tmp_path):
    good = f"version = 3\n{handler(V3)}"
    texts = {
        good: "accepted",
        good.replace("runtime_type", 'base_runtime_spec = "/etc/elsewhere.json"\nruntime_type'): "accepted",
        good.replace("runtime_type", 'io_type = "pipe"\nruntime_type'): "refused",
        good.replace("version = 3", "version = 3\noom_score = true"): "refused",
    }
    root = nodes.containerd_node(tmp_path, containerd="2.1.4")
    said = answers(call, root, lambda each: each.runtime, [{CONFIG_TOML: text} for text in texts])
    assert [answer.state for answer in said] == [*texts.values()], said


def test_dockerd_validates_its_file(node, call, tmp_path):
    node.run("ln -s /opt/lab/docker-28/bin/dockerd /usr/sbin/dockerd; cp /usr/bin/true /usr/bin/docker-proxy")
    trees = [{DAEMON_JSON: json.dumps(each)} for each in ({"debug": True}, {"debgu": True})]
    said = answers(call, nodes.docker_node(tmp_path, docker="28.0.0"), lambda each: each.runtime, trees)
    node.run("rm /usr/sbin/dockerd /usr/bin/docker-proxy")
    assert [answer.state for answer in said] == ["accepted", "refused"], said


def test_modules_and_the_audit_ask_a_kubelet_that_is_newer_than_the_tables(lab, node):
    def configure(settings):
        return {"nodeready.k8s.kubelet_config": {"settings": settings}}

    tasks = {
        "refused": configure({"featureGates": {"SomethingNew": True}}),
        "taken": configure({"maxPods": 90}),
        "by_hand": {"command": f"sed -i s/AllAlpha/QuiteNew/ {CONFIG_YAML}"},
        "audit": {"nodeready.k8s.node_audit": {}},
    }
    results = run_tasks(lab, [HOST], tasks)[HOST]
    assert "own kubelet refuses the new configuration" in results["refused"]["msg"]
    assert "SomethingNew" in results["refused"]["msg"]
    assert "SomethingNew" not in node.read(CONFIG_YAML)
    assert results["taken"]["verdicts"] == [{"program": "kubelet", "answer": "accepted", "detail": ""}]
    (found,) = (each for each in results["audit"]["findings"] if each["id"] == "versions.refused_by_program")
    assert "QuiteNew" in node.read(found["path"]).splitlines()[found["line"] - 1]
    assert "QuiteNew" in node.run(f"timeout 60 kubelet --config {CONFIG_YAML}", check=False).stderr
