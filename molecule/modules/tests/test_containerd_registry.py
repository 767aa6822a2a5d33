"""Real containerd pulls through its CRI, and stand-in registries note where it went."""

import base64
from pathlib import Path

import pytest

from lab import NodeSpec
from lab.plays import run_tasks
from tests.support.ansible import CHECKOUT
from tests.support.ignition import make_certificate

VERSIONS = ("1.6", "1.7", "2.1")
# Nothing listens at these, so the last try of each pull ends on the node itself.
OLD, NEW = "127.0.0.1:5008", "127.0.0.1:5009"
FIRST, SECOND, LOCKED = "http://127.0.0.1:5001", "http://127.0.0.1:5002", "https://127.0.0.1:5003"
CRI = 'plugins."io.containerd.grpc.v1.cri"'
LEGACY = f"""version = 2
[{CRI}.containerd.runtimes.runc]
runtime_type = "io.containerd.runc.v2"
[{CRI}.registry.mirrors."{OLD}"]
endpoint = ["{SECOND}/old/root", "{FIRST}"]
"""
PULL = """
import sys
from contextlib import suppress
from module_utils._cri import grpc, protobuf, transport
request = protobuf.encode({1: {1: sys.argv[1] + "/app:1"}})
with suppress(transport.NoAnswer):
    grpc.call("/run/containerd/containerd.sock", "PullImage", transport.Deadline(60), request, "ImageService")
"""


def pull(registry):
    return {"shell": f": >/run/asked; python3 /opt/cri/pull.py {registry}; uniq /run/asked"}


def change(**arguments):
    return {"nodeready.k8s.containerd_registry": {"registry": NEW, **arguments}}


@pytest.fixture(scope="module")
def results(lab, tmp_path_factory):
    folder = tmp_path_factory.mktemp("certificates")
    authority = make_certificate(folder).read_text()
    make_certificate(folder, "client")
    files = {f"/etc/registry/{path.name}": path.read_text() for path in folder.iterdir()}
    code = (path for name in ("_core", "_cri") for path in (CHECKOUT / "plugins/module_utils" / name).glob("*.py"))
    files |= {f"/opt/cri/{path.relative_to(CHECKOUT / 'plugins')}": path.read_text() for path in code}
    files |= {"/opt/cri/pull.py": PULL, "/etc/containerd/config.toml": LEGACY}
    files["/opt/registry.py"] = (Path(__file__).parents[1] / "files/registry.py").read_text()
    nodes = lab.start_all(NodeSpec(f"pull-{v.replace('.', '')}", containerd=v, files=files) for v in VERSIONS)
    for node in nodes:
        node.run("systemd-run python3 /opt/registry.py")
        node.wait_for("ss --listening --tcp --numeric | grep :5003")
    locked = {"url": LOCKED, "ca": authority, "username": "me", "password": "p w"}
    locked |= {"client_cert": "/etc/registry/client.pem", "client_key": "/etc/registry/client.key"}
    restart = {"shell": "systemctl restart containerd"}
    tasks = {
        "ready": {"nodeready.k8s.cri_wait": {}},
        "old_before": pull(OLD),
        "new_before": pull(NEW),
        "first": change(mirrors=[FIRST, SECOND]),
        "restart": restart,
        "ready_again": {"nodeready.k8s.cri_wait": {}},
        "old_after": pull(OLD),
        "new_after": pull(NEW),
        "swap": change(mirrors=[SECOND, FIRST]),
        "swapped": pull(NEW),
        "own": change(mirrors=[], server=FIRST),
        "alone": pull(NEW),
        "lock": change(mirrors=[locked], server=""),
        "restart_again": restart,
        "ready_at_last": {"nodeready.k8s.cri_wait": {}},
        "logged_in": pull(NEW),
    }
    found = run_tasks(lab, [node.name for node in nodes], tasks)
    for node in nodes:
        lab.remove(node.name)
    assert [(name, key, each) for name in found for key, each in found[name].items() if each.get("failed")] == []
    return {node.spec.containerd: found[node.name] for node in nodes}


def asked(result):
    return [line.strip().replace("/app/manifests/1", "") for line in result["stdout_lines"]]


@pytest.mark.parametrize("version", VERSIONS)
def test_a_legacy_mirror_is_asked_in_the_same_way_after_its_move(results, version):
    seen = results[version]
    assert asked(seen["old_before"]) == asked(seen["old_after"]) == ["5002 /old/root", "5001 /v2"]


@pytest.mark.parametrize("version", VERSIONS)
def test_mirrors_are_asked_in_order_and_a_new_order_needs_no_restart(results, version):
    seen = results[version]
    assert (asked(seen["new_before"]), asked(seen["new_after"])) == ([], ["5001 /v2", "5002 /v2"])
    assert (seen["first"]["restart_required"], seen["swap"]["restart_required"]) == (["containerd.service"], [])
    assert (asked(seen["swapped"]), asked(seen["alone"])) == (["5002 /v2", "5001 /v2"], ["5001 /v2"])


@pytest.mark.parametrize("version", VERSIONS)
def test_a_mirror_gets_the_client_certificate_and_the_password(results, version):
    assert asked(results[version]["logged_in"]) == [f"5003 /v2 Basic {base64.b64encode(b'me:p w').decode()}"]
