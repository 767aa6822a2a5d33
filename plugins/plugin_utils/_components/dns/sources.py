"""The settings that nameservers come from, and how to rewrite each."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from ....module_utils._collect import probes
from ....module_utils._collect.paths import Paths
from ....module_utils._core.errors import Refusal
from ....module_utils._core.origin import Origin
from ....module_utils._fs.masked import read_masked
from ....module_utils._fs.snapshot import Snapshot
from ....module_utils._host.resolv_conf import HOST_FILE, address_in
from ....module_utils._systemd.unit_file import Directive, parse_boolean, parse_unit_file
from ..._formats import yaml_file
from ..base.line_edits import line_at, numbered_lines, replace_line
from .resolver import MANAGER, NOBODY, RESOLVCONF, RESOLVED, Resolver

Rewrite = Callable[[Snapshot, Sequence[str]], None]
PREFETCH = Paths(
    read="""/etc/netplan/*.yaml /etc/systemd/network/*.network /etc/systemd/network/*.network.d/*.conf
    /etc/resolvconf/resolv.conf.d/*""".split(),
    stat=("/etc/systemd/network/*",),
    masked="""/etc/NetworkManager/system-connections/* /run/NetworkManager/system-connections/*
    /usr/lib/NetworkManager/system-connections/* /etc/sysconfig/network-scripts/ifcfg-* /etc/network/interfaces
    /etc/network/interfaces.d/* /etc/dhcp/dhclient.conf /etc/dhclient.conf""".split(),
)


@dataclass(frozen=True)
class Source:
    """One list of servers."""

    kind: str
    origin: Origin
    words: tuple[str, ...]  # as written
    rewrite: Rewrite | None
    # Whether it applies at the next boot. If not, it counts only for a server that is in use.
    applies: bool = False
    # The unit whose restart applies an edit. Without one it takes a reboot, unless the file is read at each lookup.
    unit: str | None = None
    immediate: bool = False
    # Whether it takes addresses of one family only.
    one_family: bool = False
    one_per_line: bool = False
    # For a setting that only adds to or overrides what DHCP offers: the edit that lets the offer through.
    follow_dhcp: Callable[[Snapshot], None] | None = None

    @property
    def servers(self) -> list[str]:
        return [address for word in self.words if (address := address_in(word))]


def _split(value: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\s,;]+", value))


def _rewrite_list(place: Origin, old: Sequence[str], separator: str, files: Snapshot, words: Sequence[str]) -> None:
    """Keeps what stands before and after the list. A separator of a line break gives each word a line of its own."""
    line = line_at(files, place)
    if old[0] not in line or old[-1] not in line:
        raise Refusal(f"the list at {place} goes on over several lines")
    head, tail = line[: line.index(old[0])], line[line.rindex(old[-1]) + len(old[-1]) :]
    if not words and re.search(r";\s*[^\s#]", tail):
        raise Refusal(f"the line at {place} holds another statement too")
    lists = words if separator == "\n" else [separator.join(words)] if words else []
    replace_line(files, place, [head + each + tail for each in lists])


def _listed(kind: str, place: Origin, value: str, separator: str) -> Source:
    words = _split(value)
    return Source(kind, place, words, partial(_rewrite_list, place, words, separator), one_per_line=separator == "\n")


def _directives(files: Snapshot, path: str) -> tuple[Directive, ...]:
    """A byte that is not UTF-8, as in a profile's name, must not hide the lines after it."""
    return parse_unit_file((files.read_bytes(path) or b"").decode(errors="replace"), path).directives


def _matches(files: Snapshot, path: str, pattern: str) -> Iterator[tuple[Origin, re.Match[str]]]:
    return ((place, match) for place, line in numbered_lines(files, path) if (match := re.match(pattern, line.strip())))


def _masked_files(files: Snapshot, *patterns: str) -> Iterator[str]:
    paths = (path for pattern in patterns for path in files.glob(pattern) if files.is_file(path))
    return (path for path in paths if read_masked(files, path))


def profiles(resolver: Resolver) -> Iterator[Source]:
    files = resolver.files
    patterns = (f"{prefix}/NetworkManager/system-connections/[!.]*[!~]" for prefix in ("/etc", "/run", "/usr/lib"))
    for path in _masked_files(files, *patterns):
        if path.startswith("/run/NetworkManager/system-connections/netplan-"):
            continue
        settings = {(each.section, each.key): each for each in _directives(files, path)}
        values = {key: each.value for key, each in settings.items()}
        # A VPN or a wireless network may never come up.
        wired = not re.search("vpn|wi-?fi|wireless|wireguard|gsm", values.get(("connection", "type"), ""))
        automatic = parse_boolean(values.get(("connection", "autoconnect"), "true")) is not False
        for section in (section for section in ("ipv4", "ipv6") if (section, "dns") in settings):
            kind = f"the NetworkManager profile {values.get(('connection', 'id'), '')[:60]}".strip()
            source = _listed(kind, settings[section, "dns"].origin, values[section, "dns"], ";")
            dynamic = values.get((section, "method"), "auto") in ("auto", "dhcp")
            yield replace(
                source,
                rewrite=None if path.startswith("/run/") else source.rewrite,
                applies=wired and automatic and resolver.starts(MANAGER),
                unit=MANAGER.unit,
                one_family=True,
                follow_dhcp=partial(_accept_offer, path, section) if dynamic else None,
            )


def _accept_offer(path: str, section: str, files: Snapshot) -> None:
    for each in reversed(_directives(files, path)):
        if (each.section, each.key) == (section, "ignore-auto-dns"):
            replace_line(files, each.origin, [])


def manager_settings(resolver: Resolver) -> Iterator[Source]:
    for each in resolver.manager_settings:
        if (each.section, each.key) == ("global-dns-domain-*", "servers"):
            source = _listed("NetworkManager's global DNS setting", each.origin, each.value, ",")
            yield replace(source, applies=resolver.starts(MANAGER), unit=MANAGER.unit)


def ifcfg_profiles(resolver: Resolver) -> Iterator[Source]:
    for path in _masked_files(resolver.files, "/etc/sysconfig/network-scripts/ifcfg-*"):
        matches = _matches(resolver.files, path, r"""DNS(\d{1,4})=["']?([^\s"'#][^"'#]*)""")
        found = sorted(matches, key=lambda each: int(each[1].group(1)))
        off = any(_matches(resolver.files, path, r"""ONBOOT=["']?no"""))
        if found and not re.search(r"(?:~|\.(?:bak|orig|old|rej|rpm\w+))$", path):
            places, words = [place for place, _ in found], _split(" ".join(match.group(2) for _, match in found))
            managed = resolver.starts(MANAGER)
            rewrite = partial(_rewrite_numbered, places)
            yield Source(
                "the ifcfg profile", places[0], words, rewrite, managed and not off, MANAGER.unit if managed else None
            )


def _rewrite_numbered(places: Sequence[Origin], files: Snapshot, words: Sequence[str]) -> None:
    """Reading stops at the first number that is missing."""
    lines = [f"DNS{number}={word}" for number, word in enumerate(words, 1)]
    for at, place in sorted(enumerate(places), key=lambda each: -(each[1].line or 0)):
        comment = "".join(re.findall(r"\s+#.*", line_at(files, place)))
        own = [line + comment for line in lines[at : at + 1]]
        replace_line(files, place, own + (lines[at + 1 :] if place == places[-1] else []))


def _since_reset(directives: Sequence[Directive]) -> list[Directive]:
    found = [each for each in directives if each.key == "DNS"]
    return found[max((at + 1 for at, each in enumerate(found) if not each.value), default=0) :]


def resolved_settings(resolver: Resolver) -> Iterator[Source]:
    for each in _since_reset(resolver.resolved_settings):
        source = _listed("systemd-resolved's DNS= setting", each.origin, each.value, " ")
        yield replace(source, applies=resolver.starts(RESOLVED), unit=RESOLVED.unit)


def networkd_files(resolver: Resolver) -> Iterator[Source]:
    """No unit to restart: systemd-networkd would drop the routes that a CNI plugin has made."""
    files, applies = resolver.files, resolver.node.boot.starts("systemd-networkd.service")
    networks = {path.removesuffix(".d") for path in files.glob("/etc/systemd/network/*.network*")}
    for network in sorted(path for path in networks if path.endswith(".network")):
        settings = [each for path in (network, *files.glob(f"{network}.d/*.conf")) for each in _directives(files, path)]
        for each in _since_reset([each for each in settings if each.section == "Network"]):
            yield replace(_listed("the systemd-networkd file", each.origin, each.value, " "), applies=applies)


def netplan_files(resolver: Resolver) -> Iterator[Source]:
    for path in resolver.files.glob("/etc/netplan/*.yaml"):
        document = yaml_file.parse(resolver.files.read_text(path) or "", path)
        for kind in ("ethernets", "bonds", "bridges", "vlans"):
            devices = document.get(("network", kind))
            for device in devices if isinstance(devices, dict) else ():
                keys = ("network", kind, device, "nameservers", "addresses")
                if isinstance(words := document.get(keys), list):
                    place, rewrite = Origin(path, document.line(keys)), partial(_rewrite_yaml, path, keys)
                    yield Source("the netplan file", place, tuple(map(str, words)), rewrite, applies=True)


def _rewrite_yaml(path: str, keys: tuple[str, ...], files: Snapshot, words: Sequence[str]) -> None:
    files.write(path, yaml_file.set_value(files.read_text(path) or "", path, keys, list(words)))


def dhclient_settings(resolver: Resolver) -> Iterator[Source]:
    applies = any("dhclient" in path for path in resolver.offered.values())
    for path in _masked_files(resolver.files, "/etc/dhcp/dhclient.conf", "/etc/dhclient.conf"):
        for place, match in _matches(resolver.files, path, r"(\w+)\s+domain-name-servers\s([^;]*);"):
            source = _listed(f"dhclient's `{match.group(1)}` setting", place, match.group(2), ", ")
            yield replace(source, applies=applies, one_family=True, follow_dhcp=lambda files: None)


def interfaces_files(resolver: Resolver) -> Iterator[Source]:
    for path in _masked_files(resolver.files, "/etc/network/interfaces", "/etc/network/interfaces.d/*"):
        for place, match in _matches(resolver.files, path, r"dns-nameservers?\s(.*)"):
            yield _listed("the ifupdown stanza", place, match.group(1), " ")


def plain_files(resolver: Resolver) -> Iterator[Source]:
    """A resolv.conf that no program writes, and the parts that resolvconf puts in its own."""
    parts = [f"/etc/resolvconf/resolv.conf.d/{name}" for name in ("head", "base", "tail")]
    parts = parts if resolver.writer_of(HOST_FILE) == RESOLVCONF else []
    static = {resolver.target(path): path for path in reversed(resolver.in_use) if resolver.writer_of(path) == NOBODY}
    for path in (*parts, *static.values()):
        for place, match in _matches(resolver.files, path, r"nameserver\s+(\S+)"):
            source = _listed("resolvconf's part" if path in parts else "the static file", place, match.group(1), "\n")
            yield replace(source, applies=True, immediate=path not in parts)


def dispatcher_scripts(resolver: Resolver) -> Iterator[Source]:
    for script in resolver.node.fact(probes.DNS)["scripts"]:
        for address, line in script["addresses"].items():
            yield Source("the NetworkManager dispatcher script", Origin(script["path"], line), (address,), None)


FINDERS = (
    *(profiles, manager_settings, ifcfg_profiles, resolved_settings, networkd_files, netplan_files),
    *(dhclient_settings, interfaces_files, plain_files, dispatcher_scripts),
)
