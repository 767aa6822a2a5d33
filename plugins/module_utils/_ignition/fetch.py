"""One HTTP fetch as Ignition makes it, without its retries. Source: coreos/ignition internal/resource."""

from __future__ import annotations

import base64
import http.client
import ipaddress
import re
import socket
import ssl
import threading
import time
from contextlib import closing, suppress
from dataclasses import dataclass
from urllib.parse import SplitResult, quote, unquote, urljoin, urlsplit

from .._core.errors import NodereadyError
from .._core.findings import Rule
from .rules import FETCH_FAILED, TLS_FAILED, UNREACHABLE
from .section import Section
from .specs import Spec

HEADER_TIMEOUT = 10
MAX_REDIRECTS = 10
_REDIRECTS = (301, 302, 303, 307, 308)
_PARTIAL_CHAIN = 0x80000  # Go trusts any certificate in its pool, not only a root; ssl names this flag from 3.10
_URL_CHARACTERS = "%/?:@!$&'()*+,;=[]"
_HEADER_NAME = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
_NOT_IN_HEADERS = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
UNSENDABLE = "a header cannot be sent, because it has a line break or another character that HTTP forbids"


class FetchFailure(NodereadyError):
    def __init__(self, rule: Rule, cause: str) -> None:
        super().__init__(cause)
        self.rule = rule


class Unanswered(NodereadyError):
    """We gave up for a reason of our own, so nothing is known about the server."""


@dataclass(frozen=True)
class Request:
    url: str
    headers: dict[str, str]
    settings: Section  # the `ignition` object: timeouts and proxy
    authorities: tuple[bytes, ...]
    max_bytes: int


class Fetcher:
    def __init__(self, seconds: float, newest_spec: Spec) -> None:
        self.deadline = time.monotonic() + seconds
        # The machine config server of OpenShift picks its spec by this header.
        self.accept = f"application/vnd.coreos.ignition+json;version={newest_spec}, */*;q=0.1"

    def get(self, request: Request) -> bytes:
        """At most one byte more than `max_bytes`."""
        outcome: list[bytes | Exception] = []

        def attempt() -> None:
            try:
                outcome.append(self._follow_redirects(request))
            except Exception as error:  # raised again below, in the caller's thread
                outcome.append(error)

        # A thread, because a name lookup and a server that drips bytes obey no socket timeout.
        if time.monotonic() < self.deadline:
            worker = threading.Thread(target=attempt, daemon=True)
            worker.start()
            worker.join(self.deadline - time.monotonic())
        if not outcome:
            raise Unanswered("no whole answer came before `timeout` ran out")
        if isinstance(outcome[0], bytes):
            return outcome[0]
        raise _explained(outcome[0]) from None

    def _follow_redirects(self, request: Request) -> bytes:
        url = request.url
        headers = {"Accept": self.accept, "User-Agent": "Ignition (nodeready.k8s)", **request.headers}
        for _ in range(MAX_REDIRECTS + 1):
            parts = urlsplit(url)
            connection, target, extra = _connection(parts, request)
            with closing(connection):
                sent = {**_basic_auth("Authorization", parts), **extra, **headers}
                connection.request("GET", target, headers={name: value.encode() for name, value in sent.items()})
                response = connection.getresponse()
                if response.status not in _REDIRECTS or not response.getheader("Location"):
                    return _body(response, request.max_bytes)
            # Ignition sends none of the config's headers after a redirect.
            url, headers = urljoin(url, response.getheader("Location")), {}
        raise FetchFailure(UNREACHABLE, "the redirects do not end")


def can_send(headers: dict[str, str]) -> bool:
    """Ignition's validator passes any header, and then Go's HTTP client refuses the request."""
    return all(_HEADER_NAME.fullmatch(name) and not _NOT_IN_HEADERS.search(value) for name, value in headers.items())


