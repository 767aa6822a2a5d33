import os

import pytest
from ansible_collections.nodeready.k8s.plugins.action.cri_wait import ActionModule
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import Refusal
from ansible_collections.nodeready.k8s.plugins.plugin_utils._components.endpoints import kubelet_endpoints
from ansible_collections.nodeready.k8s.plugins.plugin_utils._session.session import Session

from tests.support.modules import LocalTransport, with_node
from tests.support.nodes import CONFIG_TOML, CONFIG_YAML, FLAGS_ENV, KUBELET_CONFIG, containerd_node, docker_node
from tests.support.runtime_server import RuntimeServer, socket_folder, version_reply
from tests.support.trees import LAYERS, build_node

CONTAINERD = "/run/containerd/containerd.sock"
NO_FLAGS = {FLAGS_ENV: ""}


def wait(root, socket, timeout):
    arguments = {"root": str(root), "socket": socket, "protocol": "auto", "timeout": timeout}
    return ActionModule.perform(Session(LocalTransport(), "cri_wait", arguments))


def sockets(root):
    return [each.socket for each in with_node(root, kubelet_endpoints)]


def test_each_state_has_its_result(tmp_path):
    with socket_folder() as folder:
        path = os.path.join(folder, "a.sock")
        absent = wait(tmp_path, path, 0)
        with RuntimeServer(path, {"Version": version_reply()}):
            ready = wait(tmp_path, f"unix://{path}", 60)
    assert (absent["state"], absent["failed"], "does not exist" in absent["msg"]) == ("no_socket", True, True)
    assert (ready["state"], ready["socket"], ready["runtime"]["version"]) == ("ready", path, "1.7.24")


def test_a_socket_named_docker_is_asked_over_http(tmp_path):
    with socket_folder() as folder, RuntimeServer(f"{folder}/docker.sock", pages={"/_ping": "OK", "/version": {}}):
        assert wait(tmp_path, f"{folder}/docker.sock", 60)["runtime"]["name"] == "docker"


@pytest.mark.parametrize(("socket", "timeout"), [("tcp://localhost:1", 1), ("/absent", -1), ("/absent", float("nan"))])
def test_bad_options_are_refused(tmp_path, socket, timeout):
    with pytest.raises(Refusal):
        wait(tmp_path, socket, timeout)


@pytest.mark.parametrize(
    ("text", "socket"),
    [
        ("containerRuntimeEndpoint: >-\n  unix:///a.sock\n", "/a.sock"),
        ("containerRuntimeEndpoint:\n  'unix:///a b.sock' # c\r\n", "/a b.sock"),
        ("staticPodPath: &path /a.sock\ncontainerRuntimeEndpoint: *path\n", "/a.sock"),
        ("# containerRuntimeEndpoint: /a.sock\n", CONTAINERD),
        ("other:\n  containerRuntimeEndpoint: /a.sock\n", CONTAINERD),
        ("containerRuntimeEndpoint: [\n", CONTAINERD),
    ],
)
def test_the_socket_is_the_one_that_the_kubelet_reads(tmp_path, text, socket):
    assert sockets(containerd_node(tmp_path, NO_FLAGS | {CONFIG_YAML: KUBELET_CONFIG + text})) == [socket]


def test_a_flag_wins_and_dockershim_means_docker(tmp_path):
    in_file = {CONFIG_YAML: KUBELET_CONFIG + "containerRuntimeEndpoint: /a.sock\n"}
    assert sockets(containerd_node(tmp_path / "flag", in_file)) == [CONTAINERD]
    assert with_node(docker_node(tmp_path / "shim"), kubelet_endpoints) == [("/run/docker.sock", "docker")]


def test_before_a_join_every_installed_runtime_counts_with_its_own_address(tmp_path):
    moved = {CONFIG_TOML: LAYERS["containerd"][CONFIG_TOML] + '[grpc]\naddress = "/run/c.sock"\n', FLAGS_ENV: None}
    both = containerd_node(tmp_path / "both", moved, joined=False, layers=["crio"])
    assert sorted(sockets(both)) == ["/run/c.sock", "/run/crio/crio.sock"]
    assert {CONTAINERD, "/run/cri-dockerd.sock"} < set(sockets(build_node(tmp_path / "bare", ["os"], {})))
