"""storage.conf, which CRI-O reads before its own files: types/options.go in containers/storage."""

from __future__ import annotations

from collections.abc import Iterator

from ....module_utils._collect.paths import Paths
from ....module_utils._core.errors import FileProblem, Unreadable
from ....module_utils._core.origin import Origin, Setting
from ..._formats import toml_file
from ..._formats.toml_reader import NearlyToml
from ..base.leaves import Leaves, leaves_of, under, value_of
from .config import CrioConfig
from .validation import Refused

_FILES = ("/etc/containers/storage.conf", "/usr/share/containers/storage.conf")
PREFETCH = Paths(read=_FILES)
_OVERLAY = ("overlay", "overlay2")
_DRIVERS = (*_OVERLAY, "vfs", "btrfs", "zfs", "aufs", "devicemapper")
_OVERLAY_ONLY = ("mountopt", "mount_program")
# By the library that each release vendors. An older one takes a broken file, and a later one has default folders.
_STRICT_FROM, _HAS_DEFAULTS_FROM = (1, 27), (1, 34)


def storage_file(crio: CrioConfig) -> str | None:
    chosen = crio.launch.variables.get("CONTAINERS_STORAGE_CONF")
    return next(filter(crio.files.is_file, [chosen.value.text] if chosen else _FILES), None)


def _read(crio: CrioConfig, path: str) -> Leaves:
    try:
        document = toml_file.parse(crio.files.read_text(path) or "", path)
    except NearlyToml as problem:
        raise Unreadable(path, f"{problem.slip.value}, which is not valid TOML; correct that", problem.line) from None
    return under({tuple(map(str.lower, keys)): leaf for keys, leaf in leaves_of(document, path).items()}, "storage")


def storage_refusals(crio: CrioConfig) -> Iterator[Refused]:
    path, version = storage_file(crio), crio.require_version()
    try:
        leaves = _read(crio, path) if path else {}
    except Unreadable:
        raise
    except FileProblem as problem:
        if version >= _STRICT_FROM:
            yield Refused("storage.conf", f"does not load: {problem.cause}", Origin(path, problem.line))
        return
    for key in ("runroot", "graphroot") if path and _STRICT_FROM <= version < _HAS_DEFAULTS_FROM else ():
        if not value_of(leaves, key):
            yield Refused(key, f"must be set under [storage] in {path}, until CRI-O 1.34", Origin(path))
    yield from _driver(crio, leaves)


def _driver(crio: CrioConfig, leaves: Leaves) -> Iterator[Refused]:
    """CRI-O's own choice of driver wins, and it still gets the options for the driver of storage.conf."""
    own, written = crio.setting(("crio", "storage_driver")), leaves.get(("driver",))
    driver: Setting | None = own if own and own.value else written.setting() if written else None
    if driver is None or not driver.value:
        return
    if driver.value not in _DRIVERS:
        yield Refused("the storage driver", "must be one such as overlay, btrfs, zfs or vfs", driver.origin)
    elif driver.value not in _OVERLAY:
        cause = f"is an option of overlay, and the storage driver is {driver.explain()}"
        for key in _OVERLAY_ONLY if written and written.value in _OVERLAY else ():
            if value_of(leaves, "options", "overlay", key):
                yield Refused(key, cause, leaves["options", "overlay", key].origin)
        listed = crio.leaves.get(("crio", "storage_option"))
        if listed and any(each.startswith("overlay") for each in listed.value):
            yield Refused("an item of storage_option", cause, listed.origin)
