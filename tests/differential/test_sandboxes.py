"""The audit of a node's disk must say that no pod can start just when a real sandbox does not."""

import base64
import io
import json
import os
import tarfile
from pathlib import Path

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core import wire

from lab import NodeSpec
from tests.support.ansible import CHECKOUT
from tests.support.credentials import KUBECONFIG, kubeconfig
from tests.support.modules import audit, ids
from tests.support.nodes import CONFIG_YAML, KUBELET_CONFIG

from . import sandbox_trees
from .observing import Disagreements

FULL = bool(os.environ.get("NODEREADY_LAB_FULL"))
# The node's own root once more. Seen there it is a disk, so nothing that runs is asked.
DISK = "/run/disk"


@pytest.fixture(scope="module", params=["1.6", "1.7", "2.1"] if FULL else ["2.1"])
def node(request, lab):
    node = lab.start(NodeSpec("sandboxes", containerd=request.param, kubernetes="1.34", images=["pause"]))
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tar:
        tar.add(CHECKOUT / "plugins/module_utils", "module_utils")
        tar.add(Path(__file__).parent / "on_node", ".")
    unpack = f"mkdir /run/trial {DISK} && base64 -d | tar -xC /run/trial && systemctl disable --now kubelet"
    node.run(f"{unpack} && mount --rbind --make-rprivate / {DISK}", stdin=base64.b64encode(archive.getvalue()).decode())
    node.write(KUBECONFIG, kubeconfig())
    node.write(CONFIG_YAML, f"{KUBELET_CONFIG}cgroupDriver: systemd\n")
    yield node
    lab.remove(node.name)


def ask(node, verb, request):
    return json.loads(node.run(f"python3 /run/trial/sandbox.py {verb}", stdin=json.dumps(request)).stdout)


def audit_disk(node):
    return audit(DISK, transport=lambda _, request: wire.unpack(ask(node, "collect", wire.pack(request))))


def test_a_sandbox_starts_just_when_the_disk_says_so(node, seeds):
    disagreements, outcomes = Disagreements(), set()
    for seed in seeds if FULL else seeds[::2]:
        tree = sandbox_trees.generate(seed)
        refusal, result = ask(node, "start", tree), audit_disk(node)
        errors = [each for each in result["findings"] if each["severity"] == "error"]
        causes = [each["message"] for each in errors if each["id"].startswith(("reference.", "cni.", "containerd."))]
        waits = any(each["link"] == "pod_network" and each["state"] == "later" for each in result["readiness"])
        outcomes.add(not refusal)
        note = f"{causes}\n{refusal}"
        disagreements.compare(seed, tree["files"] | tree["copies"], not causes and not waits, not refusal, note)
    disagreements.require_none()
    assert outcomes == {True, False} or len(seeds) < 10


@pytest.mark.skipif(not FULL, reason="runs in make differential")
def test_a_hosts_file_is_ignored_just_when_the_audit_says_so(node):
    disagreements, folder = Disagreements(), "/etc/containerd/certs.d"
    path = f"{folder}/127.0.0.1:1/hosts.toml"
    node.write(
        "/etc/containerd/config.toml", f'version = 2\n[{sandbox_trees.CRI}.registry]\nconfig_path = "{folder}"\n'
    )
    local = "--local" if " 2." in node.output("ctr --version").replace(" v2.", " 2.") else ""
    for number, text in enumerate(sandbox_trees.HOSTS_FILES):
        node.write(path, text)
        pull = node.run(f"ctr images pull {local} --hosts-dir {folder} 127.0.0.1:1/a:1 2>&1", check=False).stdout
        model = "registry.broken_hosts_file" in ids(audit_disk(node))
        disagreements.compare(number, {path: text}, model, "failed to decode" in pull, pull)
    disagreements.require_none()
