import os

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import Refusal
from ansible_collections.nodeready.k8s.plugins.modules.cri_wait import wait

from tests.support.runtime_server import RuntimeServer, socket_folder, version_reply


def test_each_state_has_its_result():
    with socket_folder() as folder:
        path = os.path.join(folder, "a.sock")
        absent = wait(path, "auto", 0)
        with RuntimeServer(path, {"Version": version_reply()}):
            ready = wait(f"unix://{path}", "auto", 60)
    assert (absent["state"], "does not exist" in absent["msg"]) == ("no_socket", True)
    assert (ready["state"], ready["socket"], ready["runtime"]["version"]) == ("ready", path, "1.7.24")


def test_a_socket_named_docker_is_asked_over_http():
    with socket_folder() as folder, RuntimeServer(f"{folder}/docker.sock", pages={"/_ping": "OK", "/version": {}}):
        assert wait(f"{folder}/docker.sock", "auto", 60)["runtime"]["name"] == "docker"


@pytest.mark.parametrize(("socket", "timeout"), [("tcp://localhost:1", 1), ("/absent", -1), ("/absent", float("nan"))])
def test_bad_options_are_refused(socket, timeout):
    with pytest.raises(Refusal):
        wait(socket, "auto", timeout)
