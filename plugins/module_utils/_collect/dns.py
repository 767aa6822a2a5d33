"""The node's side of the `dns` family: leases, dispatcher scripts and, when asked, lookups."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Any, Iterable, Iterator, TypedDict

from .._core.errors import FileProblem, Undecidable
from .._fs.files import Files
from .._fs.source import Source
from .._host.resolv_conf import HOST_FILE, MANAGER_UPSTREAM, RESOLVED_UPSTREAM, address_in
from .leases import Lease, find_leases

MAX_SERVERS = 16
CLOUD_INIT_HEADER = re.compile(r"^#.*(?:by cloud-init|provided by the datasource)", re.MULTILINE)
_PROFILES = ("/etc/NetworkManager/system-connections/*", "/etc/sysconfig/network-scripts/ifcfg-*")
DISPATCHERS = ("/etc/NetworkManager/dispatcher.d", "/usr/lib/NetworkManager/dispatcher.d")
# NetworkManager, nm-dispatcher.c: check_filename.
_NOT_A_SCRIPT = re.compile(r"\..*|.*(?:~|\.rpm(?:save|orig|new)|\.swp|\.dpkg-[^.]*)")
_ABOUT_DNS = re.compile(r"resolv|nameserver|name_servers|ipv[46]\.dns", re.IGNORECASE)
_MAYBE_ADDRESS = re.compile(r"[0-9a-fA-F:.]{3,}")


class Script(TypedDict):
    path: str
    about_dns: bool
    addresses: dict[str, int]  # each with its line
    label: str | None


class Dns(TypedDict):
    leases: list[Lease]
    scripts: list[Script]
    addresses: list[str]  # the node's own
    enforcing: bool
    by_cloud_init: list[str]


def observe_dns(files: Files, disk: Source, booted: bool) -> Dns:
    return {
        "leases": find_leases(disk, booted),
        "scripts": list(_scripts(files, disk)),
        "addresses": _own_addresses(disk) if booted else [],
        "enforcing": _is_enforcing(disk, booted),
        "by_cloud_init": list(_signed_by_cloud_init(disk)),
    }


def _signed_by_cloud_init(disk: Source) -> Iterator[str]:
    """The controller's masked copy of a profile has no comments."""
    for path in (path for pattern in _PROFILES for path in disk.glob(pattern)):
        if CLOUD_INIT_HEADER.search("\n".join(_lines(disk, path))):
            yield path


def _scripts(files: Files, disk: Source) -> Iterator[Script]:
    """A script may hold a secret, so only what it is about and the addresses in it are sent."""
    for stage in ("", "/pre-up.d"):
        by_name = {
            name: f"{folder}{stage}/{name}" for folder in DISPATCHERS[::-1] for name in disk.listdir(folder + stage)
        }
        for name, path in sorted(by_name.items()):
            entry = files.stat(path)
            if entry and entry.kind == "file" and entry.size and not _NOT_A_SCRIPT.fullmatch(name):
                text = ""
                with suppress(FileProblem):
                    text = disk.read_text(path) or ""
                code = [line.partition("#")[0] for line in text.split("\n")]
                about_dns = any(map(_ABOUT_DNS.search, code))
                addresses = _addresses_by_line(code) if about_dns else {}
                yield {"path": path, "about_dns": about_dns, "addresses": addresses, "label": _label(disk, path)}


def _addresses_by_line(lines: list[str]) -> dict[str, int]:
    found = ((address_in(word), at) for at, line in enumerate(lines, 1) for word in _MAYBE_ADDRESS.findall(line))
    return {address: at for address, at in reversed(list(found)) if address}


def _label(disk: Source, path: str) -> str | None:
    """The SELinux type."""
    fields = (disk.label(disk.resolve(path)) or "").split(":")
    return fields[2] if len(fields) > 2 else None


def _is_enforcing(disk: Source, booted: bool) -> bool:
    if booted:
        return (disk.read_text("/sys/fs/selinux/enforce") or "").strip() == "1"
    configured = re.search(r"^SELINUX=enforcing", disk.read_text("/etc/selinux/config") or "", re.MULTILINE)
    return bool(configured) and not disk.exists("/.autorelabel")


def _own_addresses(disk: Source) -> list[str]:
    found = []
    with suppress(FileProblem):  # A router's table is too large to read.
        found += re.findall(r"(\S+)\n\s+/32 host LOCAL", disk.read_text("/proc/net/fib_trie") or "")
    for line in (disk.read_text("/proc/net/if_inet6") or "").splitlines():
        found.append(address_in(":".join(re.findall("....", line[:32]))))
    return sorted(set(filter(None, found)))


def ask_nameservers(disk: Source, also: Iterable[str], options: dict[str, Any]) -> dict[str, dict[str, str]] | None:
    """`also` are the files that the controller asked for, among them the one that the kubelet hands to pods."""
    if not options.get("resolve_names"):
        return None
    if not disk.is_live:
        raise Undecidable("names are looked up on a running node only, not on a disk")
    if not disk.is_here:
        raise Undecidable("looking names up needs Python on the node")
    hosts = {word.lower() for line in _lines(disk, "/etc/hosts") for word in line.partition("#")[0].split()[1:]}
    lines = (
        line.split() for path in (HOST_FILE, RESOLVED_UPSTREAM, MANAGER_UPSTREAM, *also) for line in _lines(disk, path)
    )
    # With its zone, which a link-local address needs.
    written = {address_in(words[1]): words[1] for words in lines if len(words) > 1 and words[0] == "nameserver"}
    servers = [word for address, word in written.items() if address][:MAX_SERVERS]
    names = [name for name in options["resolve_names"] if name not in hosts]
    from .lookup import look_up  # Few audits ask for it, and the node would compile it for each.

    return {str(address_in(word)): found for word, found in look_up(servers, names, options["dns_timeout"]).items()}


def _lines(disk: Source, path: str) -> list[str]:
    with suppress(FileProblem):
        return (disk.read_text(path) or "").split("\n")
    return []
