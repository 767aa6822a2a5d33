"""What keeps containerd from starting, from serving the CRI, or from running a pod."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum
from functools import partial

from ....module_utils._core.origin import Origin
from ....module_utils._fs.snapshot import Snapshot
from ..._components.base.leaves import ByteOrderMark, Leaf, tables, under, value_of, write_value
from ..._components.base.machine import Machine
from ..._components.containerd import edits
from ..._components.containerd.config import DEFAULT_HANDLER, LEGACY_DRIVER, Config, Handler, Loader
from ..._components.containerd.decoding import KIND_NAMES
from ..._components.containerd.edits import Edit
from ..._components.containerd.merging import PLUGIN_LISTS, cri_names
from ..._components.containerd.releases import LINUX_V1, RUNC_V1
from ..._components.containerd.schema import DRIVER_KEY, GRPC, RUNTIME, SHORT, has_key, long_name
from ..._components.containerd.validation import of_cri, of_daemon
from ..._formats.document import dotted
from ..._formats.go_values import DURATION, LOG_LEVELS

# cmd/containerd/command/main.go.
_LOGGING = {
    ("debug", "level"): ((1, 3), LOG_LEVELS),
    ("debug", "format"): ((1, 6), ("text", "json")),
}
# Those in containerd's own builds, and those that distributions add. Any other needs an entry in proxy_plugins.
_SNAPSHOTTERS = "overlayfs native btrfs devmapper zfs aufs blockfile erofs stargz fuse-overlayfs nix".split()


class Effect(Enum):
    NO_DAEMON = "containerd does not start"
    CRI_OFF = "containerd runs without the CRI"
    CRI_REFUSED = "containerd's CRI plugin does not load"
    NO_PODS = "no pod can start"
    NO_HANDLER = "no pod of that runtime class can start"


@dataclass(frozen=True)
class Fault:
    effect: Effect
    cause: str
    origin: Origin
    subject: str
    remedy: str = ""
    fix: Edit | None = None
    # required_plugins lists the CRI, so that losing it stops the daemon.
    required: bool = False

    @property
    def stops_daemon(self) -> bool:
        return self.required or self.effect is Effect.NO_DAEMON

    @property
    def consequence(self) -> str:
        return f"{Effect.NO_DAEMON.value} (required_plugins lists the CRI)" if self.required else self.effect.value


def find_faults(config: Config, machine: Machine) -> list[Fault]:
    faults = [*_load_faults(config), *_name_faults(config)]
    if config.is_parsed:
        faults += (Fault(Effect.NO_DAEMON, cause, leaf.origin, dotted(leaf.keys)) for leaf, cause in of_daemon(config))
    if config.is_parsed and config.cri_disabled:
        faults += _disabled(config)
    elif config.is_parsed:
        faults += [*_refusals(config), *(_refused(*each) for each in of_cri(config, machine)), *_handler_faults(config)]
    required = set(value_of(config.leaves, "required_plugins", default=[]))
    if required.isdisjoint(cri_names(config.release, config.merged.version)):
        return faults
    return [replace(fault, required=fault.effect in (Effect.CRI_OFF, Effect.CRI_REFUSED)) for fault in faults]


def _load_faults(config: Config) -> Iterator[Fault]:
    for problem in config.merged.problems:
        fix = partial(_drop_mark, mark=problem) if isinstance(problem, ByteOrderMark) else None
        yield Fault(Effect.NO_DAEMON, problem.cause, Origin(problem.path, problem.line), problem.cause, fix=fix)
    for name, leaf in under(config.leaves, "timeouts").items():
        if name and not DURATION.fullmatch(leaf.value):
            yield Fault(Effect.NO_DAEMON, f"{dotted(leaf.keys)} is not a duration such as 5s", leaf.origin, name[0])
    for name, (since, choices) in _LOGGING.items():
        value = value_of(config.leaves, *name, default="")
        spelt = value.lower() if name[1] == "level" else value
        if value and spelt not in choices and config.release.version >= since and name not in config.loader.flagged:
            cause = f"{dotted(name)} is none of {', '.join(choices)}"
            yield Fault(Effect.NO_DAEMON, cause, config.leaves[name].origin, dotted(name))


def _drop_mark(snapshot: Snapshot, _: Loader, mark: ByteOrderMark) -> None:
    mark.mend(snapshot)


def _name_faults(config: Config) -> Iterator[Fault]:
    """ValidateV2 in 1.x and ValidateVersion in 2.x."""
    release, version = config.release, config.merged.version
    if version < 2 or config.missing:
        return

    def is_short(plugin: str) -> bool:
        return plugin.count(".") < (1 if release.is_2 else 3)

    for source in config.sources:
        for name in PLUGIN_LISTS if source.version >= 2 or not release.is_2 else ():
            for plugin in filter(is_short, value_of(source.leaves, *name, default=[])):
                cause = f"{name[0]} has the short name {plugin}, which config version {version} does not take"
                fix = partial(_respell_plugin, name=name, plugin=plugin)
                remedy = f"Write {long_name(plugin)}, or remove it."
                yield Fault(Effect.NO_DAEMON, cause, source.leaves[name].origin, f"{name[0]} {plugin}", remedy, fix)
        for plugin, leaves in () if release.is_2 else source.plugins.items():
            if is_short(plugin):
                cause = f"config version {version} does not take the short table name {dotted(('plugins', plugin))}"
                remedy = f"Move its settings to {dotted(('plugins', long_name(plugin)))}."
                yield Fault(Effect.NO_DAEMON, cause, next(iter(leaves.values())).origin, plugin, remedy)


def _respell_plugin(snapshot: Snapshot, loader: Loader, name: tuple[str], plugin: str) -> None:
    """A disabled CRI gets its long name too: whether to turn it on is the next finding's business."""
    for source in edits.load_for_edit(snapshot, loader).sources:
        leaf = source.leaves.get(name)
        if leaf and plugin in leaf.value:
            write_value(snapshot, *leaf.place, [long_name(each) if each == plugin else each for each in leaf.value])


