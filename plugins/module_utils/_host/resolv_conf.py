"""resolv.conf, and the addresses in it."""

from __future__ import annotations

import socket
from typing import NamedTuple

HOST_FILE = "/etc/resolv.conf"
RESOLVED_STUB = "/run/systemd/resolve/stub-resolv.conf"
# The servers behind each local stub.
RESOLVED_UPSTREAM = "/run/systemd/resolve/resolv.conf"
MANAGER_UPSTREAM = "/run/NetworkManager/no-stub-resolv.conf"


class ResolvConf(NamedTuple):
    servers: dict[str, int]  # the line of each, in order
    search: tuple[str, ...] = ()
    search_line: int | None = None


def address_in(word: str) -> str | None:
    """The usual spelling of the IP address in `ADDRESS[:PORT][%INTERFACE][#NAME]`, or None."""
    host = word.rpartition("://")[2].partition("#")[0].partition("%")[0]
    if host.startswith("["):
        host = host[1:].partition("]")[0]
    elif host.count(":") == 1:
        host = host.partition(":")[0]
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.inet_ntop(family, socket.inet_pton(family, host))
    except (OSError, ValueError):
        return None


def is_loopback(address: str) -> bool:
    return address.startswith("127.") or address in ("::1", "0.0.0.0", "::")


def parse_resolv_conf(text: str) -> ResolvConf:
    """As the kubelet reads it: nameservers add up, and the last `search` wins."""
    servers: dict[str, int] = {}
    search: tuple[str, ...] = ()
    search_line = None
    for number, line in enumerate(text.split("\n"), 1):
        keyword, *values = line.split() or [""]
        address = address_in(values[0]) if keyword == "nameserver" and values else None
        if address:
            servers.setdefault(address, number)
        elif keyword == "search":
            search, search_line = tuple(dict.fromkeys(name.rstrip(".") for name in values if name != ".")), number
    return ResolvConf(servers, search, search_line)
