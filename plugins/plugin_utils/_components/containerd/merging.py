"""From the loaded files to the settings that containerd ends up with, under their one name."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from ....module_utils._core.errors import FileProblem
from ..base.leaves import Leaf, Leaves, Name, is_under, tables, under, value_of
from . import schema
from .decoding import decode
from .releases import Release
from .schema import GRPC, IMAGES, RUNTIME, SHORT
from .sources import Source, mistyped

PLUGIN_LISTS = (("disabled_plugins",), ("required_plugins",))


@dataclass
class Merged:
    version: int = 1
    leaves: Leaves = field(default_factory=dict)
    unknown: list[Leaf] = field(default_factory=list)
    # Each stops the daemon.
    problems: list[FileProblem] = field(default_factory=list)
    # What depends on chance, or on how containerd was built.
    doubts: list[str] = field(default_factory=list)


def merge(release: Release, sources: list[Source]) -> Merged:
    merged = Merged(release.newest_config if release.is_2 else 1)
    leaves: Leaves = {}
    for source in sources:
        if source.broken_inline_table and release.is_2:
            # Debian's 2.1.9 takes it, and the go-toml that upstream's 2.1.9 names does not.
            place = f"{source.path}:{source.broken_inline_table}"
            merged.doubts.append(f"{place} breaks an inline table across lines, which only some builds of 2.x accept")
        own = _upgraded(release, source, merged)
        _lay_over(release, leaves, own)
        if source.version and not (release.is_2 and source.version == 1):
            merged.version = source.version
        merged.unknown += [source.leaves[name] for name in source.unknown]
    merged.problems += _version_problems(release, sources, merged.version)
    if release.is_2 and not release.migrates_each_file and merged.version < 3:
        leaves = _migrate_cri(leaves)

    cri = decode(release, _cri_leaves(release, leaves, merged.version), schema.CRI)
    merged.leaves = {**dict(_other_leaves(release, leaves, merged.version)), **_prefixed(cri.leaves, "cri")}
    merged.unknown += [cri.leaves[name] for name in cri.unknown]
    if release.has_toml_0_4:
        merged.doubts += _rival_spellings(release, cri.leaves)
    if not disabled_by(release, merged):
        merged.problems += [mistyped(leaf, wanted) for leaf, wanted in cri.mistyped]
    return merged


def cri_names(release: Release, version: int) -> tuple[str, ...]:
    """The names by which disabled_plugins turns the CRI off."""
    return (GRPC, RUNTIME, IMAGES) if release.is_2 else (SHORT,) if version == 1 else (GRPC,)


def disabled_by(release: Release, merged: Merged) -> list[str]:
    disabled = value_of(merged.leaves, "disabled_plugins", default=[])
    return [name for name in cri_names(release, merged.version) if name in disabled]


def _rival_spellings(release: Release, cri: Leaves) -> Iterator[str]:
    """BurntSushi/toml 0.3 walks a Go map, so of two spellings of one option either can come last."""
    first: dict[Name, Leaf] = {}
    for name, leaf in cri.items():
        if name[-2:-1] == ("options",) and first.setdefault((*name[:-1], name[-1].lower()), leaf).value != leaf.value:
            yield f"{leaf.origin} sets {name[-1]} again in another spelling, and {release} takes either value"


def _prefixed(leaves: Leaves, *prefix: str) -> Leaves:
    return {(*prefix, *name): leaf for name, leaf in leaves.items()}


def _upgraded(release: Release, source: Source, merged: Merged) -> Leaves:
    """One file's leaves after what 2.x does to it on loading."""
    leaves = source.leaves
    if release.is_2 and source.version < 2:
        if {SHORT, GRPC} <= source.plugins.keys() and (release.migrates_each_file or merged.version < 3):
            merged.doubts.append(f"{source.path} has the tables {SHORT} and {GRPC}, and {release} keeps either one")
        leaves = dict(map(_with_long_names, leaves.items()))
    if release.migrates_each_file and source.version < 4:
        leaves = _migrate_sockets(_migrate_cri(leaves))
    return leaves


def _with_long_names(item: tuple[Name, Leaf]) -> tuple[Name, Leaf]:
    name, leaf = item
    if name in PLUGIN_LISTS:
        return name, replace(leaf, value=[schema.long_name(plugin) for plugin in leaf.value])
    return ("plugins", schema.long_name(name[1]), *name[2:]) if name[0] == "plugins" and name[1:] else name, leaf


