"""CRI-O's configuration files."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from functools import partial

from ....module_utils._core.errors import FileProblem, Unreadable
from ....module_utils._core.findings import Finding, Rule
from ....module_utils._core.origin import Origin
from ....module_utils._fs.snapshot import Snapshot
from ..._components.base.leaves import ByteOrderMark, Name
from ..._components.base.runtime import DRIVERS
from ..._components.crio.config import CONMON, DEFAULT_HANDLER, MANAGER
from ..._components.crio.edits import set_setting
from ..._components.crio.keys import wrong_type
from ..._components.crio.runtime import Crio
from ..._components.crio.storage import storage_refusals
from ..._components.crio.validation import refusals
from ..._components.node import Node
from ..._formats.document import dotted, same

BROKEN_CONFIG = Rule(
    "crio.broken_config",
    "error",
    "CRI-O cannot load one of its files, and does not start. Every file under crio.conf.d counts, whatever its name.",
    "Correct the file, or move it out of the directory.",
    "restart",
)
BAD_SETTING = Rule(
    "crio.bad_setting",
    "error",
    "CRI-O does not start with a value: `cgroup_manager` names no driver, `default_runtime` names no handler, or "
    "another, in its own files or in storage.conf, is missing, out of range or none of the choices. "
    "It is a warning in a handler that CRI-O only leaves out.",
    "Correct the setting that the finding names.",
    "restart",
)
CONMON_CGROUP = Rule(
    "crio.conmon_cgroup",
    "error",
    "The cgroup for conmon does not suit the driver, so CRI-O does not start.",
    'Set `conmon_cgroup = "pod"`, which works with either driver.',
    "restart",
)
BACKUP_IS_LIVE = Rule(
    "crio.backup_is_live",
    "warning",
    "A file under crio.conf.d is named like a backup, and CRI-O loads it all the same.",
    "Move the file out of the directory, after copying any setting that you want to keep.",
    "restart",
)
IGNORED_DRIVER_KEY = Rule(
    "crio.ignored_driver_key",
    "warning",
    "A line looks as if it chose the driver, but is misspelt or outside `[crio.runtime]`.",
    "Write `cgroup_manager` under `[crio.runtime]`.",
    "drain",
)

_BACKUP = re.compile(
    r".*(?:~|\.(?:bak|backup|old|orig|save|disabled|off|tmp|rpm(?:new|save|orig)|(?:dpkg|ucf)-\w+)\b.*)"
)


def crio_of(node: Node) -> Crio | None:
    runtime = node.known_runtime
    return runtime if isinstance(runtime, Crio) and runtime.unit.state == "loaded" else None


def configuration(node: Node) -> Iterator[Finding]:
    crio = crio_of(node)
    if crio is None:
        return
    try:
        driver = crio.cgroup_driver
    except Unreadable:
        raise
    except FileProblem as problem:
        fix = problem.mend if isinstance(problem, ByteOrderMark) else None
        message = f"CRI-O does not start, because of {problem.path}: {problem.cause}."
        yield BROKEN_CONFIG.found(message, Origin(problem.path, problem.line), fix=fix)
        return
    yield from [*_mistyped(crio)] or _refused(crio)
    yield from _backups(crio)
    if driver.value not in DRIVERS:
        message = f"CRI-O does not start: cgroup_manager at {driver.origin} must be exactly systemd or cgroupfs."
        yield BAD_SETTING.found(message, driver.origin, subject="cgroup_manager")
        return
    yield from _look_alikes(crio)
    default = crio.setting(DEFAULT_HANDLER)
    if default and default.value and default.value not in crio.handlers and not crio.given("runtimes"):
        message = f"CRI-O does not start: default_runtime is {default.explain()}, and no handler has that name."
        yield BAD_SETTING.found(message, default.origin, subject="default_runtime")
    for refused in crio.refused_monitor_cgroups[:1]:
        message = f"CRI-O does not start: conmon's cgroup is {refused.explain()}, and the driver is {driver.explain()}."
        origin = refused.origin if refused.origin.path else driver.origin
        yield CONMON_CGROUP.found(message, origin, fix=partial(_conmon_in_pod, crio))


def _refused(crio: Crio) -> Iterator[Finding]:
    for subject, cause, origin, stops_daemon in (*refusals(crio), *storage_refusals(crio)):
        message = f"CRI-O {'does not start' if stops_daemon else 'leaves a handler out'}: {subject} {cause}."
        yield BAD_SETTING.found(message, origin, subject=subject, severity="error" if stops_daemon else "warning")


def _conmon_in_pod(crio: Crio, files: Snapshot) -> None:
    set_setting(crio.on(files), CONMON, "pod")


def _mistyped(crio: Crio) -> Iterator[Finding]:
    """Each file is decoded by itself, so a value that a later one overrides stops CRI-O too."""
    for name, winner in crio.leaves.items():
        for leaf in winner.written if name[0] == "crio" and name[1:] else ():
            if fault := wrong_type(name[1:], leaf.value):
                message = f"CRI-O does not start: {dotted(fault[0])} must be {fault[1]}."
                yield BROKEN_CONFIG.found(message, leaf.origin, subject=dotted(name))


def _backups(crio: Crio) -> Iterator[Finding]:
    """A backup that only repeats what the other files say does no harm yet."""
    deciding: dict[str, list[Name]] = {}
    for name, leaf in crio.leaves.items():
        if leaf.value != {} and not (leaf.beaten and same(leaf.value, leaf.beaten[0].value)):
            deciding.setdefault(leaf.place[0], []).append(name)
    for path in (path for path in crio.drop_ins if _BACKUP.fullmatch(posixpath.basename(path))):
        names = deciding.get(path, [])
        effect = f"it decides {', '.join(dotted(name) for name in names[:5])}" if names else "it changes nothing now"
        origin = crio.leaves[names[0]].origin if names else Origin(path)
        yield BACKUP_IS_LIVE.found(
            f"CRI-O loads {path}, and {effect}.", origin, severity="warning" if names else "info"
        )


def _look_alikes(crio: Crio) -> Iterator[Finding]:
    driver = crio.cgroup_driver
    for name, leaf in crio.leaves.items():
        resembles = re.sub("[-_]", "", name[-1]) in ("cgroupmanager", "cgroupdriver")
        if resembles and name != MANAGER and leaf.value in DRIVERS and leaf.value != driver.value:
            message = f"CRI-O ignores {dotted(leaf.keys)} at {leaf.origin}, and uses {driver.explain()}."
            yield IGNORED_DRIVER_KEY.found(message, leaf.origin, subject=dotted(name))


CHECKS = (configuration,)
