"""Files that mix settings with secrets. The controller sees and edits a masked copy, line for line.

The node carries out such an edit by putting its own lines back, so a secret is neither sent nor lost.
"""

from __future__ import annotations

import re
from collections import deque
from typing import Callable, Iterator

from .._core.errors import Unreadable
from .change import Content
from .files import Files, to_bytes, to_text

_HIDDEN = "********"
_LOCKED = "!"
_ACCOUNT = re.compile(r"[ \t]*[\w.@+-]{1,64}\$?(?=:)|[a-z_][a-z0-9_-]{0,12}\Z")
_PROFILE_KEYS = {
    "[connection]": r"id|uuid|type|interface-name|autoconnect",
    "[ipv4]": r"method|dns|ignore-auto-dns|address(?:es)?\d*",
    "[ipv6]": r"method|dns|ignore-auto-dns|address(?:es)?\d*",
}

Masker = Callable[["list[str]"], Iterator[str]]


def _shadow(lines: list[str]) -> Iterator[str]:
    """The name, and whether the password is locked."""
    for line in lines:
        name = _ACCOUNT.match(line)
        locked = name and line[name.end() + 1 :].startswith(("!", "*:"))
        yield f"{name.group()}:{_LOCKED if locked else _HIDDEN}" if name else _HIDDEN


def _accounts(lines: list[str]) -> Iterator[str]:
    """The second field is a hash on a system without shadow files."""
    return (re.sub(r"^([^:]*:)[^:]*", r"\1x", line) for line in lines)


def _profile(lines: list[str]) -> Iterator[str]:
    keys = None
    for line in lines:
        if line.lstrip().startswith("["):
            keys = _PROFILE_KEYS.get(line.strip())
            yield line if keys else f"[{_HIDDEN}]"
        else:
            yield line if keys and re.match(rf"\s*(?:{keys})\s*=", line) else _HIDDEN


def _only(pattern: str) -> Masker:
    return lambda lines: (line if re.match(pattern, line.strip()) else _HIDDEN for line in lines)


_MASKS: dict[str, Masker] = {
    r".*/g?shadow": _shadow,
    r"/(?:etc|usr/lib|usr/share/baselayout|var/lib/extrausers)/(?:passwd|group)": _accounts,
    r".*/NetworkManager/system-connections/[^/]+": _profile,
    r"/etc/sysconfig/network-scripts/ifcfg-[^/]+": _only(r"(?:DNS\d+|PEERDNS|BOOTPROTO|ONBOOT|IPADDR\d*)="),
    r"/etc/network/interfaces(?:\.d/[^/]+)?": _only(r"(?:iface|address|dns-nameservers?)\s"),
    r"/etc/(?:dhcp/)?dhclient\.conf": _only(r"(?:supersede|prepend|append)\s+domain-name-servers\s"),
}
_ANY = re.compile("|".join(f"({pattern})" for pattern in _MASKS))


def is_masked(real: str) -> bool:
    return _ANY.fullmatch(real) is not None


def mask(real: str, data: bytes) -> bytes:
    """Keeps the number of lines, and blank ones. Masking twice changes nothing more."""
    match = _ANY.fullmatch(real)
    if not match or not match.lastindex:
        return data
    lines = to_text(data).split("\n")
    masked = list(_MASKS.values())[match.lastindex - 1](lines)
    return to_bytes("\n".join(shown if line.strip() else line for line, shown in zip(lines, masked)))


def mask_content(real: str, content: Content | None) -> Content | None:
    return content if content is None or content.link is not None else Content(mask(real, content.data))


def unmask(real: str, edited: Content | None, present: Content | None) -> Content | None:
    """Lines that are masked alike come back in order, so an edit must keep or remove all of them."""
    if edited is None or present is None or edited.link is not None or not is_masked(real):
        return edited
    originals: dict[bytes, deque[bytes]] = {}
    for shown, line in zip(mask(real, present.data).split(b"\n"), present.data.split(b"\n")):
        originals.setdefault(shown, deque()).append(line)
    lines = (originals[line].popleft() if originals.get(line) else line for line in edited.data.split(b"\n"))
    return Content(b"\n".join(lines))


def read_masked(files: Files, path: str) -> str | None:
    """Raises Unreadable for a link to a place where the file would not be masked."""
    if files.is_file(path) and not is_masked(files.resolve(path)):
        raise Unreadable(path, "it may hold secrets and is a link to an unusual place, so it stays on the node")
    return files.read_text(path)
