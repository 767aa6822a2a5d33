"""What netplan refuses (src/parse.c and src/validation.c in canonical/netplan 1.2). Only outlines leave the node."""

from __future__ import annotations

import ipaddress
import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from ....module_utils._collect.named import OUTLINES
from ....module_utils._collect.paths import Paths
from ....module_utils._core.errors import FileProblem, Unreadable
from ....module_utils._fs.files import Files
from ....module_utils._fs.summary import OUTLINE
from ..._formats import yaml_reader
from ..._formats.document import Document

# Weakest first. /run is left out: what it holds is gone after a reboot.
_PATTERNS = ("/lib/netplan/*.yaml", "/etc/netplan/*.yaml")
_PROGRAMS = ("/usr/sbin/netplan", "/lib/systemd/system-generators/netplan")
PREFETCH = Paths(stat=_PROGRAMS, named=[(OUTLINES, pattern) for pattern in _PATTERNS])


@dataclass(frozen=True)
class Scalar:
    wanted: str = "a single value"
    accepts: Callable[[str], object] = lambda _: True


def _is_address(text: str, *, prefix: bool | None, family: int | None = None) -> bool:
    address, slash, length = text.partition("/")
    try:
        parsed = ipaddress.ip_address(address)
    except ValueError:
        return False
    fits = not slash or (length.isdigit() and int(length) <= parsed.max_prefixlen)
    return fits and prefix in (None, bool(slash)) and family in (None, parsed.version)


def _matching(wanted: str, pattern: str) -> Scalar:
    return Scalar(wanted, re.compile(pattern).fullmatch)


def _keys(kind: Any, names: str) -> dict[str, Any]:
    return dict.fromkeys(names.split(), kind)


# A mapping lists its keys, a list holds the kind of its items, and `object` is not looked into.
_TEXT, _NUMBER = Scalar(), _matching("a whole number", r"\d*")
_SWITCH = _matching("true or false", r"(?i)true|false|yes|no|y|n|on|off")
_RENDERER = _matching("networkd or NetworkManager", "networkd|NetworkManager|sriov")
_ADDRESS = Scalar("an IP address without a prefix length", lambda text: _is_address(text, prefix=False))
_WITH_PREFIX = Scalar("an IP address with its prefix length, such as /24", lambda text: _is_address(text, prefix=True))
_ROUTE = {
    "to": Scalar("a network or `default`", lambda text: text == "default" or _is_address(text, prefix=None)),
    **_keys(Scalar("an IP address", lambda text: _is_address(text, prefix=None)), "via from"),
    "on-link": _SWITCH,
    **_keys(_NUMBER, "table metric mtu"),
    **_keys(_TEXT, "scope type congestion-window advertised-receive-window advertised-mss"),
}
_DHCP = {
    **_keys(_SWITCH, "send-hostname use-dns use-hostname use-mtu use-ntp use-routes"),
    **_keys(_TEXT, "hostname use-domains"),
    "route-metric": _NUMBER,
}
_MAC = _matching("a MAC address", r"[0-9a-fA-F]{2}(?::[0-9a-fA-F]{2}){5}(?:(?::[0-9a-fA-F]{2}){14})?")
_BOND_MODE = _matching(
    "a bonding mode such as active-backup or 802.3ad",
    r"balance-(?:rr|xor|tlb|alb|tcp|slb)|active-backup|broadcast|802\.3ad",
)
_LINK = {
    **_keys(_SWITCH, "dhcp4 dhcp6 optional critical"),
    **_keys(_TEXT, "accept-ra activation-mode ignore-carrier dhcp-identifier ipv6-address-generation macaddress"),
    **_keys(_TEXT, "ipv6-address-token ipv6-mtu ipv6-privacy hairpin port-mac-learning neigh-suppress"),
    **_keys(_DHCP, "dhcp4-overrides dhcp6-overrides"),
    **_keys([object], "link-local optional-addresses routing-policy"),
    **_keys(object, "ra-overrides networkmanager openvswitch"),
    "addresses": [_WITH_PREFIX],
    "gateway4": Scalar("an IPv4 address", lambda text: _is_address(text, prefix=False, family=4)),
    "gateway6": Scalar("an IPv6 address", lambda text: _is_address(text, prefix=False, family=6)),
    "mtu": _NUMBER,
    "nameservers": {"search": [_TEXT], "addresses": [_ADDRESS]},
    "renderer": _RENDERER,
    "routes": [_ROUTE],
}
_ETHERNET = {
    **_LINK,
    "match": {"driver": object, "name": _TEXT, "macaddress": _MAC},
    **_keys(object, "auth wakeonwlan"),
    **_keys(_TEXT, "set-name wakeonlan emit-lldp link virtual-function-count embedded-switch-mode infiniband-mode"),
    **_keys(_TEXT, "delay-virtual-functions-rebind receive-checksum-offload transmit-checksum-offload"),
    **_keys(_TEXT, "tcp-segmentation-offload tcp6-segmentation-offload generic-segmentation-offload"),
    **_keys(_TEXT, "generic-receive-offload large-receive-offload"),
}
_DEVICES = {
    "ethernets": _ETHERNET,
    "bonds": {**_LINK, "interfaces": [_TEXT], "parameters": {"mode": _BOND_MODE, "*": object}},
    "bridges": {**_LINK, "interfaces": [_TEXT], "parameters": {"*": object}},
    "vlans": {**_LINK, "id": _NUMBER, "link": _TEXT},
    "vrfs": {**_LINK, "interfaces": [_TEXT], "table": _NUMBER},
    "dummy-devices": _LINK,
    **_keys(object, "wifis modems tunnels virtual-ethernets nm-devices"),
}
_TOP = {"version": _matching("2", "2"), "renderer": _RENDERER, "openvswitch": object}
_Keys = tuple[str | int, ...]


