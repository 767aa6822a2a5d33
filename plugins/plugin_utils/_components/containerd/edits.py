"""Changing one setting. Each possible place is tried on a copy, and the first that changes nothing else is taken."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from ....module_utils._core.errors import Refusal
from ....module_utils._fs.snapshot import Snapshot
from ..._formats.document import dotted, same
from ..base.leaves import Leaf, Name, differences, erase, is_under, under, value_of, write_value
from . import schema
from .config import LEGACY_DRIVER, Config, Loader
from .merging import PLUGIN_LISTS
from .schema import DRIVER_KEY, GRPC, HANDLERS, SHORT

Edit = Callable[[Snapshot, Loader], None]

RUNC_TYPE = (*HANDLERS, "runc", "runtime_type")
_SUMMED_LISTS = (*PLUGIN_LISTS, ("imports",))


@dataclass(frozen=True)
class Place:
    path: str
    keys: Name
    # The version line to add to a file that has none.
    version: int | None = None


def load_for_edit(snapshot: Snapshot, loader: Loader) -> Config:
    config = loader.load(snapshot)
    if not config.is_parsed:
        raise Refusal(f"containerd's configuration is broken, so it was left alone: {config.merged.problems[0]}")
    return config


def set_setting(snapshot: Snapshot, loader: Loader, name: Name, value: Any, keys: Name | None = None) -> None:
    """`keys` is what to call it in a file, for a setting whose table we do not know."""
    before = load_for_edit(snapshot, loader)
    name = _in_its_spellings(before, name)[0]
    if name in _SUMMED_LISTS and isinstance(value, list) and all(isinstance(item, str) for item in value):
        _set_list(snapshot, before, name, value)
        return
    present = before.leaves.get(name)
    if (present and present.keys and same(present.value, value)) or (value == {} and under(before.leaves, *name)):
        return

    def is_done(after: Config) -> bool:
        return same(value_of(after.leaves, *name), value)

    places = [replace(place, keys=keys or place.keys) for place in _places(before, name)]
    edits = [partial(_write, before=before, place=place, value=value) for place in places]
    _apply_first(snapshot, before, name, edits, is_done)


def remove_setting(snapshot: Snapshot, loader: Loader, name: Name) -> None:
    """Removes a value or a whole table, from every file in which it would otherwise take effect."""
    if name == ("cri", "pinned_images"):
        # One of its members goes by the name that version 2 has for it.
        remove_setting(snapshot, loader, ("cri", "sandbox_image"))
    for spelt in _in_its_spellings(load_for_edit(snapshot, loader), name):
        _remove(snapshot, loader, spelt)


def _remove(snapshot: Snapshot, loader: Loader, name: Name) -> None:
    before = loader.load(snapshot)
    if _in_effect(before, name):
        edits = [partial(_erase_all, loader=loader, name=name, prune=prune) for prune in (True, False)]
        _apply_first(snapshot, before, name, edits, lambda after: not _in_effect(after, name))


def set_driver(snapshot: Snapshot, loader: Loader, driver: str) -> None:
    """For every handler that runs runc."""
    config = load_for_edit(snapshot, loader)
    if not config.runc_handlers:
        raise Refusal(f"{loader.path}: no runtime handler has a runtime_type that runs runc, so none takes a driver")
    for handler in config.runc_handlers:
        leaf = handler.driver_leaf
        if config.release.has_toml_0_4:
            # Here any spelling can win, so none may disagree.
            for rival in _in_its_spellings(config, handler.driver_name)[1:]:
                if config.leaves[rival].value is not (driver == "systemd"):
                    _remove(snapshot, loader, rival)
        is_right = leaf.value is (driver == "systemd") if leaf else driver == "cgroupfs"
        if not is_right:
            # The legacy key is refused unless the default handler is of the legacy type too.
            legacy = handler.driver_name == LEGACY_DRIVER and handler.name != config.default_name and not leaf
            name = (*handler.table, "options", DRIVER_KEY) if legacy else handler.driver_name
            set_setting(snapshot, loader, name, driver == "systemd")


def drop_plugins(snapshot: Snapshot, config: Config, name: Name, unwanted: Callable[[str], bool]) -> None:
    """Such a list adds up over all files, so each file gives up its own items."""
    for source in config.sources:
        leaf = source.leaves.get(name)
        if leaf and any(map(unwanted, leaf.value)):
            write_value(snapshot, *leaf.place, [item for item in leaf.value if not unwanted(item)])


def _in_its_spellings(config: Config, name: Name) -> list[Name]:
    if not (is_under(name, HANDLERS) and name[4:-1] == ("options",)):
        return [name]
    return [(*name[:-1], key) for key in config.option_spellings(name[3], under(config.leaves, *name[:4]), name[-1])]


def _set_list(snapshot: Snapshot, before: Config, name: Name, wanted: list[str]) -> None:
    spelt: Callable[[str], str] = schema.long_name if name in PLUGIN_LISTS else str
    names = [spelt(item) for item in wanted]
    drop_plugins(snapshot, before, name, lambda item: spelt(item) not in names)
    config = load_for_edit(snapshot, before.loader)
    present = [spelt(item) for item in value_of(config.leaves, *name, default=[])]
    missing = [item for item in dict.fromkeys(names) if item not in present]
    if not missing:
        return
    if name in PLUGIN_LISTS and config.merged.version == 1:
        missing = [item.split(".", 4)[-1] for item in missing]
    leaf = config.sources[0].leaves.get(name) if config.sources else None
    write_value(snapshot, config.loader.path, leaf.keys if leaf else name, [*(leaf.value if leaf else ()), *missing])


def _apply_first(
    snapshot: Snapshot,
    before: Config,
    name: Name,
    edits: Sequence[Callable[[Snapshot], None]],
    is_done: Callable[[Config], bool],
) -> None:
    reasons = []
    for edit in edits:
        trial = snapshot.copy()
        try:
            edit(trial)
            _judge(before, before.loader.load(trial), name, is_done)
        except Refusal as refusal:
            reasons.append(str(refusal))
        else:
            snapshot.adopt(trial)
            return
    raise Refusal(f"{dotted(name)} cannot be changed for {before.release}: {reasons[0]}")


def _judge(before: Config, after: Config, name: Name, is_done: Callable[[Config], bool]) -> None:
    known = {(problem.path, problem.cause) for problem in before.merged.problems}
    for problem in after.merged.problems:
        if (problem.path, problem.cause) not in known:
            raise Refusal(f"containerd would not start, because in {problem.path} {problem.cause}")
    if len(after.merged.doubts) > len(before.merged.doubts):
        raise Refusal(after.merged.doubts[-1])
    if not is_done(after):
        raise Refusal("no file that containerd reads has a place where the change would take effect")
    for other in differences(before.leaves, after.leaves) if name != ("imports",) else ():
        is_default = other not in before.leaves and not after.leaves[other].keys
        if not (is_under(other, name) or other == ("version",) or is_default):
            raise Refusal(f"that would also change {dotted(other)}")


def _write(snapshot: Snapshot, before: Config, place: Place, value: Any) -> None:
    if place.version:
        write_value(snapshot, place.path, ("version",), place.version)
    write_value(snapshot, place.path, place.keys, value)
    built_in = before.leaves.get(RUNC_TYPE)
    is_handler = place.keys[2:4] == HANDLERS[1:]
    if is_handler and built_in and not built_in.keys and RUNC_TYPE not in before.loader.load(snapshot).leaves:
        # On 1.x the first handler that a file names displaces the built-in runc.
        write_value(snapshot, place.path, (*place.keys[:2], *RUNC_TYPE[1:]), built_in.value)


def _in_effect(config: Config, name: Name) -> list[tuple[Name, Leaf]]:
    return [(rest, leaf) for rest, leaf in under(config.leaves, *name).items() if leaf.keys]


def _erase_all(snapshot: Snapshot, loader: Loader, name: Name, prune: bool) -> None:
    erased = set()
    while found := _in_effect(loader.load(snapshot), name):
        rest, leaf = found[0]
        table = leaf.keys[: len(leaf.keys) - len(rest)]
        path, keys = leaf.place[0], table if schema.setting_name(table) == name else leaf.keys
        if (path, keys) in erased:
            return
        erased.add((path, keys))
        erase(snapshot, path, keys, prune=prune)


def _places(config: Config, name: Name) -> Iterator[Place]:
    """Where it stands now; else in the file that has its closest relatives; else in any other."""
    present = config.leaves.get(name)
    if present and present.keys:
        yield Place(*present.place)
    relatives = (under(config.leaves, *name[:depth]) for depth in range(len(name) - 1, 0, -1))
    close = [leaf.place[0] for leaves in relatives for leaf in leaves.values() if leaf.keys]
    versions = {source.path: source.version for source in config.sources}
    for path in dict.fromkeys([*close, config.loader.path, *reversed(versions)]):
        is_main = path == config.loader.path
        if is_main and name != ("version",) and _should_state_version(config, name):
            version = min(config.release.newest_config, 3)
            yield Place(path, _spellings(config, name, version)[0], version)
        for keys in _spellings(config, name, versions.get(path) or config.merged.version):
            yield Place(path, keys)


def _should_state_version(config: Config, name: Name) -> bool:
    """A new file should, and so should one that gets its first plugin table, rather than use the deprecated names."""
    named = [plugin for source in config.sources for plugin in source.plugins]
    named += [item for source in config.sources for key in PLUGIN_LISTS for item in value_of(source.leaves, *key) or ()]
    is_free = all("." in plugin for plugin in named) and not any(source.version for source in config.sources)
    return is_free and (name[0] in ("cri", "plugins") or not config.sources)


def _spellings(config: Config, name: Name, version: int) -> list[Name]:
    """What files can call this setting, the way of `version` first."""
    if name[0] == "cri":
        by_version = {2: (GRPC, *name[1:]), 1: (SHORT, *name[1:]), 3: schema.version_3_keys(name[1:])}
    elif name[0] == "plugins" and len(name) > 1:
        by_version = {2: name[1:], 1: (name[1].split(".", 4)[-1], *name[2:])}
    elif name in schema.VERSION_4 and config.release.newest_config >= 4:
        return [("plugins", *schema.VERSION_4[name]), name][:: 1 if version >= 4 else -1]
    else:
        return [name]
    order = sorted(by_version, key=lambda each: (each != min(version, 3), -each))
    return [("plugins", *by_version[each]) for each in order if each <= config.release.newest_config]