def _body(response: http.client.HTTPResponse, max_bytes: int) -> bytes:
    if response.status not in (200, 204):
        raise FetchFailure(UNREACHABLE if response.status >= 500 else FETCH_FAILED, f"HTTP {response.status}")
    data = response.read(max_bytes + 1)
    if response.length and len(data) <= max_bytes:
        raise FetchFailure(FETCH_FAILED, "the answer is cut short")
    return data


def _connection(url: SplitResult, request: Request) -> tuple[http.client.HTTPConnection, str, dict[str, str]]:
    """The connection, the target for the request line, and headers for a proxy."""
    if not url.hostname or url.scheme not in ("http", "https"):
        raise FetchFailure(UNREACHABLE, "the URL has no host, or redirects to another scheme")
    wait = request.settings.part("timeouts").get("httpResponseHeaders", HEADER_TIMEOUT)
    timeout = min(wait, 3600) if wait > 0 else None
    target = quote((url.path or "/") + (f"?{url.query}" if url.query else ""), _URL_CHARACTERS)
    port = url.port or (443 if url.scheme == "https" else 80)
    proxy = _proxy(url, port, request.settings.part("proxy"))
    if proxy and proxy.scheme != "http":
        raise Unanswered("only a proxy that speaks plain HTTP is supported")
    address = (proxy.hostname or "", proxy.port or 80) if proxy else (url.hostname, port)
    credentials = _basic_auth("Proxy-Authorization", proxy) if proxy else {}
    if url.scheme == "http":
        prefix = "http://" + url.netloc.rpartition("@")[2] if proxy else ""
        return http.client.HTTPConnection(*address, timeout=timeout), prefix + target, credentials
    connection = http.client.HTTPSConnection(*address, timeout=timeout, context=_tls(request.authorities))
    if proxy:
        connection.set_tunnel(url.hostname, port, credentials)
    return connection, target, {}


def _proxy(url: SplitResult, port: int, settings: Section) -> SplitResult | None:
    """As Go's httpproxy package. The environment of this host plays no part."""
    proxy, host = settings.text(url.scheme + "Proxy"), url.hostname or ""
    direct = ["localhost", "127.0.0.0/8", "::1", *",".join(settings.get("noProxy", [])).lower().split(",")]
    if not proxy or any(_matches(pattern.strip(), host, port) for pattern in direct):
        return None
    return urlsplit(proxy)


def _matches(pattern: str, host: str, port: int) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host) in ipaddress.ip_network(pattern, strict=False)
    suffix = "." + pattern.lstrip("*.")
    return pattern == "*" or any(name == pattern or name.endswith(suffix) for name in (host, f"{host}:{port}"))


def _basic_auth(header: str, url: SplitResult) -> dict[str, str]:
    if url.username is None:
        return {}
    pair = f"{unquote(url.username)}:{unquote(url.password or '')}"
    return {header: "Basic " + base64.b64encode(pair.encode()).decode()}


def _tls(authorities: tuple[bytes, ...]) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_default_certs()
    context.hostname_checks_common_name = False  # Go reads only the alternative names
    context.verify_flags |= _PARTIAL_CHAIN
    for der in authorities:
        context.load_verify_locations(cadata=der)
    return context


def _explained(error: Exception) -> Exception:
    """Python's own messages quote URLs and header values, so none is passed on."""
    if isinstance(error, ssl.SSLCertVerificationError):
        return FetchFailure(TLS_FAILED, f"its certificate is not accepted ({error.verify_message})")
    if isinstance(error, ssl.SSLError):
        return FetchFailure(TLS_FAILED, f"the TLS handshake fails ({error.reason})")
    if isinstance(error, socket.timeout):
        return FetchFailure(UNREACHABLE, "the server does not answer in time")
    if isinstance(error, OSError):
        return FetchFailure(UNREACHABLE, (error.strerror or "the connection fails").lower())
    if isinstance(error, (ValueError, http.client.InvalidURL)):
        return FetchFailure(UNREACHABLE, "the URL or a header cannot be sent")
    if isinstance(error, http.client.HTTPException):
        return FetchFailure(UNREACHABLE, "the answer is not HTTP")
    return error