class UndefinedInterface(FileProblem):
    """Another file may define it later, as cloud-init's does at the first boot."""


@dataclass(frozen=True)
class _File:
    path: str
    document: Document

    def problem(self, cause: str, keys: _Keys, kind: type[FileProblem] = FileProblem) -> FileProblem:
        return kind(self.path, cause, self.document.line(keys))

    def check(self, kind: Any, keys: _Keys) -> None:
        value = self.document.get(keys)
        name = next((f"`{key}`" for key in reversed(keys) if isinstance(key, str)), "the file")
        if isinstance(kind, Scalar):
            has_options = kind is _WITH_PREFIX and isinstance(value, dict)
            for each in value if has_options else [value]:
                if isinstance(each, dict | list) or not kind.accepts("" if each is None else str(each)):
                    raise self.problem(f"{name} must hold {kind.wanted}", keys)
        elif isinstance(kind, dict | list):
            if not isinstance(value, type(kind)):
                raise self.problem(f"{name} must be {'a list' if isinstance(kind, list) else 'a mapping'}", keys)
            for at in range(len(value)) if isinstance(kind, list) else ():
                self.check(kind[0], (*keys, at))
            for key in map(str, value) if isinstance(kind, dict) else ():
                if key not in kind and "*" not in kind:
                    raise self.problem(f"netplan has no key `{key[:60]}` in this place", (*keys, key))
                self.check(dict(kind).get(key) or dict(kind)["*"], (*keys, key))

    @property
    def devices(self) -> Iterator[tuple[str, str]]:
        for kind in _DEVICES:
            yield from ((kind, name) for name in self.document.get(("network", kind), ()) if name != "renderer")


def netplan_problems(files: Files) -> list[FileProblem]:
    """The first of each file, then those between files."""
    if not any(map(files.exists, _PROGRAMS)):
        return []
    named = {posixpath.basename(path): path for pattern in _PATTERNS for path in files.glob(pattern)}
    schema = {"network": _TOP | {kind: {"*": keys, "renderer": _RENDERER} for kind, keys in _DEVICES.items()}}
    loaded, problems = [], []
    for path in (named[name] for name in sorted(named) if not name.startswith(".")):
        try:
            file = _File(path, yaml_reader.read(files.summary(OUTLINE, path) or "", path))
            file.check(schema, ())
            loaded.append(file)
        except Unreadable:
            raise
        except FileProblem as problem:
            problems.append(problem)
    return problems or list(_between_files(loaded))


def _between_files(loaded: list[_File]) -> Iterator[FileProblem]:
    kinds: dict[str, str] = {}
    merged: dict[str, dict[str, Any]] = {}
    devices = [(file, kind, name) for file in loaded for kind, name in file.devices if _DEVICES[kind] is not object]
    every = {name for file in loaded for _, name in file.devices}
    has_patch_ports = any(file.document.get(("network", "openvswitch", "ports")) for file in loaded)
    for file, kind, name in devices:
        if kinds.setdefault(name, kind) != kind:
            yield file.problem(f"{name} is under `{kinds[name]}` already", ("network", kind, name))
        merged.setdefault(name, {}).update(file.document.get(("network", kind, name)))
    for file, kind, name in devices:
        keys, own, whole = ("network", kind, name), file.document.get(("network", kind, name)), merged[name]
        for key, used in (("link", [own["link"]] if "link" in own else []), ("interfaces", own.get("interfaces", []))):
            if None in used:
                yield file.problem(f"`{key}` of {name} is empty", (*keys, key))
            elif not has_patch_ports and (lost := next((each for each in used if str(each) not in every), None)):
                yield file.problem(
                    f"{name} uses the interface {lost}, which no file defines", (*keys, key), UndefinedInterface
                )
        if kind == "vlans" and ("link" not in whole or "id" not in whole or int(whole["id"] or 0) > 4094):
            yield file.problem(f"the VLAN {name} needs a `link`, and an `id` up to 4094", keys)
        if "set-name" in own and "match" not in whole:
            yield file.problem("`set-name` needs a `match`", (*keys, "set-name"), UndefinedInterface)
        for at, route in enumerate(own.get("routes", ())):
            if "to" not in route:
                yield file.problem("a route needs `to`", (*keys, "routes", at))
