"""What the user tells us about a node, beside what its files say."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from ....module_utils._core.errors import NodereadyError
from ....module_utils._host.daemons import RUNTIMES
from ....module_utils._host.resolv_conf import address_in
from ..._input.spelling import did_you_mean, shown
from ..._input.versions import release_of
from .provisioner import known_daemons

_MAX_DNS_TIMEOUT, _MAX_NAMES, _MAX_NAME_LENGTH = 60, 32, 253
_HOST_NAME = re.compile(r"[a-z0-9_-]{1,63}(?:\.[a-z0-9_-]{1,63})*")


@dataclass(frozen=True)
class Options:
    """Each field is the module option of the same name. The collector's probes get them too."""

    versions: Mapping[str, str] = field(default_factory=dict)
    runtime: str = "auto"
    purpose: str = "node"
    nameservers: tuple[str, ...] = ()
    follow_dhcp: bool = False
    resolve_names: tuple[str, ...] = ()
    dns_timeout: float = 4.0
    ask_api_server: bool = False  # so a module without this option never asks
    # No option: whether `user_data` or `user_data_file` is given. Neither goes to the node.
    has_user_data: bool = False
    # No option: the entries of `versions` for programs that tell their own release. See releases.py.
    overruled: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def from_arguments(cls, arguments: Mapping[str, Any]) -> Options:
        given = {each.name: arguments[each.name] for each in fields(cls) if arguments.get(each.name) is not None}
        given["nameservers"] = tuple(dict.fromkeys(map(_nameserver, _items(given.get("nameservers", ())))))
        given["has_user_data"] = bool(arguments.get("user_data") or arguments.get("user_data_file"))
        given["resolve_names"] = _names_to_resolve(given.get("resolve_names", ()))
        if given.get("runtime", cls.runtime) not in (cls.runtime, *RUNTIMES):
            raise NodereadyError(f"runtime: {given['runtime'][:60]!r} is not one of auto, {', '.join(RUNTIMES)}")
        if not 0 < given.get("dns_timeout", cls.dns_timeout) <= _MAX_DNS_TIMEOUT:
            raise NodereadyError(f"dns_timeout: it must be above 0 and at most {_MAX_DNS_TIMEOUT} seconds")
        return cls(**{**given, "versions": dict(_version(*pair) for pair in given.get("versions", {}).items())})


def _version(key: str, value: Any) -> tuple[str, str]:
    names = {each: name for name, known in known_daemons().items() for each in (name, *known.other_names)}
    names |= {"systemd": "systemd", "cloud_init": "cloud_init"}
    name = names.get(key.strip().lower().replace("-", "_"))
    if name is None:
        raise NodereadyError(f"versions: {shown(key)} is not one of {', '.join(names)}{did_you_mean(key, names)}")
    return name, release_of(name, value)


def _items(given: Iterable[str]) -> list[str]:
    """Brackets stay, since an IPv6 address may have them."""
    return [word for item in given for word in (item or "").replace(",", " ").split()]


def _nameserver(text: str) -> str:
    address = address_in(text.strip())
    if address is None or not re.fullmatch(r"[0-9a-fA-F:]*(?:[0-9]+\.[0-9.]+)?", text.strip()):
        raise NodereadyError(f"nameservers: {text[:60]!r} is not a plain IP address")
    return address


def _names_to_resolve(given: Iterable[str]) -> tuple[str, ...]:
    """The host of a URL or of `HOST:PORT` counts too. An address needs no lookup."""
    names: dict[str, None] = {}
    for position, text in enumerate(_items(given), 1):
        authority = text.strip().rpartition("://")[2].partition("/")[0].rpartition("@")[2]
        name = authority.partition(":")[0].removesuffix(".").lower()
        if address_in(authority):
            continue
        if not _HOST_NAME.fullmatch(name) or len(name) > _MAX_NAME_LENGTH:
            raise NodereadyError(f"resolve_names: item {position} is not a host name in ASCII")
        names[name] = None
    if len(names) > _MAX_NAMES:
        raise NodereadyError(f"resolve_names: there are {len(names)} names, and the limit is {_MAX_NAMES}")
    return tuple(names)
