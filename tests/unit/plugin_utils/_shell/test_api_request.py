"""Against a stand-in on loopback, curl's request ends as our own does. The lab asks a real API server."""

import json
import socket
import ssl
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._fs.disk import DiskFiles
from ansible_collections.nodeready.k8s.plugins.module_utils._live.api_server import Request
from ansible_collections.nodeready.k8s.plugins.plugin_utils._shell.answers import Answers
from ansible_collections.nodeready.k8s.plugins.plugin_utils._shell.api_request import CurlRequest
from ansible_collections.nodeready.k8s.plugins.plugin_utils._shell.script import script

from tests.support.credentials import encoded, kubeconfig
from tests.support.ignition import make_certificate, web_server
from tests.support.shell import ShellTransport

PATH, MARK, TOKEN = "/kubelet.conf", "mark" * 8, "K10CANARY::node:a.b-c"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        is_known = self.connection.getpeercert() or self.headers["Authorization"] == f"Bearer {TOKEN}"
        self.send_response(200 if is_known else 401)
        self.end_headers()
        self.wfile.write(json.dumps({"gitVersion": "v1.34.3", "message": self.path}).encode())

    def log_message(self, *_):
        pass


def whole_pem(root, name):
    return make_certificate(root, name).read_text() + (root / f"{name}.key").read_text()


@contextmanager
def api_server(root):
    for name in ("server", "client", "other"):
        (root / f"{name}.both").write_text(whole_pem(root, name))
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(root / "server.both")
    tls.load_verify_locations(root / "client.pem")
    tls.verify_mode = ssl.CERT_OPTIONAL
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"https://127.0.0.1:{server.server_port}"
        server.shutdown()


def both_answers(root, text, **environment):
    (root / PATH[1:]).write_text(text)
    answers, transport, calls = Answers(), ShellTransport(), [("want_list", "/"), ("want_outline", PATH)]
    for _ in range(2):
        answers.take(transport.run(script(str(root), MARK, calls)), MARK)
        answers.pending.clear()
        through_curl = CurlRequest(answers, PATH, environment, "node-1", 3)
        through_curl.run()
        calls = sorted(answers.pending)
    assert calls == []
    sent, key = b"".join(transport.sent).decode("latin-1"), (root / "client.key").read_text()
    assert [each for each in (TOKEN, key.split("\n")[1], encoded(key)[40:80]) if each in sent] == []
    direct = Request(DiskFiles(str(root)), PATH, environment, "node-1", 3)
    direct.run()
    return through_curl.answer, direct.answer


def users(root):
    both, certificate, key = ((root / f"client.{ending}").read_text() for ending in ("both", "pem", "key"))
    (root / "token").write_text(TOKEN + "\n")
    return {
        "one file": {"client-certificate": "/client.both", "client-key": "/client.both"},
        "embedded": {"client-certificate-data": encoded(certificate), "client-key-data": encoded(key)},
        "embedded whole": {"client-certificate-data": encoded(both), "client-key-data": encoded(both)},
        "token": {"token": TOKEN},
        "token file": {"tokenFile": "/token"},
    }


def test_each_kind_of_credential_is_used_and_stays_on_the_node(tmp_path):
    with api_server(tmp_path) as server:
        for name, user in users(tmp_path).items():
            ours, pythons = both_answers(tmp_path, kubeconfig(user, server, certificate_authority="/server.pem"))
            assert (name, ours) == (name, pythons)
            assert (ours["status"], ours["version"]) == (200, "v1.34.3")


@pytest.mark.parametrize(
    ("cluster", "words"),
    [
        ({"certificate_authority": "/other.pem"}, "certificate"),
        ({"certificate_authority": "/server.pem", "tls_server_name": "api.invalid"}, "mismatch"),
    ],
)
def test_a_server_that_is_not_trusted(tmp_path, cluster, words):
    with api_server(tmp_path) as server:
        for answer in both_answers(tmp_path, kubeconfig({"token": TOKEN}, server, **cluster)):
            assert (answer["step"], words in answer["error"]) == ("tls", True), answer


def test_a_closed_port_and_a_proxy_that_refuses(tmp_path):
    with api_server(tmp_path), web_server({}) as (proxy, _), socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        refused = both_answers(tmp_path, kubeconfig(server=f"https://127.0.0.1:{closed.getsockname()[1]}"))
        proxied = both_answers(tmp_path, kubeconfig(server="https://api.invalid:6443"), HTTPS_PROXY=proxy)
    assert [ours for ours, _ in (refused, proxied)] == [pythons for _, pythons in (refused, proxied)]
    assert [ours["step"] for ours, _ in (refused, proxied)] == ["connect", "proxy"]
