"""containerd's effective configuration, and its runtime handlers."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from ....module_utils._core.errors import FileProblem, Unreadable
from ....module_utils._core.origin import Origin, Setting
from ....module_utils._fs.files import Files
from ....module_utils._host.daemons import DAEMONS
from ..base.leaves import Leaf, Leaves, Name, tables, under, value_of
from .decoding import strength
from .merging import Merged, disabled_by, merge
from .releases import LINUX_V1, RUNC_V1, RUNC_V2, Release
from .schema import DRIVER_KEY, HANDLERS
from .sources import DEFAULT_PATH, Source, read_sources

MAX_HANDLERS = 100
DEFAULT_SOCKET = DAEMONS["containerd"].socket
DEFAULT_HANDLER = ("cri", "containerd", "default_runtime_name")
LEGACY_DRIVER = ("cri", "systemd_cgroup")
# Tables of 1.x that become a handler of this name when they have a runtime_type.
_LEGACY_HANDLERS = {"default_runtime": "default", "untrusted_workload_runtime": "untrusted"}
# api/types/runc/options/oci.proto.
RUNC_OPTIONS: dict[str, type] = {
    **dict.fromkeys((DRIVER_KEY, "NoPivotRoot", "NoNewKeyring"), bool),
    **dict.fromkeys(("BinaryName", "Root", "ShimCgroup"), str),
    **dict.fromkeys(("IoUid", "IoGid"), int),
}


@dataclass(frozen=True)
class Handler:
    name: str
    table: Name
    leaves: Leaves
    # The setting that decides the cgroup driver, and its value if it has one.
    driver_name: Name
    driver_leaf: Leaf | None
    # An option of the runc shim that has the wrong type, with which the handler starts nothing.
    mistyped: tuple[Leaf, type] | None = None

    @property
    def type(self) -> str:
        return str(value_of(self.leaves, "runtime_type", default=""))

    @property
    def runs_runc(self) -> bool:
        """Whether its shim takes SystemdCgroup. nvidia and crun do; kata, gVisor and wasm shims do not."""
        return self.type in (RUNC_V2, RUNC_V1, LINUX_V1)

    @property
    def origin(self) -> Origin | None:
        """Its first line, or None when it is built in."""
        written = [leaf.origin for leaf in self.leaves.values() if leaf.keys]
        return min(written, key=lambda origin: origin.line or 0, default=None)


@dataclass(frozen=True)
class Loader:
    """How one containerd finds its configuration."""

    release: Release
    path: str = DEFAULT_PATH
    required: bool = False
    folder: str = "/"
    # The settings that a flag overrides.
    flagged: frozenset[Name] = frozenset()

    def load(self, files: Files) -> Config:
        """Raises Unreadable when we cannot tell. What stops containerd is in the result."""
        try:
            sources, missing = read_sources(files, self.release, self.path, required=self.required, folder=self.folder)
        except Unreadable:
            raise
        except FileProblem as problem:
            return Config(self, files, [], Merged(problems=[problem]))
        if missing and not self.release.survives_missing_file:
            return Config(self, files, [], Merged(problems=[missing]))
        merged = merge(self.release, sources)
        if len(tables(merged.leaves, *HANDLERS)) > MAX_HANDLERS:
            raise Unreadable(self.path, f"containerd's configuration has more than {MAX_HANDLERS} runtime handlers")
        return Config(self, files, sources, merged, missing)


@dataclass(frozen=True)
class Config:
    loader: Loader
    files: Files
    sources: list[Source]
    merged: Merged
    # The file at which an old release stops loading.
    missing: FileProblem | None = None

    @property
    def release(self) -> Release:
        return self.loader.release

    @property
    def is_parsed(self) -> bool:
        return bool(self.sources) or not self.merged.problems

    @property
    def cri_disabled(self) -> bool:
        return bool(disabled_by(self.release, self.merged))

    @cached_property
    def leaves(self) -> Leaves:
        """Every setting in effect, with the built-in defaults that an edit could displace."""
        release, written = self.release, self.merged.leaves
        defaults = {
            DEFAULT_HANDLER: "runc",
            ("cri", "sandbox_image"): release.sandbox_image,
            ("grpc", "address"): DEFAULT_SOCKET,
        }
        # 2.x lays a handler over its default; go-toml 1 drops the default map; before that, only the named handler.
        displacing = HANDLERS if release.has_go_toml_1 else (*HANDLERS, "runc")
        if release.is_2 or not under(written, *displacing):
            defaults[(*HANDLERS, "runc", "runtime_type")] = release.runc_type
        origin = Origin(note=f"the default of {release}")
        return {**{name: Leaf(value, origin) for name, value in defaults.items()}, **written}

    @cached_property
    def handlers(self) -> dict[str, Handler]:
        found: dict[str, tuple[Name, Leaves]] = {
            name: ((*HANDLERS, name), leaves) for name, leaves in tables(self.leaves, *HANDLERS).items()
        }
        for key, name in self._legacy_handlers.items():
            found[name] = ("cri", "containerd", key), under(self.leaves, "cri", "containerd", key)
        return {name: self._handler(name, *found[name]) for name in sorted(found)}

    @property
    def _legacy_handlers(self) -> dict[str, str]:
        pairs = () if self.release.is_2 else _LEGACY_HANDLERS.items()
        return {key: name for key, name in pairs if value_of(self.leaves, "cri", "containerd", key, "runtime_type")}

    @property
    def default_name(self) -> str:
        return "default" if "default_runtime" in self._legacy_handlers else str(self.leaves[DEFAULT_HANDLER].value)

    @property
    def runc_handlers(self) -> list[Handler]:
        """The default one first."""
        found = [handler for handler in self.handlers.values() if handler.runs_runc]
        return sorted(found, key=lambda handler: handler.name != self.default_name)

    def _handler(self, name: str, table: Name, leaves: Leaves) -> Handler:
        options = under(leaves, "options")
        if value_of(leaves, "runtime_type") == LINUX_V1 and not options:
            return Handler(name, table, leaves, LEGACY_DRIVER, self.leaves.get(LEGACY_DRIVER))
        spelt = {key: self.option_spellings(name, leaves, key)[0] for key in RUNC_OPTIONS}
        typed = ((options.get((spelt[key],)), kind) for key, kind in RUNC_OPTIONS.items())
        mistyped = next(((leaf, kind) for leaf, kind in typed if leaf and type(leaf.value) is not kind), None)
        key = spelt[DRIVER_KEY]
        return Handler(name, table, leaves, (*table, "options", key), options.get((key,)), mistyped)

    def option_spellings(self, handler: str, leaves: Leaves, key: str) -> list[str]:
        """Options keep the spelling of their file, so several may name one. The winner comes first."""
        written = set(tables(leaves, "options"))
        if (handler, key) == ("runc", DRIVER_KEY) and self.release.default_has_driver_key:
            written.add(key)
        ranks = {each: rank for each in written if (rank := strength(self.release, each, key))}
        return sorted(ranks, key=ranks.__getitem__, reverse=True) or [key]

    def driver_of(self, handler: Handler) -> Setting:
        leaf = handler.driver_leaf
        if leaf is None:
            place = handler.origin or Origin(self._cri_file)
            lack = "has no SystemdCgroup in its options" if self.sources else "is built in, since this file is absent"
            return Setting(
                "cgroupfs", Origin(place.path, place.line, f"the default: the handler {handler.name} {lack}")
            )
        first, *rest = (Setting("systemd" if each.value is True else "cgroupfs", each.origin) for each in leaf.written)
        return Setting(first.value, first.origin, tuple(rest))

    @property
    def _cri_file(self) -> str:
        """On 1.x one file holds all the CRI's settings."""
        paths = (leaf.origin.path for leaf in under(self.merged.leaves, "cri").values() if not self.release.is_2)
        return next(paths, None) or self.loader.path

    @property
    def reported_driver(self) -> Setting | None:
        """The answer to RuntimeConfig (internal/cri/server/runtime_config_linux.go) on a host that runs systemd."""
        if not self.release.is_2:
            return None
        for handler in self.runc_handlers:
            has_options = handler.name == "runc" or under(handler.leaves, "options")
            if handler.type == RUNC_V2 and has_options and not handler.mistyped:
                return self.driver_of(handler)
        return Setting("systemd", Origin(note="containerd's answer when no runc handler has options and systemd runs"))
