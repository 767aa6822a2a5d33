"""What one unit pulls in and is ordered against, implicit dependencies included."""

from __future__ import annotations

import posixpath
from contextlib import suppress
from typing import Iterator, NamedTuple

from .._core.origin import Origin
from .names import expand_text, is_unit_name, mount_unit, split_name
from .units import Unit, Units

_KINDS = {
    **dict.fromkeys(("Wants", "Requires", "BindsTo", "BindTo", "Upholds"), "pulls"),
    **dict.fromkeys(("PartOf", "Requisite"), "relies"),
    "After": "after",
    "Before": "before",
}
# "Default Dependencies" in systemd.service(5) and its siblings. Ordering against shutdown is not part of a boot.
_EARLY_BOOT = (("pulls", "sysinit.target"), ("after", "sysinit.target"))
_DEFAULTS = {
    "service": (*_EARLY_BOOT, ("after", "basic.target")),
    "socket": (*_EARLY_BOOT, ("before", "sockets.target")),
    "timer": (*_EARLY_BOOT, ("before", "timers.target")),
    "path": (*_EARLY_BOOT, ("before", "paths.target")),
    "swap": (("before", "swap.target"),),
    "automount": (("after", "local-fs-pre.target"), ("before", "local-fs.target")),
}
_NETWORK_FILESYSTEMS = ("nfs", "nfs4", "cifs", "smb3", "smbfs", "sshfs", "ceph", "glusterfs", "lustre", "ocfs2", "gfs2")
_NEVER_UNMOUNTED = ("/proc/", "/sys/", "/dev/", "/run/initramfs/", "/run/credentials/")
_PATH_LISTS = {
    "socket": ("ListenStream", "ListenDatagram", "ListenSequentialPacket", "ListenFIFO", "ListenSpecial"),
    "path": ("PathExists", "PathExistsGlob", "PathChanged", "PathModified", "DirectoryNotEmpty"),
}
_OWN_FOLDERS = {
    "RuntimeDirectory": "/run",
    "StateDirectory": "/var/lib",
    "CacheDirectory": "/var/cache",
    "LogsDirectory": "/var/log",
    "ConfigurationDirectory": "/etc",
}


class Dependency(NamedTuple):
    kind: str  # pulls, after, before, or relies: it starts nothing, but a target still waits for it
    other: str
    origin: Origin


def named_units(unit: Unit, section: str, key: str) -> Iterator[tuple[str, Origin]]:
    """An empty assignment does not reset these, and systemd skips a word that is no unit name."""
    prefix, instance, _ = split_name(unit.name)
    for directive in unit.every(section, key):
        for word in directive.value.split():
            try:
                name = expand_text(word, unit.name).replace("@.", f"@{instance or prefix}.")
            except ValueError:
                continue
            if is_unit_name(name):
                yield name, directive.origin


def dependencies_of(unit: Unit, units: Units) -> Iterator[Dependency]:
    for key, kind in _KINDS.items():
        if unit.every("Unit", key):
            yield from (Dependency(kind, name, origin) for name, origin in named_units(unit, "Unit", key))
    for suffix in (".wants", ".requires", ".upholds"):
        yield from (Dependency("pulls", name, Origin(link)) for name, link in units.linked(unit.name, suffix))
    if unit.flag("Unit", "DefaultDependencies", True):
        default = Origin(unit.path, note=f"a default dependency of a {unit.kind} unit")
        yield from (Dependency(kind, name, default) for kind, name in _defaults(unit))
    yield from _implicit(unit)


def _defaults(unit: Unit) -> Iterator[tuple[str, str]]:
    yield from _DEFAULTS.get(unit.kind, ())
    if unit.kind == "timer" and unit.listed("Timer", "OnCalendar"):
        yield from (("after", "time-set.target"), ("after", "time-sync.target"))
    where = unit.value("Mount", "Where")
    if unit.kind != "mount" or where in ("/", "/usr", "/etc") or (where + "/").startswith(_NEVER_UNMOUNTED):
        return
    options = unit.value("Mount", "Options").split(",")
    remote = "_netdev" in options or unit.value("Mount", "Type").replace("fuse.", "") in _NETWORK_FILESYSTEMS
    side = "remote" if remote else "local"
    yield "after", f"{side}-fs-pre.target"
    if "nofail" not in options:
        yield "before", f"{side}-fs.target"
    if remote:
        yield from (("after", "network.target"), ("pulls", "network-online.target"), ("after", "network-online.target"))


