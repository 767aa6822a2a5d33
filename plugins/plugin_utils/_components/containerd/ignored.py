"""Lines that are written in containerd's files and have no effect."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ..._formats.document import dotted, same
from ..base.leaves import Leaf, Name
from . import schema
from .config import Config, Handler
from .sources import Source

# For any other key, a false, zero or empty value is what containerd has anyway.
_ON_BY_DEFAULT = ("disable_tcp_service", "disable_snapshot_annotations", "disable_hugetlb_controller", "enable_cdi")
_LARGEST_MESSAGE = 16 * 1024 * 1024  # the default of both sizes in [grpc]
# 2.3 has a key of this name in two of the CRI's tables.
_IN_TWO_TABLES = ("cri", "stats_collect_period")


@dataclass(frozen=True)
class Stranded:
    """Settings of one file that containerd drops for one reason."""

    reason: str
    leaves: dict[Name, Leaf]


def find_stranded(config: Config) -> list[Stranded]:
    read = {each.place for leaf in config.merged.leaves.values() for each in leaf.written}
    found: dict[tuple[str, str], dict[Name, Leaf]] = {}
    for source in config.sources:
        for keys, leaf in source.leaves.items():
            name = schema.setting_name(keys)
            if leaf.place in read or not _would_matter(config, name, leaf):
                continue
            if keys[0] == "plugins" and len(keys) > 2:
                found.setdefault((source.path, keys[1]), {})[name] = leaf
            elif keys in schema.VERSION_4 and (source.version or 0) >= 4 and leaf.value != _LARGEST_MESSAGE:
                found.setdefault((source.path, keys[0]), {})[name] = leaf
    sources = {source.path: source for source in config.sources}
    return [Stranded(_reason(config, sources[path], plugin), leaves) for (path, plugin), leaves in found.items()]


def _would_matter(config: Config, name: Name, leaf: Leaf) -> bool:
    if name == _IN_TWO_TABLES or (name[0] == "cri" and config.cri_disabled) or leaf.value == {}:
        return False
    if name in config.leaves:
        return not same(config.leaves[name].value, leaf.value)
    return bool(leaf.value) or name[-1] in _ON_BY_DEFAULT


def _reason(config: Config, source: Source, plugin: str) -> str:
    release, version = config.release, config.merged.version
    if any(keys[0] == plugin for keys in schema.VERSION_4):
        return f"a version {source.version} file keeps the settings of the table {plugin} under plugins"
    table = dotted(("plugins", plugin))
    stated = [each for each in config.sources if each.version]
    why = f"{stated[-1].path} sets version {version}" if stated else "no file has a version line"
    if not release.is_2:
        holders = [each.path for each in config.sources if plugin in each.plugins]
        if plugin in (schema.RUNTIME, schema.IMAGES):
            return f"{release} does not know the table {table}, which came with 2.0"
        if (version == 1) == ("." in plugin):
            return f"{why}, so {release} does not read the table {table}"
        return f"{holders[-1]} has the table {table} too, and {release} replaces it whole instead of merging"
    if "." not in plugin and source.version >= 2:
        return f"a version {source.version} file does not have the table {table}"
    if plugin in (schema.SHORT, schema.GRPC) and version >= 3 and not release.migrates_each_file:
        return f"{why}, so {release} does not migrate the table {table}"
    return f"{release} takes them from another table than {table}"


def find_look_alikes(config: Config) -> Iterator[tuple[Leaf, Handler]]:
    """Each line that seems to choose systemd, with the handler that stays on cgroupfs all the same."""
    working = {each.place for h in config.handlers.values() if h.driver_leaf for each in h.driver_leaf.written}
    for name, leaf in config.merged.leaves.items():
        if leaf.value is True and re.sub("[-_]", "", name[-1]).lower() == "systemdcgroup" and leaf.place not in working:
            own = name[3] if name[:3] == schema.HANDLERS and len(name) > 4 else config.default_name
            handler = config.handlers.get(own)
            refused = name == ("cri", "systemd_cgroup") and not config.release.is_2
            if handler and handler.runs_runc and not refused and config.driver_of(handler).value != "systemd":
                yield leaf, handler


def find_unknown(config: Config) -> list[Leaf]:
    """Keys that this release does not have, unless they are empty, as in an older release's `config default`."""
    look_alikes = {leaf.place for leaf, _ in find_look_alikes(config)}
    unknown = (leaf for leaf in config.merged.unknown if leaf.value or is_lost(config, leaf))
    return [leaf for leaf in unknown if leaf.place not in look_alikes and not schema.is_carried_over(leaf)]


def is_lost(config: Config, unknown: Leaf) -> bool:
    """Whether it did something until a release removed its key."""
    usual = schema.REMOVED_IN_2_4.get(unknown.keys[-1], unknown.value)
    return config.release.version >= (2, 4) and unknown.value not in (usual, "")
