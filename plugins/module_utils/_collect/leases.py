"""What DHCP offered, from the lease files of NetworkManager, systemd-networkd and dhclient."""

from __future__ import annotations

import re
import time
from typing import Iterator, TypedDict

from .._fs.source import Source
from .._host.resolv_conf import address_in

_ASSIGNMENTS = ("/run/NetworkManager/devices/*", "/run/systemd/netif/leases/*", "/var/lib/NetworkManager/internal*")
_DHCLIENT = ("/var/lib/NetworkManager/dhclient*.lease", "/var/lib/dhcp/dhclient*.leases", "/var/lib/dhclient/*.lease*")
PLACES = (*_ASSIGNMENTS, *_DHCLIENT)
_SERVERS = re.compile(r"^(?:DNS|dhcp4\.domain_name_servers|dhcp6\.dhcp6_name_servers)=(.*)", re.MULTILINE)
_ADDRESS = re.compile(r"^(?:ADDRESS|dhcp4\.ip_address)=(.*)", re.MULTILINE)
_STATEMENT = re.compile(
    r"(interface|fixed-address|expire|option (?:domain-name-servers|dhcp6\.name-servers))[ \t]+([^;\n]{1,2000});"
)


class Offer(TypedDict):
    servers: list[str]
    addresses: list[str]


class Lease(Offer):
    path: str


def _addresses(values: list[str]) -> list[str]:
    return [address for value in values for address in map(address_in, re.split(r"[\s,;]+", value)) if address]


def parse_assignments(text: str) -> Offer:
    return {"servers": _addresses(_SERVERS.findall(text)), "addresses": _addresses(_ADDRESS.findall(text))}


def parse_dhclient(text: str, now: float | None) -> Iterator[Offer]:
    """dhclient appends, so the last lease of each interface counts. With `now`, only while it lasts."""
    last = {}
    parts = re.split(r"^[ \t]*(lease6?)[ \t]*\{", text, flags=re.MULTILINE)
    for kind, block in zip(parts[1::2], parts[2::2]):
        fields = {name.split()[0]: value for name, value in _STATEMENT.findall(block)}
        last[kind, fields.get("interface")] = fields
    for fields in last.values():
        if now is None or not _has_expired(fields.get("expire", ""), now):
            servers, own = (_addresses([fields.get(name, "")]) for name in ("option", "fixed-address"))
            yield {"servers": servers, "addresses": own}


def _has_expired(expire: str, now: float) -> bool:
    """`expire` is "never", "epoch SECONDS" or "WEEKDAY YYYY/MM/DD HH:MM:SS" in UTC."""
    numbers = [int(number) for number in re.findall(r"[0-9]{1,12}", expire)]
    if expire.startswith("epoch"):
        return bool(numbers) and numbers[0] < now
    return len(numbers) == 7 and tuple(numbers[1:]) < time.gmtime(now)[:6]


def find_leases(disk: Source, booted: bool) -> list[Lease]:
    """A disk that is not running keeps its last lease, however old."""
    found: list[Lease] = []
    for pattern in PLACES:
        for path in filter(disk.is_file, disk.glob(pattern)):
            text = disk.read_text(path) or ""
            now = time.time() if booted else None
            leases = parse_dhclient(text, now) if pattern in _DHCLIENT else [parse_assignments(text)]
            found += [{"path": path, **lease} for lease in leases if lease["servers"] or lease["addresses"]]
    return found
