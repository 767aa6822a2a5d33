"""containerd as systemd runs it."""

from __future__ import annotations

import posixpath
from dataclasses import replace
from functools import cached_property, partial

from ....module_utils._collect.paths import Paths
from ....module_utils._collect.probes import VERSIONS
from ....module_utils._core.errors import NodereadyError, Refusal, Undecidable
from ....module_utils._core.origin import Setting
from ....module_utils._cri.probe import socket_path
from ....module_utils._fs.snapshot import Snapshot
from ....module_utils._systemd.launch import locate
from ..._formats.document import dotted
from ..base.cni_settings import CniSettings
from ..base.daemon import Daemon
from ..base.dry_run import DryRun
from ..base.flag_edits import set_flag_value
from ..base.flags import FlagSyntax
from ..base.leaves import differences, value_of
from ..base.references import Reference, search_path
from ..base.runtime import Runtime
from . import edits
from .config import DEFAULT_SOCKET, Config, Loader
from .edits import Edit
from .references import cni_settings, references
from .releases import NEWEST, OLDEST, Release
from .sources import DEFAULT_PATH

# The settings that a flag overrides: applyFlags in cmd/containerd/command/main.go.
FLAGS = {("grpc", "address"): "address", ("root",): "root", ("state",): "state", ("debug", "level"): "log-level"}
_STORE = {
    ("root",): "/var/lib/containerd",
    ("state",): "/run/containerd",
    ("cri", "containerd", "snapshotter"): "overlayfs",
}
PREFETCH = Paths(
    read=(DEFAULT_PATH,),
    tree=("/etc/containerd/conf.d",),
    stat=("/etc/containerd/*.json",),
    programs=("ctr", "runc"),
)


class Containerd(Runtime):
    key = "containerd"
    name = "containerd"
    known_releases = (OLDEST, NEWEST)
    cri_v1_from, only_cri_v1_from, reports_driver_from = (1, 6), (2, 0), (2, 0)
    # `config dump` skips the CRI's validation, so the daemon itself starts. It loads its plugins before it listens.
    dry_run = DryRun(
        complaint=r"^containerd: ((?:failed to load TOML|toml|invalid|not a valid|\(\d+, \d+\)|.*unmarshal).*)"
        r"|^(?:Incorrect Usage|containerd)[.:] (flag .*)|(invalid (?:plugin|cri \w+) config: (?:\\.|[^\"\n])*)",
        accepted="containerd successfully booted|failed to get listener",
        arguments=("--log-level=info",),
        carries_on=True,
    )
    syntax = FlagSyntax(
        switches=("help", "version"),
        short={"c": "config", "l": "log-level", "a": "address", "h": "help", "v": "version"},
        go_style=True,
    )

    @cached_property
    def loader(self) -> Loader:
        folder = self.unit.value("Service", "WorkingDirectory").removeprefix("-") or "/"
        given = self.flags.last("config")
        path = posixpath.join(folder, given.value or "") if given else DEFAULT_PATH
        flagged = frozenset(name for name, flag in FLAGS.items() if self.flags.last(flag))
        return Loader(Release(self.require_version()), path, given is not None, folder, flagged)

    @cached_property
    def loaded(self) -> Config:
        """Also when a file is broken."""
        return self.loader.load(self.files)

    @property
    def config(self) -> Config:
        if not self.loaded.is_parsed:
            raise self.loaded.merged.problems[0]
        if self.loaded.merged.doubts:
            raise Undecidable(self.loaded.merged.doubts[0])
        return self.loaded

    @property
    def sources(self) -> list[str]:
        return [source.path for source in self.loaded.sources] or [self.loader.path]

    @property
    def socket(self) -> str:
        try:
            return socket_path(
                self.flags.value("address") or self.loaded.leaves[("grpc", "address")].value or DEFAULT_SOCKET
            )
        except NodereadyError:
            return DEFAULT_SOCKET

    @property
    def cgroup_driver(self) -> Setting:
        config = self.config
        default = config.handlers.get(config.default_name)
        if default is None or not default.type:
            raise Undecidable(f"containerd's default handler {config.default_name} is not completely defined")
        if not config.runc_handlers:
            raise Undecidable("none of containerd's handlers runs runc, and other shims choose the driver themselves")
        return config.driver_of(config.runc_handlers[0])

    @property
    def handler_drivers(self) -> dict[str, Setting]:
        """Without the runc that 2.x always has, when no file mentions it."""
        config = self.config
        return {handler.name: config.driver_of(handler) for handler in config.runc_handlers[1:] if handler.origin}

    @property
    def reported_driver(self) -> Setting | None:
        return self.config.reported_driver if self.loader.release.is_2 else None

    @property
    def sandbox_image(self) -> Setting:
        return self.config.leaves[("cri", "sandbox_image")].setting()

    @property
    def settings(self) -> dict[str, Setting]:
        found = {name: leaf.setting() for name, leaf in self.config.leaves.items() if leaf.keys and leaf.value != {}}
        for name, flag in FLAGS.items():
            if given := self.flags.setting(flag, found.get(name)):
                found[name] = given
        return {dotted(name): setting for name, setting in found.items()}

    @property
    def store(self) -> dict[str, str]:
        leaves = self.config.leaves
        return {
            name[-1]: self.flags.value(FLAGS.get(name, "")) or value_of(leaves, *name) or default
            for name, default in _STORE.items()
        }

    @property
    def ready_when_started(self) -> bool:
        return super().ready_when_started and Release(self.require_version()).notifies_after_cri

    @property
    def own_oom_score(self) -> int:
        return int(value_of(self.config.leaves, "oom_score", default=0))

    @property
    def references(self) -> list[Reference]:
        program = locate(self.files, self.launch.program) or posixpath.join("/usr/bin", self.launch.program)
        own_folder = posixpath.dirname(self.files.resolve(program))
        return list(references(self.config, search_path(self), own_folder))

    def cni(self, kubelet: Daemon) -> CniSettings:
        installed = (self.machine.known_fact(VERSIONS) or {}).get(self.key)
        return cni_settings(self.config, installed["version"] if installed else "")

    def set_driver(self, files: Snapshot, driver: str) -> None:
        self.edit(files, partial(edits.set_driver, driver=driver))

    def edit(self, files: Snapshot, change: Edit) -> None:
        """Makes a change in the configuration, and in the file that it will be copied from."""
        trial = files.copy()
        current = self.on(trial)
        try:
            change(trial, current.loader)
        except Refusal:
            if not files.is_vendor(current.loader.path):
                raise
            trial = files.copy()
            change(trial, self.on(trial)._move_to_etc())
        source = self.machine.provisioner.copied_from.get(current.loader.path)
        if source and trial.is_file(source):
            change(trial, replace(current.loader, path=source))
        files.adopt(trial)

    def _move_to_etc(self) -> Loader:
        """For a system such as Flatcar, whose unit names a file under /usr."""
        before, flag, path = self.config, self.flags.last("config"), self.loader.path
        if flag is None or self.files.stat(DEFAULT_PATH, follow=False):
            raise Refusal(f"{path} belongs to the operating system, and {DEFAULT_PATH} is taken; choose one by hand")
        self.files.write(DEFAULT_PATH, self.files.read_text(path) or "")
        set_flag_value(self, flag, DEFAULT_PATH)
        moved = self.on(self.files)
        if differences(before.leaves, moved.loaded.leaves):
            raise Refusal(f"{path} belongs to the operating system, and a copy under /etc would import other files")
        return moved.loader


MODELS = (Containerd,)
