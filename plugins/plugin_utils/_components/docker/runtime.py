"""dockerd, behind the kubelet's own dockershim or behind cri-dockerd."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ....module_utils._collect.paths import Paths
from ....module_utils._core.errors import FileProblem, Refusal, Undecidable
from ....module_utils._core.origin import Origin, Setting
from ....module_utils._cri.probe import socket_path
from ....module_utils._fs.snapshot import Snapshot
from ..._formats import json_file
from ..._formats.document import MISSING, Document
from ..base.cni_settings import CniSettings
from ..base.daemon import Daemon
from ..base.dry_run import DryRun
from ..base.flag_edits import set_flag_value
from ..base.flags import Flag, FlagSyntax
from ..base.references import Reference
from ..base.runtime import Runtime
from ..base.settings import flatten
from .options import SWITCHES, key_of_flag
from .references import cni_settings, references

DEFAULT_CONFIG = "/etc/docker/daemon.json"
DRIVER_OPTION = "native.cgroupdriver"
_STORE = {"data-root": "/var/lib/docker", "storage-driver": "overlay2", "userns-remap": ""}
BUILT_IN_RUNTIMES = ("runc", "io.containerd.runc.v2", "io.containerd.runtime.v1.linux")

# moby: daemon/daemon_unix.go and daemon/config/config.go.
SYSTEMD_BY_DEFAULT_ON_V2_FROM = (20, 10)
BLANK_FILE_AND_MARK_ACCEPTED_FROM = (23,)
ANY_SHIM_IS_A_RUNTIME_FROM = (23,)
TEXT_AFTER_THE_OBJECT_REFUSED_FROM = (23,)
LAST_EXEC_OPTION_WINS_FROM = (28,)
OWN_OOM_SCORE_BEFORE = (20, 10)
# Mirantis/cri-dockerd: core/docker_service.go.
REPORTS_DRIVER_FROM = (0, 3, 17)
PREFETCH = Paths(
    read=(DEFAULT_CONFIG, "/etc/default/docker", "/etc/sysconfig/docker"),
    programs=("docker",),
    units=("docker.socket", "cri-docker.socket"),
)


@dataclass(frozen=True)
class ExecOption:
    """One item of `exec-opts`, or one --exec-opt flag."""

    text: str
    origin: Origin
    index: int
    flag: Flag | None = None

    @property
    def driver(self) -> str | None:
        key, equals, value = self.text.partition("=")
        return value.strip() if equals and key.strip().lower() == DRIVER_OPTION else None


class Docker(Runtime):
    key = "docker"
    name = "docker"
    protocol = "docker"
    known_releases = ((18, 9), (29,))
    dry_run = DryRun(complaint=r"^((?:unable to|unknown|invalid|failed to) .*)", arguments=("--validate",), since=(23,))
    syntax = FlagSyntax(
        switches=SWITCHES,
        short={"H": "host", "D": "debug", "b": "bridge", "G": "group", "g": "graph", "l": "log-level"}
        | {"p": "pidfile", "s": "storage-driver", "r": "restart", "v": "version"},
    )

    @property
    def config_path(self) -> str:
        return self.flags.value("config-file") or DEFAULT_CONFIG

    @property
    def sources(self) -> list[str]:
        return [self.config_path]

    @cached_property
    def document(self) -> Document:
        path = self.config_path
        text = self.files.read_text(path)
        if text is None and self.flags.last("config-file"):
            raise FileProblem(path, "it does not exist, and --config-file names it")
        unusual = text is not None and (text.startswith("\ufeff") or not text.strip())
        if text is not None and unusual and self.require_version() < BLANK_FILE_AND_MARK_ACCEPTED_FROM:
            cause = "starts with a byte order mark" if text.startswith("\ufeff") else "is empty"
            raise FileProblem(path, f"it {cause}, which Docker accepts only from 23.0", 1)
        is_utf16 = text is not None and text.startswith(("\udcff\udcfe", "\udcfe\udcff"))
        if is_utf16 and self.require_version() >= BLANK_FILE_AND_MARK_ACCEPTED_FROM:
            text = (self.files.read_bytes(path) or b"").decode("utf-16", "replace")
        lenient = self.version is not None and self.version < TEXT_AFTER_THE_OBJECT_REFUSED_FROM
        return json_file.parse(text or "", path, first_value_only=lenient)

    def origin(self, *keys: str | int) -> Origin:
        return Origin(self.config_path, self.document.line(keys))

    @property
    def conflicts(self) -> list[tuple[Flag, tuple[str, ...]]]:
        """Flags whose option is in the file too, with its keys there. dockerd refuses these even when they agree."""
        return [
            (flag, keys)
            for flag in self.flags.flags
            for keys in dict.fromkeys([(flag.name,), (key_of_flag(flag.name),), ("proxies", flag.name)])
            if keys != ("runtimes",) and self.document.get(keys, MISSING) is not MISSING
        ]

    @property
    def exec_options(self) -> list[ExecOption]:
        flags = self.flags.every("exec-opt")
        items = self.document.data.get("exec-opts") or []
        if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
            raise FileProblem(self.config_path, "exec-opts is not a list of strings", self.origin("exec-opts").line)
        if flags:
            return [ExecOption(flag.value or "", flag.origin, at, flag) for at, flag in enumerate(flags)]
        return [ExecOption(item, self.origin("exec-opts", at), at) for at, item in enumerate(items)]

    @cached_property
    def cgroup_driver(self) -> Setting:
        options = [option for option in self.exec_options if option.driver is not None]
        if len({option.driver for option in options}) > 1 and self.require_version() < LAST_EXEC_OPTION_WINS_FROM:
            options.reverse()
        winner: Setting | None = None
        for option in options:
            winner = Setting(option.driver, option.origin).over(winner)
        return winner if winner and winner.value else self._default_driver()

    def _default_driver(self) -> Setting:
        version = self.require_version()
        mode = self.machine.cgroup_mode.value if version >= SYSTEMD_BY_DEFAULT_ON_V2_FROM else None
        note = f"not set, so the default of Docker {version}" + (f" on cgroup {mode}" if mode else "")
        return Setting("systemd" if mode == "v2" else "cgroupfs", Origin(self.config_path, note=note))

    def text_option(self, name: str) -> Setting | None:
        written = self.document.data.get(name)
        found = self.flags.setting(name, Setting(written, self.origin(name)) if isinstance(written, str) else None)
        return found if found and found.value else None

    @property
    def store(self) -> dict[str, str]:
        given = {name: self.text_option(name) for name in _STORE}
        given["data-root"] = given["data-root"] or self.text_option("graph")
        return {name: each.value if each else _STORE[name] for name, each in given.items()}

    @property
    def undefined_default_runtime(self) -> Setting | None:
        default, written = self.text_option("default-runtime"), self.document.data.get("runtimes")
        defined = [(flag.value or "").partition("=")[0].strip().lower() for flag in self.flags.every("add-runtime")]
        defined += [*BUILT_IN_RUNTIMES, *(written if isinstance(written, dict) else ())]
        if default is None or default.value in defined:
            return None
        is_shim = "." in default.value and "/" not in default.value
        return None if is_shim and self.require_version() >= ANY_SHIM_IS_A_RUNTIME_FROM else default

    @property
    def parent_that_is_no_slice(self) -> Setting | None:
        parent = self.text_option("cgroup-parent")
        return parent if parent and not parent.value[1:].endswith(".slice") else None

    @property
    def mirrors(self) -> list[Setting]:
        written = self.document.data.get("registry-mirrors")
        items = enumerate(written if isinstance(written, list) else ())
        in_file = [Setting(item, self.origin("registry-mirrors", at)) for at, item in items if isinstance(item, str)]
        return [*in_file, *(Setting(f.value, f.origin) for f in self.flags.every("registry-mirror") if f.value)]

    @property
    def references(self) -> list[Reference]:
        return list(references(self))

    def cni(self, kubelet: Daemon) -> CniSettings | None:
        return cni_settings(kubelet.flags, (0, 4, 0), default_plugin="")

    def set_driver(self, files: Snapshot, driver: str) -> None:
        if driver == "systemd" and (parent := self.on(files).parent_that_is_no_slice):
            raise Refusal(f"with the systemd driver, the cgroup-parent at {parent.origin} must end in .slice")
        text = f"{DRIVER_OPTION}={driver}"
        while wrong := [each for each in self.on(files).exec_options if each.driver not in (None, driver)]:
            current = self.on(files)
            if wrong[0].flag:
                set_flag_value(current, wrong[0].flag, text)
            else:
                current.edit(("exec-opts", wrong[0].index), text)
        current = self.on(files)
        if current.cgroup_driver.value == driver:
            return
        if any(option.flag for option in current.exec_options):
            raise Refusal(f"{current.exec_options[0].origin} has an --exec-opt flag that sets no driver; remove it")
        count = len(current.exec_options)
        current.edit(*((("exec-opts", count), text) if count else (("exec-opts",), [text])))

    def edit(self, keys: tuple[str | int, ...], value: Any) -> None:
        """Sets a key in the file, or removes it when the value is None."""
        path = self.config_path
        if self.files.is_vendor(path):
            raise Refusal(f"{path} belongs to a package; point --config-file at a copy under /etc")
        text = self.files.read_text(path) or ""
        edited = json_file.remove(text, path, keys) if value is None else json_file.set_value(text, path, keys, value)
        if edited != text:
            self.files.write(path, edited)

    @property
    def settings(self) -> dict[str, Setting]:
        return dict(flatten(self.document, self.config_path)) | dict(self._flag_settings())

    def _flag_settings(self) -> Iterator[tuple[str, Setting]]:
        for name in dict.fromkeys(flag.name for flag in self.flags.flags):
            flags = self.flags.every(name)
            repeatable = key_of_flag(name) != name
            value = [flag.value for flag in flags] if repeatable else flags[-1].value
            yield key_of_flag(name), Setting(value, flags[-1].origin)

    @property
    def own_oom_score(self) -> int:
        given = str(self.flags.value("oom-score-adjust") or self.document.data.get("oom-score-adjust", ""))
        if given.removeprefix("-").isdecimal():
            return int(given)
        return -500 if self.require_version() < OWN_OOM_SCORE_BEFORE else 0


class CriDockerd(Daemon):
    key = "cri_dockerd"
    name = "cri-dockerd"
    cri_v1_from, reports_driver_from = (0, 3), REPORTS_DRIVER_FROM
    syntax = FlagSyntax(switches=("buildinfo", "help", "ipv6-dual-stack", "version"))


class DockerThroughCri(Docker):
    """cri-dockerd reads Docker's driver once, at its own start."""

    protocol = "cri"

    @cached_property
    def adapter(self) -> CriDockerd:
        return CriDockerd(self.machine)

    @property
    def socket(self) -> str:
        with suppress(Undecidable):
            given = self.adapter.flags.value("container-runtime-endpoint") or ""
            if socket_path(given).startswith("/"):
                return socket_path(given)
        listening = self.machine.units.get(self.adapter.unit.name.replace(".service", ".socket"))
        return listening.value("Socket", "ListenStream", self.adapter.known.socket).replace("%t", "/run")

    @property
    def daemons(self) -> list[Daemon]:
        return [self, self.adapter]

    def cni(self, kubelet: Daemon) -> CniSettings | None:
        # Whether a release reads CNI 1.1 is not known, so that raises no alarm.
        return cni_settings(self.adapter.flags, (1, 1, 0), default_plugin="cni")

    @property
    def reported_driver(self) -> Setting | None:
        return self.cgroup_driver if self.adapter.require_version() >= REPORTS_DRIVER_FROM else None


MODELS = (Docker, DockerThroughCri)
