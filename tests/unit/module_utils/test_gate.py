import shutil
import subprocess
import threading

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import Refusal
from ansible_collections.nodeready.k8s.plugins.plugin_utils._boot.gate import GATE_SCRIPT_PATH, gate_files

from tests.support.runtime_server import RuntimeServer, version_reply

ENABLED = "Job=\nActiveState=inactive\nUnitFileState=enabled"
DISABLED = "Job=\nActiveState=inactive\nUnitFileState=disabled"
needs_curl = pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")


@pytest.fixture
def run_gate(tmp_path, socket_path):
    """Runs the script with only `tools` on its PATH: a text is a stand-in's body, None the real program."""

    def run(timeout, protocol="cri", facts=ENABLED, socket=socket_path, **tools):
        for name, body in {"sleep": None, "timeout": None, "systemctl": f"echo '{facts}'", **tools}.items():
            if body is None:
                (tmp_path / name).symlink_to(shutil.which(name))
            else:
                (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
                (tmp_path / name).chmod(0o755)
        script = gate_files("containerd.service", socket, protocol, timeout)[GATE_SCRIPT_PATH]
        done = subprocess.run(
            ["/bin/sh", "-c", script], env={"PATH": str(tmp_path)}, capture_output=True, text=True, timeout=120
        )
        assert not done.stderr
        return done.returncode, done.stdout

    return run


@needs_curl
@pytest.mark.parametrize("services", [["v1"], ["v1alpha2"]])
def test_opens_once_cri_answers(run_gate, socket_path, services):
    with RuntimeServer(socket_path, services=services) as server:
        threading.Timer(0.3, server.methods.update, [{"Version": version_reply()}]).start()
        code, said = run_gate(60, curl=None)
        assert server.methods
    assert (code, said.startswith("ready after")) == (0, True)


@needs_curl
def test_http_200_is_not_ready(run_gate, socket_path):
    with RuntimeServer(socket_path):
        code, said = run_gate(1, curl=None)
    assert (code, "(cri_disabled)" in said) == (1, True)


def test_a_stream_that_is_reset_does_not_hide_a_disabled_cri(run_gate, socket_path, tmp_path):
    curl = f"""case $* in
    *--version*) echo HTTP2 UnixSockets ;;
    *) [ -e {tmp_path}/answered ] && echo 'curl: (92) Stream error' && exit 92
       case $* in *v1alpha2*) : >{tmp_path}/answered ;; esac
       echo 'grpc-status: 12' ;;
    esac"""
    with RuntimeServer(socket_path):
        code, said = run_gate(1, curl=curl)
    assert (code, "(cri_disabled)" in said) == (1, True)


@needs_curl
def test_docker_is_pinged(run_gate, socket_path):
    with RuntimeServer(socket_path, pages={"/_ping": "OK"}):
        assert run_gate(60, "docker", curl=None)[0] == 0


@pytest.mark.parametrize(
    ("tools", "expected"),
    [
        ({"curl": "echo Features: UnixSockets", "crictl": "exit 0", "ctr": "exit 1"}, "answers"),
        ({"crictl": "echo code = Unimplemented; exit 1"}, "(cri_disabled)"),
        ({"crictl": "echo deadline exceeded; exit 1"}, "gives no answer (deadline exceeded)"),
        ({"ctr": "echo io.containerd.grpc.v1 cri linux/amd64 ok"}, "answers"),
        ({"ctr": "echo io.containerd.grpc.v1 cri linux/amd64 error"}, "(cri_disabled)"),
        ({}, "there is no curl"),
    ],
)
def test_falls_back_without_a_curl_that_speaks_http2(run_gate, socket_path, tools, expected):
    with RuntimeServer(socket_path, silent=True):
        assert expected in run_gate(1, **tools)[1]


@pytest.mark.parametrize(
    ("facts", "expected"),
    [
        (DISABLED, "not waiting"),
        (ENABLED, "(no_socket)"),
        (DISABLED.replace("Job=", "Job=71"), "(no_socket)"),
        (DISABLED.replace("inactive", "activating"), "(no_socket)"),
    ],
)
def test_waits_only_for_a_runtime_that_is_on_its_way(run_gate, facts, expected):
    assert expected in run_gate(1, facts=facts)[1]


def test_a_socket_path_stays_text(run_gate, socket_path):
    odd = socket_path + " '$(echo x)' %n"
    assert f"{odd} does not exist" in run_gate(1, socket=odd)[1]


@pytest.mark.parametrize("bad", [("x.sock", "cri", 5), ("/x\n", "cri", 5), ("/x", "tcp", 5), ("/x", "cri", 0)])
def test_bad_settings_are_refused(bad):
    with pytest.raises(Refusal):
        gate_files("containerd.service", *bad)