def _disabled(config: Config) -> Iterator[Fault]:
    names = {*cri_names(config.release, config.merged.version), *([SHORT] if config.release.is_2 else [])}

    def fix(snapshot: Snapshot, loader: Loader) -> None:
        edits.drop_plugins(snapshot, edits.load_for_edit(snapshot, loader), PLUGIN_LISTS[0], names.__contains__)

    for source in config.sources:
        leaf = source.leaves.get(PLUGIN_LISTS[0])
        if leaf and (listed := sorted(names.intersection(leaf.value))):
            yield Fault(Effect.CRI_OFF, f"disabled_plugins lists {' and '.join(listed)}", leaf.origin, "cri", fix=fix)


def _refusals(config: Config) -> Iterator[Fault]:
    """ValidatePluginConfig in 1.x; ValidateRuntimeConfig and ValidateImageConfig in 2.x."""
    release, cri = config.release, under(config.leaves, "cri")
    default = config.handlers.get(config.default_name)
    if default is None:
        yield _no_default_handler(config)
    legacy = [(LEGACY_DRIVER[1:], default), (("containerd", "no_pivot"), default)]
    legacy += [((*h.table[1:], key), h) for h in config.handlers.values() for key in ("runtime_engine", "runtime_root")]
    for keys, handler in () if release.is_2 else legacy:
        if handler and handler.type != LINUX_V1 and value_of(cri, *keys):
            yield _legacy_key(config, ("cri", *keys))
    old, new = cri.get(("cni", "bin_dir")), cri.get(("cni", "bin_dirs"))
    unmigrated = (
        old and old.value and old.keys[1] == RUNTIME and has_key(release, "bin_dirs") and has_key(release, "bin_dir")
    )
    if old and unmigrated and new and new.value not in ([], ["/opt/cni/bin"]):
        yield _refused(old, f"is set beside bin_dirs at {new.origin}", "Move the directory into bin_dirs.")
    yield from _registry_refusals(config)
    yield from _missing_parts(config)


def _missing_parts(config: Config) -> Iterator[Fault]:
    chosen = config.leaves.get(("cri", "containerd", "snapshotter"))
    if chosen and chosen.value and chosen.value not in (*_SNAPSHOTTERS, *tables(config.leaves, "proxy_plugins")):
        yield _refused(chosen, "names neither a built-in snapshotter, such as overlayfs, nor one in proxy_plugins")
    for handler in config.handlers.values() if has_key(config.release, "base_runtime_spec") else ():
        spec = handler.leaves.get(("base_runtime_spec",))
        if spec and spec.value and not config.files.exists(posixpath.join(config.loader.folder, spec.value)):
            yield _refused(spec, f"names {spec.value}, which does not exist")


def _refused(leaf: Leaf, cause: str, remedy: str = "", fix: Edit | None = None) -> Fault:
    return Fault(Effect.CRI_REFUSED, f"{leaf.keys[-1]} {cause}", leaf.origin, dotted(leaf.keys[2:]), remedy, fix)


