"""What a resolv.conf says."""

from __future__ import annotations

from typing import NamedTuple

from ....module_utils._host.resolv_conf import address_in


class ResolvConf(NamedTuple):
    servers: dict[str, int]  # the line of each, in order
    search: tuple[str, ...] = ()
    search_line: int | None = None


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