def started_by(unit: Unit) -> list[str]:
    """The unit that a socket, timer or path unit starts."""
    if unit.kind not in ("socket", "timer", "path") or unit.flag("Socket", "Accept", False):
        return []
    named = [name for name, _ in named_units(unit, unit.kind.title(), "Service" if unit.kind == "socket" else "Unit")]
    return named[-1:] or [unit.name.rpartition(".")[0] + ".service"]


def _implicit(unit: Unit) -> Iterator[Dependency]:
    """Dependencies that DefaultDependencies=no does not remove."""
    for name in started_by(unit):
        yield Dependency("before", name, Origin(unit.path, note=f"a {unit.kind} unit precedes the unit it starts"))
    needed = list(named_units(unit, "Service", "Sockets"))
    if unit.value("Service", "Type", "dbus" if unit.value("Service", "BusName") else "") == "dbus":
        needed.append(("dbus.socket", Origin(unit.path, note="a D-Bus service needs the bus")))
    for path, origin in _needed_paths(unit):
        parts = path.strip("/").split("/")[:32]
        needed += [(mount_unit("/".join(parts[: depth + 1])), origin) for depth in range(len(parts))]
    for name, origin in needed:
        yield from (Dependency("pulls", name, origin), Dependency("after", name, origin))
    yield from _for_running_commands(unit)


def _needed_paths(unit: Unit) -> Iterator[tuple[str, Origin]]:
    """The unit needs every mount above these paths."""
    section = unit.kind.title()
    paths = [(path, each) for each in unit.every("Unit", "RequiresMountsFor") for path in each.value.split()]
    for key in _PATH_LISTS.get(unit.kind, ()):
        paths += [(each.value, each) for each in unit.listed(section, key)]
    for key in ("WorkingDirectory", "RootDirectory", "RootImage"):
        paths += [(each.value, each) for each in unit.every(section, key)[-1:]]
    for key, parent in _OWN_FOLDERS.items():
        paths += [(f"{parent}/{name}", each) for each in unit.listed(section, key) for name in each.value.split()]
    for path, directive in paths:
        with suppress(ValueError):
            expanded = expand_text(path, unit.name)
            yield from [(expanded, directive.origin)] if expanded.startswith("/") else []
    if unit.kind in ("mount", "automount"):
        yield posixpath.dirname(unit.value(section, "Where")), Origin(unit.path, note="its parent mount")
    if _has_private_tmp(unit):
        yield "/var/tmp", Origin(unit.path, note="PrivateTmp=")


def _has_private_tmp(unit: Unit) -> bool:
    return unit.flag("Service", "PrivateTmp", False) or unit.flag("Service", "DynamicUser", False)


def _for_running_commands(unit: Unit) -> Iterator[Dependency]:
    """ "Implicit Dependencies" in systemd.exec(5)."""
    if unit.kind not in ("service", "mount", "swap"):
        return
    section = unit.kind.title()
    if _has_private_tmp(unit):
        private = Origin(unit.path, note="PrivateTmp=")
        yield from (Dependency("pulls", "tmp.mount", private), Dependency("after", "tmp.mount", private))
        yield Dependency("after", "systemd-tmpfiles-setup.service", private)
    for key in ("StateDirectory", "CacheDirectory", "LogsDirectory"):
        yield from (
            Dependency("after", "systemd-remount-fs.service", each.origin) for each in unit.listed(section, key)
        )
    outputs = (unit.value(section, "StandardOutput", "journal"), unit.value(section, "StandardError"))
    if any(output.startswith(("journal", "kmsg", "syslog")) for output in outputs):
        yield Dependency("after", "systemd-journald.socket", Origin(unit.path, note="its output goes to the journal"))
