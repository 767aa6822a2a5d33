"""CRI-O: crio.conf, then every file under crio.conf.d, then variables, then flags (pkg/config/config.go)."""

from __future__ import annotations

import posixpath
from dataclasses import replace
from functools import cached_property

from ....module_utils._core.errors import FileProblem, Unreadable
from ....module_utils._core.origin import Origin, Setting
from ..._formats import toml_file
from ..._formats.document import BOM, dotted
from ..._formats.toml_reader import NearlyToml
from ..base.daemon import Daemon
from ..base.dry_run import DryRun
from ..base.leaves import ByteOrderMark, Leaf, Leaves, Name, is_under, leaves_of, tables, value_of
from ..tables.table import CRIO
from . import options

DEFAULT_FILE = "/etc/crio/crio.conf"
DEFAULT_FOLDER = "/etc/crio/crio.conf.d"
MAX_FILES = 256

MANAGER = ("crio", "runtime", "cgroup_manager")
CONMON = ("crio", "runtime", "conmon_cgroup")
DEFAULT_HANDLER = ("crio", "runtime", "default_runtime")
HANDLERS = ("crio", "runtime", "runtimes")
# Tables whose members have names of the user's choosing. A later file replaces such a member whole.
NAMED_TABLES = (HANDLERS, ("crio", "runtime", "workloads"))
DEFAULT_SLICE = "system.slice"

DROP_INS_FROM = (1, 17)
SYSTEMD_BY_DEFAULT_FROM = (1, 18)
TOML_1_FROM = (1, 22)  # BurntSushi/toml 0.4 in go.mod
MONITOR_CGROUP_FROM = (1, 24)
EMPTY_MEANS_SLICE_FROM = (1, 26)  # with cgroupfs too: TranslateMonitorFieldsForHandler
REPORTS_DRIVER_FROM = (1, 28)
CRUN_BY_DEFAULT_FROM = (1, 31)
CGROUPFS_TAKES_DEFAULT_SLICE_FROM = (1, 33)


def setting_name(keys: Name) -> Name:
    """CRI-O's keys match in any case; the names of handlers and workloads do not."""
    lower = tuple(key.lower() for key in keys)
    return (*lower[:3], keys[3], *lower[4:5], *keys[5:]) if lower[:3] in NAMED_TABLES and keys[3:] else lower


