"""Which proxy a Go program uses for an HTTPS address (golang.org/x/net, http/httpproxy/proxy.go)."""

from __future__ import annotations

import ipaddress
from typing import Mapping, Union

_Address = Union[ipaddress.IPv4Address, ipaddress.IPv6Address]


def split_address(text: str) -> tuple[str, str]:
    """The host, without brackets, and the port or an empty text."""
    if text.startswith("["):
        host, _, rest = text[1:].partition("]")
        return host, rest.lstrip(":")
    host, _, port = text.partition(":")
    return (text, "") if ":" in port else (host, port)


def proxy_for(host: str, port: int, environment: Mapping[str, str]) -> str | None:
    """The proxy's address without its credentials, or None for a direct connection."""
    url = proxy_url_for(host, port, environment)
    return url and url.rpartition("@")[2]


def proxy_url_for(host: str, port: int, environment: Mapping[str, str]) -> str | None:
    proxy = environment.get("HTTPS_PROXY") or environment.get("https_proxy")
    exceptions = environment.get("NO_PROXY") or environment.get("no_proxy") or ""
    address = _address(host)
    if not proxy or host == "localhost" or (address and address.is_loopback):
        return None
    entries = [entry.strip().lower() for entry in exceptions.split(",")]
    if any(_covers(entry, host.lower(), address, port) for entry in entries if entry):
        return None
    return proxy


def _address(text: str) -> _Address | None:
    try:
        return ipaddress.ip_address(text)
    except ValueError:
        return None


def _covers(entry: str, host: str, address: _Address | None, port: int) -> bool:
    if entry == "*":
        return True
    if "/" in entry:
        try:
            return address is not None and address in ipaddress.ip_network(entry, strict=False)
        except ValueError:
            return False
    name, only_port = split_address(entry)
    if not name or only_port not in ("", str(port)):
        return False
    if address or _address(name):
        return address == _address(name)
    name = name[1:] if name.startswith("*.") else name
    return host.endswith(name) if name.startswith(".") else host == name or host.endswith("." + name)
