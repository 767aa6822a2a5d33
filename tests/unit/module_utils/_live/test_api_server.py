"""Against a stand-in on loopback. The scenario `readiness` asks a real API server."""

import json
import socket

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._fs.disk import DiskFiles
from ansible_collections.nodeready.k8s.plugins.module_utils._live.api_server import Request

from tests.support.ignition import make_certificate, web_server

READY = {"type": "Ready", "status": "True", "reason": "KubeletReady", "message": "", "lastTransitionTime": ""}
NODE = json.dumps({"metadata": {"creationTimestamp": "2030-01-01T00:00:00Z"}, "status": {"conditions": [READY]}})
PAGES = {"/api/v1/nodes/node-1": NODE.encode(), "/version": b'{"gitVersion": "v1.34.3"}'}
KUBECONFIG = """\
clusters:
- cluster:
    server: https://127.0.0.1:1
  name: other
- cluster:
    certificate-authority: {authority}  # beside this file
    server: "{server}"
  name: ours
contexts:
- name: now
  context: {{cluster: ours, user: kubelet}}
current-context: now
users:
- name: kubelet
  user:
    {user}
"""


@pytest.fixture
def certificate(tmp_path):
    return make_certificate(tmp_path)


def ask(root, server, *, user="token: CANARY", authority="server.pem", seconds=30, line_end="\n", **environment):
    text = KUBECONFIG.format(server=server, user=user, authority=authority)
    (root / "kubelet.conf").write_bytes(text.replace("\n", line_end).encode())
    request = Request(DiskFiles(str(root)), "/kubelet.conf", environment, "node-1", seconds)
    request.run()
    assert "CANARY" not in str(request.answer)
    return request.answer


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_the_current_context_is_asked_with_its_token(tmp_path, certificate, line_end):
    with web_server(PAGES, certificate) as (server, requests):
        answer = ask(tmp_path, server, line_end=line_end)
    assert (answer["status"], answer["conditions"], answer["version"]) == (200, [READY], "v1.34.3")
    assert requests[0]["Authorization"] == "Bearer CANARY"


def test_the_token_is_not_sent_to_a_server_of_another_authority(tmp_path, certificate):
    make_certificate(tmp_path, "other")
    with web_server(PAGES, certificate) as (server, requests):
        answer = ask(tmp_path, server, authority="other.pem")
    assert (answer["step"], requests) == ("tls", [])
    assert "certificate" in answer["error"]


def test_a_credential_plugin_is_never_run(tmp_path, certificate):
    with web_server(PAGES, certificate) as (server, requests):
        answer = ask(tmp_path, server, user=f"exec: {{command: touch, args: [{tmp_path}/ran]}}")
    assert (answer["credentials"], answer["version"], len(requests)) == ("plugin", "v1.34.3", 1)
    assert not (tmp_path / "ran").exists()


def test_a_silent_server_ends_at_the_deadline_with_no_error(tmp_path, certificate):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        answer = ask(tmp_path, f"https://127.0.0.1:{silent.getsockname()[1]}", seconds=0.2)
    assert (answer["step"], answer.get("error")) == ("tls", None)


def test_a_proxy_is_named_without_its_password(tmp_path, certificate):
    with web_server({}) as (proxy, _):
        # This stand-in knows no CONNECT, and the server's name is never looked up.
        with_account = proxy.replace("//", "//me:CANARY@")
        answer = ask(tmp_path, "https://api.invalid:6443", HTTPS_PROXY=with_account)
    assert (answer["step"], f"http://{answer['proxy']}", answer["error"]) == ("proxy", proxy, "it answered HTTP 501")