def _no_default_handler(config: Config) -> Fault:
    chosen = config.leaves[DEFAULT_HANDLER]
    others = (handler.origin for handler in config.handlers.values())
    origin = chosen.origin if chosen.keys else next(filter(None, others), Origin(config.loader.path))
    if config.default_name != "runc":
        cause = f"default_runtime_name is {config.default_name or 'empty'}, and no runtime handler has that name"
        return Fault(Effect.CRI_REFUSED, cause, origin, "default", "Define that handler, or name one that exists.")
    cause = f"the default handler runc is gone, because on {config.release} a runtimes table replaces the built-in one"
    fix = partial(edits.set_setting, name=edits.RUNC_TYPE, value=config.release.runc_type)
    return Fault(Effect.CRI_REFUSED, cause, origin, "default", "Add a runc handler with its runtime_type.", fix)


def _legacy_key(config: Config, name: tuple[str, ...]) -> Fault:
    cause = f"is only for the runtime_type {LINUX_V1}"
    if name != LEGACY_DRIVER:
        option = {"no_pivot": "NoPivotRoot", "runtime_engine": "BinaryName", "runtime_root": "Root"}[name[-1]]
        return _refused(config.leaves[name], cause, f"Set {option} in the handler's options instead.")
    fix = partial(edits.remove_setting, name=name)
    return _refused(
        config.leaves[name], cause, f"Remove the setting; the driver is {DRIVER_KEY} in each handler's options.", fix
    )


def _registry_refusals(config: Config) -> Iterator[Fault]:
    registry = under(config.leaves, "cri", "registry")
    path = registry.get(("config_path",))
    is_blank = path is not None and not path.value
    if not has_key(config.release, "config_path") or (is_blank and path and path.keys[1] != GRPC):
        return
    if not ((path and path.value) or config.release.default_registry_path):
        return
    where = f"at {path.origin}" if path and path.value else f"(a default of {config.release})"
    found = {"mirrors": [leaf for name, leaf in under(registry, "mirrors").items() if name]}
    if not config.release.is_2:
        found["tls"] = [leaf for name, leaf in under(registry, "configs").items() if name[1:2] == ("tls",)]
    for key, leaves in found.items():
        if leaves:
            cause = f"the registry has both {key} and config_path {where}"
            remedy = (
                f"Move the {key} settings to hosts.toml files under config_path, or set config_path to an empty string."
            )
            yield Fault(Effect.CRI_REFUSED, cause, leaves[0].origin, key, remedy)


def _handler_faults(config: Config) -> Iterator[Fault]:
    for handler in config.handlers.values():
        effect = Effect.NO_PODS if handler.name == config.default_name else Effect.NO_HANDLER
        origin = handler.origin or Origin(config.loader.path)
        retype = partial(
            edits.set_setting,
            name=(*handler.table, "runtime_type"),
            value=config.release.runc_type,
        )
        remedy = f'Set runtime_type = "{config.release.runc_type}" if this handler runs runc or a program like it.'
        if not handler.type:
            cause = f"the handler {handler.name} has no runtime_type, and {config.release} does not fill it in"
            yield Fault(effect, cause, origin, handler.name, remedy, retype if _is_meant_for_runc(handler) else None)
        elif config.release.is_2 and handler.type in (LINUX_V1, RUNC_V1):
            cause = f"the handler {handler.name} has the runtime_type {handler.type}, which containerd 2.0 removed"
            origin = handler.leaves[("runtime_type",)].origin
            yield Fault(effect, cause, origin, handler.name, remedy, retype if handler.type == RUNC_V1 else None)
        elif handler.runs_runc and handler.mistyped:
            leaf, kind = handler.mistyped
            meant = {"true": True, "false": False}.get(str(leaf.value).lower()) if kind is bool else None
            fix = partial(edits.set_setting, name=(*handler.table, "options", leaf.keys[-1]), value=meant)
            cause = f"the option {leaf.keys[-1]} of the handler {handler.name} has the wrong type"
            remedy = f"Write it as {KIND_NAMES[kind]}{'' if kind is str else ', without quotes'}."
            yield Fault(effect, cause, leaf.origin, handler.name, remedy, None if meant is None else fix)


def _is_meant_for_runc(handler: Handler) -> bool:
    options = {key.lower() for key in tables(handler.leaves, "options")}
    return handler.name == "runc" or "binaryname" in options
