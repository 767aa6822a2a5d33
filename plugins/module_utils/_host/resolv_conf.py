"""Where a node has a resolv.conf, and the addresses in one."""

from __future__ import annotations

import socket

HOST_FILE = "/etc/resolv.conf"
RESOLVED_STUB = "/run/systemd/resolve/stub-resolv.conf"
# The servers behind each local stub.
RESOLVED_UPSTREAM = "/run/systemd/resolve/resolv.conf"
MANAGER_UPSTREAM = "/run/NetworkManager/no-stub-resolv.conf"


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