def _lay_over(release: Release, leaves: Leaves, own: Leaves) -> None:
    """mergeConfig: lists add up, a zero changes nothing outside a map, and 1.x replaces a plugin's whole table."""
    whole = ("proxy_plugins", "stream_processors", *(() if release.is_2 else ("plugins",)))
    replaced = {name[:2] for name in own if name[0] in whole and name[1:]}
    old = {name: leaves.pop(name) for name in list(leaves) if name[:2] in replaced}
    for name, leaf in own.items():
        loser = leaves.get(name) or old.get(name)
        if loser and len(name) == 1 and isinstance(leaf.value, list) and isinstance(loser.value, list):
            leaves[name] = replace(leaf, value=list(dict.fromkeys(map(str, loser.value + leaf.value)))).over(loser)
        elif leaf.value or not loser or name[0] in ("plugins", "timeouts", *whole):
            leaves[name] = leaf.over(loser)


def _migrate_cri(leaves: Leaves) -> Leaves:
    """configMigration in plugins/cri: the runtime plugin keeps the keys it has, and the images plugin loses them."""
    old = under(leaves, "plugins", GRPC)
    result = {name: leaf for name, leaf in leaves.items() if not is_under(name, ("plugins", GRPC))}
    has_handlers = bool(under(old, "containerd", "runtimes"))
    moves = {
        ("plugins", *schema.version_3_keys(keys)): leaf
        for keys, leaf in old.items()
        if schema.is_migrated(keys)
        and (has_handlers or keys[0] != "containerd" or schema.version_3_keys(keys)[0] != IMAGES)
    }
    present = {_unit(name) for name in result}
    arriving = {_unit(name) for name in moves if name[1] == IMAGES}
    kept = {name: leaf for name, leaf in result.items() if _unit(name) not in arriving}
    for name, leaf in moves.items():
        if name[1] != RUNTIME or _unit(name) not in present:
            kept[name] = leaf.over(result.get(name))
        elif name in kept:
            kept[name] = kept[name].over(leaf)
    return kept


def _unit(name: Name) -> Name:
    """What a migration moves in one piece."""
    return name[:4] if name[2:3] in (("containerd",), ("cni",), ("pinned_images",)) else name[:3]


def _migrate_sockets(leaves: Leaves) -> Leaves:
    present = tables(leaves, "plugins")
    moved = {old: ("plugins", *new) for old, new in schema.VERSION_4.items() if new[0] not in present}
    return {moved.get(name, name) if leaf.value else name: leaf for name, leaf in leaves.items()}


def _cri_leaves(release: Release, leaves: Leaves, version: int) -> Leaves:
    if not release.is_2:
        return under(leaves, "plugins", SHORT if version == 1 else GRPC)
    found: Leaves = {}
    for plugin in (GRPC, IMAGES, RUNTIME):
        for keys, leaf in under(leaves, "plugins", plugin).items():
            name = schema.version_2_keys(keys)
            if name and (schema.version_3_keys(name) == (plugin, *keys) or name[0].lower() not in schema.CRI):
                found[name] = leaf
    return found


def _other_leaves(release: Release, leaves: Leaves, version: int) -> Iterator[tuple[Name, Leaf]]:
    short_names = version == 1 and not release.is_2
    for name, leaf in leaves.items():
        if name[0] != "plugins" or len(name) == 1:
            if name[0] != "cri" and not (release.newest_config >= 4 and name in schema.VERSION_4):
                yield name, leaf
        elif name[1] not in schema.CRI_PLUGINS and short_names != ("." in name[1]):
            renamed = schema.setting_name(name)
            yield renamed if release.newest_config >= 4 or renamed[0] == "plugins" else name, leaf


def _version_problems(release: Release, sources: list[Source], version: int) -> Iterator[FileProblem]:
    stated = [source for source in sources if source.version]
    for source in stated:
        line = source.leaves[("version",)].origin.line
        counts = source is stated[-1] or release.migrates_each_file
        if counts and source.version > release.newest_config and release.refuses_newer_config:
            cause = f"it has version {source.version}, and {release} reads at most {release.newest_config}"
            yield FileProblem(source.path, cause, line)
        elif source.version > stated[0].version and release.refuses_newer_import:
            cause = f"it has version {source.version}, and {release} refuses an import newer than {stated[0].path}"
            yield FileProblem(source.path, cause, line)