class CrioConfig(Daemon):
    key = "crio"
    name = "cri-o"
    known_releases = (CRIO.releases[0], CRIO.releases[-1])
    syntax = options.SYNTAX
    cri_v1_from, only_cri_v1_from, reports_driver_from = (1, 20), (1, 26), REPORTS_DRIVER_FROM
    # `crio config` validates what does not depend on the node, and prints the result.
    dry_run = DryRun(complaint=r'level=fatal msg="(.*)"|^Incorrect Usage[.:] (.*)', arguments=("config",))

    def given(self, key: str) -> Setting | None:
        """What the command line or the environment says of a key."""
        variable = self.launch.variables.get(options.variable_of(key))
        inherited = Setting(variable.value.text, variable.origin) if variable and variable.value.text else None
        return self.flags.setting(options.flag_of(key), inherited)

    def _path(self, key: str, default: str) -> str:
        given = self.given(key)
        return default if given is None else given.value and posixpath.join("/", given.value)

    @property
    def main_file(self) -> str:
        """Empty when `--config ""` turns it off, as with `folder`."""
        return self._path("config", DEFAULT_FILE)

    @property
    def folder(self) -> str:
        return self._path("config_dir", DEFAULT_FOLDER) if (self.version or DROP_INS_FROM) >= DROP_INS_FROM else ""

    @cached_property
    def drop_ins(self) -> list[str]:
        found = list(self.files.walk(self.folder)) if self.folder else []
        if len(found) > MAX_FILES:
            raise Unreadable(self.folder, f"it has more than {MAX_FILES} files")
        return found

    @property
    def sources(self) -> list[str]:
        return [*filter(None, [self.main_file]), *self.drop_ins]

    def read(self, path: str) -> Leaves:
        text = self.files.read_text(path)
        if text is None and (path != self.main_file or self.given("config")):
            raise FileProblem(path, "it does not exist, or is a link to nothing")
        if text and text.startswith(BOM) and self.require_version() < TOML_1_FROM:
            raise ByteOrderMark(path, "it starts with a byte order mark, which CRI-O skips only from 1.22", 1)
        try:
            document = toml_file.parse(text or "", path)
        except NearlyToml as problem:
            cause = f"{problem.slip.value}, which is not valid TOML, although CRI-O may accept it; correct that"
            raise Unreadable(path, cause, problem.line) from None
        if document.broken_inline_table:
            cause = "it breaks an inline table across lines, which only some builds of CRI-O accept"
            raise Unreadable(path, cause, document.broken_inline_table)
        if document.dotted_key and self.require_version() < TOML_1_FROM:
            raise FileProblem(path, "CRI-O reads a dotted key only from 1.22; use a table header", document.dotted_key)
        leaves = {setting_name(keys): leaf for keys, leaf in leaves_of(document, path).items()}
        for name, leaf in leaves.items():
            is_monitor = is_under(name, HANDLERS) and name[4:] in (("monitor_cgroup",), ("runtime_type",))
            if (is_monitor or name in (MANAGER, CONMON, DEFAULT_HANDLER)) and not isinstance(leaf.value, str):
                raise FileProblem(path, f"{dotted(name)} must be a string", leaf.origin.line)
        return leaves

    @cached_property
    def leaves(self) -> Leaves:
        """What the files say."""
        merged: Leaves = {}
        for path in self.sources:
            own = self.read(path)
            replaced = {name[:4] for name in own if name[:3] in NAMED_TABLES and name[3:]}
            old = {name: merged.pop(name) for name in list(merged) if name[:4] in replaced}
            merged |= {name: leaf.over(merged.get(name) or old.get(name)) for name, leaf in own.items()}
        return merged

    def setting(self, name: Name) -> Setting | None:
        leaf = self.leaves.get(name)
        written = leaf.setting() if leaf else None
        given = self.given(name[-1]) if len(name) <= 3 else None
        return given.over(written) if given else written

    def _default(self, value: str) -> Setting:
        return Setting(value, Origin(note=f"the default of CRI-O {self.require_version()}"))

    @property
    def cgroup_driver(self) -> Setting:
        if written := self.setting(MANAGER):
            return written
        default = self._default("systemd" if self.require_version() >= SYSTEMD_BY_DEFAULT_FROM else "cgroupfs")
        return replace(default, origin=replace(default.origin, path=self.main_file or None))

    @property
    def reported_driver(self) -> Setting | None:
        return self.cgroup_driver if self.require_version() >= REPORTS_DRIVER_FROM else None

    @property
    def handlers(self) -> dict[str, Leaves]:
        built_in = "crun" if self.require_version() >= CRUN_BY_DEFAULT_FROM else "runc"
        monitor = Leaf(DEFAULT_SLICE, self._default(DEFAULT_SLICE).origin)
        return {built_in: {("monitor_cgroup",): monitor}, **tables(self.leaves, *HANDLERS)}

    @property
    def refused_monitor_cgroups(self) -> list[Setting]:
        """The places for conmon that CRI-O does not take with its driver."""
        version, systemd = self.require_version(), self.cgroup_driver.value == "systemd"
        conmon = self.setting(CONMON)
        if version < MONITOR_CGROUP_FROM:
            chosen = [conmon or self._default(DEFAULT_SLICE if version >= SYSTEMD_BY_DEFAULT_FROM else "pod")]
        elif conmon and conmon.value:
            chosen = [conmon]
        else:
            unset = self._default(DEFAULT_SLICE if systemd or version >= EMPTY_MEANS_SLICE_FROM else "pod")
            own = (
                h.get(("monitor_cgroup",))
                for h in self.handlers.values()
                if value_of(h, "runtime_type") in (None, "", "oci")
            )
            chosen = [leaf.setting() if leaf and leaf.value else unset for leaf in own]
        allowed = ("pod", DEFAULT_SLICE) if version >= CGROUPFS_TAKES_DEFAULT_SLICE_FROM else ("pod",)
        return [
            each for each in chosen if not (each.value in allowed or (systemd and str(each.value).endswith(".slice")))
        ]

    @property
    def settings(self) -> dict[str, Setting]:
        names = dict.fromkeys([*(name for name, leaf in self.leaves.items() if leaf.value != {}), MANAGER, CONMON])
        return {dotted(name): setting for name in names if (setting := self.setting(name))}
