"""Asking the API server for this Node, as the kubelet would: with its credentials and through its proxy."""

from __future__ import annotations

import base64
import json
import os
import re
import socket
import ssl
from contextlib import suppress
from typing import Any, Mapping, TypedDict
from urllib.parse import quote, unquote, urlsplit

from .._core.errors import NodereadyError, Undecidable
from .._cri.rest import dig
from .._fs.files import Files
from .._kubeadm.proxy import proxy_url_for
from .._secrets.log_line import mask_log_line
from .http import get
from .kubeconfig import Kubeconfig

_PARTIAL_CHAIN = 0x80000  # As Go does, trust an intermediate authority that the kubeconfig holds.
_CONDITION = ("type", "status", "reason", "message", "lastTransitionTime")


class ApiAnswer(TypedDict, total=False):
    # How far the request came: kubeconfig, lookup, connect, proxy, tls, answer or done.
    step: str
    error: str  # why it came no further; absent when the deadline ended it
    server: str  # host:port
    proxy: str
    credentials: str  # certificate, token, plugin or none
    name: str  # the Node that was asked for
    status: int
    message: str  # of a refusal
    created: str
    conditions: list[dict[str, str]]
    version: str


class Request:
    """`answer` is filled in step by step, since only leaving its thread behind can end a name lookup."""

    def __init__(
        self, files: Files, kubeconfig: str, environment: Mapping[str, str], name: str, seconds: float
    ) -> None:
        self._files, self._path, self._environment, self._seconds = files, kubeconfig, environment, seconds
        self.answer = ApiAnswer(step="kubeconfig", name=name)

    def run(self) -> None:
        answer = self.answer
        try:
            self._prepare(Kubeconfig(self._files, self._path))
            has_name = answer["credentials"] in ("certificate", "token")
            status, body = self._get(f"/api/v1/nodes/{quote(answer['name'], safe='')}" if has_name else "/version")
        except socket.timeout:
            return
        except (NodereadyError, OSError, ValueError) as error:
            said = getattr(error, "verify_message", None) or getattr(error, "strerror", None) or str(error)
            answer["error"] = mask_log_line(said, 300)
            return
        conditions = dig(body, "status", "conditions")
        answer["conditions"] = [
            {key: mask_log_line(str(dig(each, key) or ""), 600) for key in _CONDITION}
            for each in (conditions[:32] if isinstance(conditions, list) else ())
        ]
        answer["message"] = mask_log_line(str(dig(body, "message") or ""), 600)
        answer["created"] = str(dig(body, "metadata", "creationTimestamp") or "")[:40]
        answer["status"], answer["step"] = status, "done"
        with suppress(NodereadyError, OSError, ValueError):
            answer["version"] = str(dig(self._get("/version")[1] if has_name else body, "gitVersion") or "")[:60]

    def _prepare(self, config: Kubeconfig) -> None:
        values, server = config.values, str(config.values.get("server") or "")
        self._url = url = urlsplit(server if "://" in server else f"https://{server}")
        if url.scheme != "https" or not url.hostname:
            raise Undecidable("the kubeconfig's server is not an HTTPS address")
        self._port, self._server_name = url.port or 443, str(values.get("tls-server-name") or url.hostname)
        self.answer["server"] = f"{f'[{url.hostname}]' if ':' in url.hostname else url.hostname}:{self._port}"
        proxy = str(values.get("proxy-url") or proxy_url_for(url.hostname, self._port, self._environment) or "")
        self._proxy = urlsplit(proxy if "://" in proxy else f"http://{proxy}") if proxy else None
        if self._proxy:
            self.answer["proxy"] = proxy.rpartition("@")[2].rpartition("://")[2].partition("/")[0]
            if self._proxy.scheme != "http":
                raise Undecidable("the kubelet's proxy is not a plain HTTP proxy")
        self._trust(config)
        self._token = str(values.get("token") or config.named_file("tokenFile").decode()).strip()
        if not re.fullmatch(r"[!-~]*", self._token):
            raise Undecidable("the kubeconfig's token is not one word")
        has_plugin = values.get("exec") is not None or values.get("auth-provider") is not None
        self.answer["credentials"] = "token" if self._token else "plugin" if has_plugin else "none"
        if certificate := config.pem("client-certificate"):
            self._use_key(certificate, config)
            self._note_owner(certificate)

    def _trust(self, config: Kubeconfig) -> None:
        self._tls = tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        tls.verify_flags |= _PARTIAL_CHAIN
        tls.hostname_checks_common_name = False
        if str(config.values.get("insecure-skip-tls-verify")).lower() == "true":
            tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
        elif authority := config.pem("certificate-authority"):
            tls.load_verify_locations(cadata=authority.decode("ascii", "ignore"))
        else:
            tls.load_default_certs()

    def _use_key(self, certificate: bytes, config: Kubeconfig) -> None:
        # The library takes only a path, and the key must not be written to a disk.
        with open(os.memfd_create("kubelet"), "wb", buffering=0) as memory:
            memory.write(certificate + b"\n" + config.pem("client-key"))
            self._tls.load_cert_chain(f"/proc/self/fd/{memory.fileno()}", password="")

    def _note_owner(self, certificate: bytes) -> None:
        self.answer["credentials"] = "certificate"
        der = base64.b64decode(certificate.partition(b"-----BEGIN CERTIFICATE-----")[2].partition(b"-----")[0])
        if named := re.search(rb"\x55\x04\x03[\x0c\x13]\x81?(.)(system:node:.*)", der, re.DOTALL):
            self.answer["name"] = named[2][len("system:node:") : named[1][0]].decode("utf-8", "replace")

    def _reach(self, step: str) -> None:
        if self.answer["step"] != "done":
            self.answer["step"] = step

    def _get(self, target: str) -> tuple[int, Any]:
        proxy, server = self._proxy, self.answer["server"]
        host, port = (proxy.hostname, proxy.port or 80) if proxy else (self._url.hostname, self._port)
        self._reach("lookup")
        socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        self._reach("connect")
        with socket.create_connection((host, port), self._seconds) as connection:
            if proxy:
                self._reach("proxy")
                account = base64.b64encode(unquote(f"{proxy.username}:{proxy.password or ''}").encode()).decode()
                login = f"Proxy-Authorization: Basic {account}\r\n" if proxy.username else ""
                connection.sendall(f"CONNECT {server} HTTP/1.1\r\nHost: {server}\r\n{login}\r\n".encode())
                with connection.makefile("rb", buffering=0) as stream:
                    head = b"".join(iter(lambda: stream.readline(1000).strip(), b""))
                if head[9:12] != b"200":
                    raise Undecidable(f"it answered HTTP {head[9:12].decode('latin-1')}")
            self._reach("tls")
            with self._tls.wrap_socket(connection, server_hostname=self._server_name) as secure:
                self._reach("answer")
                token = f"Authorization: Bearer {self._token}\r\n" if self._token else ""
                status, body = get(secure, self._url.path.rstrip("/") + target, f"Host: {server}\r\n{token}")
        try:
            return status, json.loads(body)
        except (ValueError, RecursionError):
            return status, None
