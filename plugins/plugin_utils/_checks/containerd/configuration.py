"""containerd's configuration files."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from ....module_utils._core.errors import NodereadyError, Refusal
from ....module_utils._core.findings import Finding, Rule, Unknown
from ....module_utils._core.origin import Origin
from ....module_utils._fs.snapshot import Snapshot
from ..._components.base.leaves import value_of
from ..._components.containerd import edits
from ..._components.containerd.config import Loader
from ..._components.containerd.ignored import Stranded, find_look_alikes, find_stranded, find_unknown, is_lost
from ..._components.containerd.releases import NEWEST
from ..._components.containerd.runtime import Containerd
from ..._components.containerd.schema import has_key
from ..._components.docker.runtime import Docker
from ..._components.node import Node
from ..._formats.document import dotted
from .faults import Effect, Fault, find_faults

BROKEN_CONFIG = Rule(
    "containerd.broken_config",
    "error",
    "containerd cannot load its configuration, and does not start: invalid TOML, a missing import, a value of the "
    "wrong type, a config version that is too new, or a short plugin name in version 2 or later.",
    "Correct the file. `node_repair` can fix a byte order mark, and a short name in a list of plugins.",
    "restart",
)
CRI_DISABLED = Rule(
    "containerd.cri_disabled",
    "error",
    "`disabled_plugins` turns the CRI off, as the configuration in Docker's package does. The service is active, "
    "and the kubelet has nothing to talk to.",
    "Take the CRI out of `disabled_plugins` in every file; an import cannot undo it.",
    "restart",
)
CRI_REJECTS_CONFIG = Rule(
    "containerd.cri_rejects_config",
    "error",
    "The CRI plugin refuses its settings and does not load, while the service stays active. The usual causes are the "
    "legacy `systemd_cgroup`, a default handler that is not defined, and registry mirrors beside `config_path`.",
    "Correct the setting that the finding names.",
    "restart",
)
BROKEN_HANDLER = Rule(
    "containerd.broken_handler",
    "error",
    "A runtime handler cannot start a container: it has no `runtime_type`, one that was removed, or an option "
    "of the wrong type. It is a warning when this is not the default handler.",
    "Complete the handler's table.",
    "restart",
)
IGNORED_TABLE = Rule(
    "containerd.ignored_table",
    "warning",
    "Settings have no effect, because their table is named for another config version, or because on containerd 1.x "
    "an import replaces the table whole.",
    "Delete these settings if you no longer want them. To put them into effect, run `node_repair` with `only: "
    "[containerd.ignored_table]`.",
    "restart",
)
IGNORED_DRIVER_KEY = Rule(
    "containerd.ignored_driver_key",
    "warning",
    "A line looks as if it chose the systemd driver, but is misspelt or in the wrong table.",
    "Write `SystemdCgroup = true` in the handler's `options` table.",
    "drain",
)
UNREAD_DROP_IN = Rule(
    "containerd.unread_drop_in",
    "warning",
    "A file in conf.d has no effect, because no `imports` line names it. From 2.2, `containerd config dump` lists "
    "that directory even when it is not read.",
    "Put `imports` above the first table of config.toml, or run `node_repair` with `only: "
    "[containerd.unread_drop_in]`. On 1.x an import replaces every plugin table that it has.",
    "restart",
)
MISSING_FILE = Rule(
    "containerd.missing_file",
    "warning",
    "An import, or the file that `--config` names, does not exist. containerd 1.3 and 1.4 silently skip every later "
    "file, and newer releases do not start.",
    "Create the file, or stop naming it.",
    "restart",
)
UNKNOWN_KEY = Rule(
    "containerd.unknown_key",
    "info",
    "This release of containerd does not know a key, and ignores it. It is a warning for a key such as "
    "`sandbox_image` in the wrong table, and for one that an earlier release obeyed, such as `cni.bin_dir`.",
    "Correct or remove the key.",
)

_RULES = {
    Effect.NO_DAEMON: BROKEN_CONFIG,
    Effect.CRI_OFF: CRI_DISABLED,
    Effect.CRI_REFUSED: CRI_REJECTS_CONFIG,
    Effect.NO_PODS: BROKEN_HANDLER,
    Effect.NO_HANDLER: BROKEN_HANDLER,
}
_NAMES_SHOWN = 5
# Nobody writes these without meaning them, and a node behaves otherwise without them.
_MISSED_WHEN_MISPLACED = ("sandbox_image", "default_runtime_name", "config_path", "conf_dir", "snapshotter")
_MOST_FINDINGS = 50
_MOST_REVIVED = 200
_DROP_INS = "/etc/containerd/conf.d/*.toml"
_SETTING = re.compile(r"^[ \t]*+(?!version\b)[^#\s]", re.MULTILINE)


def _serving_kubelet(node: Node) -> Containerd | None:
    runtime = node.known_runtime
    return runtime if isinstance(runtime, Containerd) and runtime.unit.state == "loaded" else None


def _beneath_docker(node: Node) -> Containerd | None:
    """The containerd.service that dockerd is told to use. Its CRI does not matter."""
    docker, containerd = node.known_runtime, Containerd(node)
    try:
        used = isinstance(docker, Docker) and (docker.flags.value("containerd") or docker.document.get(["containerd"]))
    except NodereadyError:
        return None
    return containerd if used and containerd.unit.state == "loaded" else None


def configuration(node: Node) -> Iterator[Finding | Unknown]:
    serving = _serving_kubelet(node)
    containerd = serving or _beneath_docker(node)
    if containerd is None:
        return
    for doubt in containerd.loaded.merged.doubts:
        yield Unknown("containerd.configuration", doubt)
    if missing := containerd.loaded.missing:
        message = f"{containerd.loaded.release} reads no further file, because {missing.cause}."
        yield MISSING_FILE.found(message, Origin(missing.path, missing.line))
    for fault in find_faults(containerd.loaded, node):
        if serving or fault.stops_daemon:
            yield _finding(containerd, fault)


def _finding(containerd: Containerd, fault: Fault) -> Finding:
    rule = _RULES[fault.effect]
    return rule.found(
        f"In {fault.origin}, {fault.cause}, so {fault.consequence}.",
        fault.origin,
        subject=fault.subject,
        severity="warning" if fault.effect is Effect.NO_HANDLER else rule.severity,
        remedy=fault.remedy or rule.remedy,
        fix=partial(containerd.edit, change=fault.fix) if fault.fix else None,
    )


def ignored_settings(node: Node) -> Iterator[Finding]:
    containerd = _serving_kubelet(node)
    if containerd is None or containerd.loaded.merged.problems or containerd.loaded.merged.doubts:
        return
    config = containerd.config
    for stranded in find_stranded(config)[:_MOST_FINDINGS]:
        first = next(iter(stranded.leaves.values()))
        message = f"{first.origin.path} sets {_names(stranded)} to no effect: {stranded.reason}."
        fix = partial(containerd.edit, change=partial(_revive, stranded=stranded))
        yield IGNORED_TABLE.found(message, first.origin, subject=first.keys[1], fix=fix, on_request=True)
    for leaf, handler in find_look_alikes(config):
        message = (
            f"containerd ignores {leaf.keys[-1]} at {leaf.origin}, so the handler {handler.name} stays on cgroupfs. "
            f"It reads {dotted(handler.driver_name[2:])}."
        )
        yield IGNORED_DRIVER_KEY.found(message, leaf.origin, subject=dotted(leaf.keys))
    for leaf in find_unknown(config)[:_MOST_FINDINGS] if config.release.version[:2] <= NEWEST else ():
        message = f"{config.release} does not know the key {_shown(leaf.keys)}."
        is_misplaced = leaf.keys[-1] in _MISSED_WHEN_MISPLACED and has_key(config.release, leaf.keys[-1])
        message += " It stands in the wrong table." if is_misplaced else ""
        severity = "warning" if is_misplaced or is_lost(config, leaf) else UNKNOWN_KEY.severity
        yield UNKNOWN_KEY.found(message, leaf.origin, subject=_shown(leaf.keys), severity=severity)


def unread_drop_ins(node: Node) -> Iterator[Finding]:
    containerd = _serving_kubelet(node)
    if containerd is None or containerd.key != "containerd" or not containerd.loaded.is_parsed:
        return
    read = {node.files.resolve(path) for path in containerd.sources}
    for path in node.files.glob(_DROP_INS):
        if node.files.resolve(path) not in read and _SETTING.search(node.files.read_text(path) or ""):
            message = f"containerd does not read {path}, because no import reaches it."
            fix = partial(containerd.edit, change=_import_drop_ins)
            yield UNREAD_DROP_IN.found(message, Origin(path), fix=fix, on_request=True)


def _import_drop_ins(snapshot: Snapshot, loader: Loader) -> None:
    imports = value_of(edits.load_for_edit(snapshot, loader).leaves, "imports", default=[])
    edits.set_setting(snapshot, loader, ("imports",), [*imports, _DROP_INS])


def _shown(keys: tuple[str, ...]) -> str:
    return dotted(keys)[:200]


def _names(stranded: Stranded) -> str:
    names = [_shown(leaf.keys[2:] or leaf.keys) for leaf in stranded.leaves.values()]
    more = f" and {len(names) - _NAMES_SHOWN} more" if len(names) > _NAMES_SHOWN else ""
    return ", ".join(names[:_NAMES_SHOWN]) + more


def _revive(snapshot: Snapshot, loader: Loader, stranded: Stranded) -> None:
    if len(stranded.leaves) > _MOST_REVIVED:
        raise Refusal(f"more than {_MOST_REVIVED} settings would have to move; merge the files by hand")
    for name, leaf in stranded.leaves.items():
        edits.set_setting(snapshot, loader, name, leaf.value)


CHECKS = (configuration, ignored_settings, unread_drop_ins)
