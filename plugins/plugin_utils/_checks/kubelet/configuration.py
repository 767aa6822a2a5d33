"""The kubelet's flags and configuration files."""

from __future__ import annotations

import difflib
from collections.abc import Iterator
from functools import partial

from ....module_utils._core.errors import FileProblem, Undecidable, Unreadable
from ....module_utils._core.findings import Finding, Rule, Unknown
from ....module_utils._core.origin import Origin
from ....module_utils._cri.probe import socket_path
from ....module_utils._fs.snapshot import Snapshot
from ..._components.base.flag_edits import remove_flag
from ..._components.base.flags import Flag
from ..._components.base.runtime import DRIVERS
from ..._components.kubelet import flag_table, gate_table
from ..._components.kubelet.flag_values import kind_unless_valid
from ..._components.kubelet.keys import GO_NAMES, HEADER, KEYS
from ..._components.kubelet.limits import refused_limits
from ..._components.kubelet.model import ASKS_RUNTIME_FROM, CONFIG_DIR_FROM, DOCKERSHIM_REMOVED_IN, DRIVER_GATE, Kubelet
from ..._components.node import Node

BROKEN_CONFIG = Rule(
    "kubelet.broken_config",
    "error",
    "The kubelet cannot read a file that `--config` or `--config-dir` names, and does not start.",
    "Correct or restore the file.",
    "restart",
)
REMOVED_FLAG = Rule(
    "kubelet.removed_flag",
    "error",
    "The kubelet gets a flag that its release no longer has, and does not start.",
    "Remove the flag. `node_repair` does so when nothing is lost with it.",
    "restart",
)
BAD_ARGUMENT = Rule(
    "kubelet.bad_argument",
    "error",
    "The kubelet gets an unknown flag, a flag without its value, or a word that is no flag, and does not start.",
    "Correct the argument. `${NAME}` is always one word; use `$NAME` for several flags.",
    "restart",
)
BAD_VALUE = Rule(
    "kubelet.bad_value",
    "error",
    "A flag, a feature gate, a threshold or a reservation has a value that this kubelet refuses. "
    "A misspelt cgroup driver is only a warning without dockershim, "
    "because the kubelet then takes it as cgroupfs.",
    "Correct the value.",
    "restart",
)
UNKNOWN_KEY = Rule(
    "kubelet.unknown_key",
    "warning",
    "The kubelet ignores a key of its configuration: it is misspelt, too new for this release, or given twice.",
    "Correct the key; keys are case-sensitive.",
    "restart",
)
IGNORED_DROPIN = Rule(
    "kubelet.ignored_dropin",
    "warning",
    "A file in `--config-dir` is skipped, because its name does not end in `.conf`.",
    "Rename or delete it.",
    "restart",
)
CGROUP_V1_REFUSED = Rule(
    "kubelet.cgroup_v1_refused",
    "error",
    "The node boots with cgroup v1, and `failCgroupV1` is true, as it is by default from 1.35.",
    "Boot with cgroup v2, or set `failCgroupV1: false` and skip kubeadm's SystemVerification check.",
    "reboot",
)
NO_RUNTIME = Rule(
    "kubelet.no_runtime",
    "error",
    "The kubelet has no runtime endpoint, or no installed runtime listens there.",
    "Install the runtime, or point the endpoint at its socket.",
    "restart",
)
FAILS_ON_V1_FROM = (1, 35)  # KEP 5573
KNOWS_FAIL_ON_V1_FROM = (1, 31)


def _kubelet(node: Node) -> Kubelet | None:
    return node.kubelet if node.kubelet.unit.state == "loaded" else None


def arguments(node: Node) -> Iterator[Finding | Unknown]:
    kubelet = _kubelet(node)
    if kubelet is None or kubelet.service.missing_files:
        return
    if node.has_placeholder_kubelet:
        raise Undecidable(f"{node.provisioner.title} replaces kubelet.service at first boot")
    for flag in kubelet.flags.flags:
        yield from _judge_flag(kubelet, flag)
    for word in kubelet.flags.positional[:1]:
        message = "The kubelet does not start: it gets " + (
            "a word that is not a flag." if word.text else "an empty word."
        )
        yield BAD_ARGUMENT.found(message, word.origin if word.text else kubelet.service.commands[0].directive.origin)
    folder = kubelet.flags.last("config-dir")
    alpha = ASKS_RUNTIME_FROM <= kubelet.require_version() < CONFIG_DIR_FROM
    if folder and folder.value and alpha and "KUBELET_CONFIG_DROPIN_DIR_ALPHA" not in kubelet.launch.variables:
        message = f"Kubelet {kubelet.version} takes --config-dir only with KUBELET_CONFIG_DROPIN_DIR_ALPHA set."
        yield BAD_ARGUMENT.found(message, folder.origin, subject="config-dir")


def _judge_flag(kubelet: Kubelet, flag: Flag) -> Iterator[Finding | Unknown]:
    version, name = kubelet.require_version(), flag.name[:60]
    removed, added = flag_table.REMOVED_IN.get(name), flag_table.ADDED_IN.get(name)
    if removed and version >= removed:
        droppable = flag_table.can_be_dropped(name, flag.value) and not kubelet.embedded
        message = f"Kubelet {version} does not start with --{name}, which was removed in 1.{removed[1]}."
        yield REMOVED_FLAG.found(
            message, flag.origin, subject=name, fix=partial(_drop, kubelet, flag) if droppable else None
        )
    elif added and version < added:
        message = f"Kubelet {version} does not start with --{name}, which came in 1.{added[1]}."
        yield BAD_ARGUMENT.found(message, flag.origin, subject=name)
    elif name not in flag_table.KNOWN:
        meant = difflib.get_close_matches(name, flag_table.KNOWN, n=1, cutoff=0.85)
        if meant or version[:2] <= flag_table.CHECKED_THROUGH:
            message = f"The kubelet does not start with the unknown flag --{name.partition(' ')[0].lstrip('-')}"
            yield BAD_ARGUMENT.found(message + (f"; is it --{meant[0]}?" if meant else "."), flag.origin, subject=name)
        else:
            yield Unknown("kubelet.arguments", f"whether kubelet {version} has the flag at {flag.origin} is not known")
    elif flag.value is None:
        yield BAD_ARGUMENT.found(f"The kubelet does not start: --{name} has no value.", flag.origin, subject=name)
    elif wanted := kind_unless_valid(name, flag.value):
        yield BAD_VALUE.found(f"The kubelet does not start: --{name} must be {wanted}.", flag.origin, subject=name)
    elif (
        name == "container-runtime"
        and flag.value != "remote"
        and (flag.value != "docker" or version >= DOCKERSHIM_REMOVED_IN)
    ):
        yield BAD_VALUE.found(
            f"Kubelet {version} does not start with this --container-runtime.", flag.origin, subject=name
        )


def _drop(kubelet: Kubelet, flag: Flag, files: Snapshot) -> None:
    while found := [each for each in kubelet.on(files).flags.every(flag.name) if each.origin.path == flag.origin.path]:
        remove_flag(kubelet.on(files), found[0])


def configuration(node: Node) -> Iterator[Finding]:
    kubelet = _kubelet(node)
    if kubelet is None:
        return
    try:
        files = kubelet.config_files
    except Unreadable:
        raise
    except FileProblem as problem:
        message = f"The kubelet does not start, because of {problem.path}: {problem.cause}."
        yield BROKEN_CONFIG.found(message, Origin(problem.path, problem.line))
        return
    for file in files:
        for key in (str(key) for key in file.document.data if key not in HEADER):
            if reason := _why_ignored(kubelet, key):
                yield UNKNOWN_KEY.found(f"The kubelet ignores `{key[:60]}`: {reason}.", file.origin(key), subject=key)
        for keys, line in file.document.duplicates:
            message = f"`{keys[-1]}` is given again here, so its earlier value is lost."
            yield UNKNOWN_KEY.found(message, Origin(file.path, line), subject=str(keys[-1]))
    for path in node.files.walk(kubelet.config_dir) if kubelet.config_dir else ():
        if path.endswith((".yaml", ".yml", ".json")) and path != kubelet.config_path:
            yield IGNORED_DROPIN.found(f"The kubelet skips {path}: only .conf files count.", Origin(path))
    yield from _values(node, kubelet)
    for subject, cause, origin in refused_limits(kubelet):
        yield BAD_VALUE.found(f"The kubelet does not start: {subject} {cause}.", origin, subject=subject)


def _why_ignored(kubelet: Kubelet, key: str) -> str | None:
    version = kubelet.require_version()
    if key in KEYS:
        return f"it came in 1.{KEYS[key].since[1]}" if version < KEYS[key].since else None
    spellings = {name.lower(): name for name in KEYS} | GO_NAMES
    meant = difflib.get_close_matches(key[:80].lower().replace("-", "").replace("_", ""), spellings, n=1, cutoff=0.85)
    if meant:
        return f"the key is `{spellings[meant[0]]}`"
    return "there is no such key" if version[:2] <= kubelet.known_releases[1] else None


def _values(node: Node, kubelet: Kubelet) -> Iterator[Finding]:
    driver = kubelet.own_driver
    if driver and driver.value not in DRIVERS and not (kubelet.asks_runtime and node.runtime.reported_driver):
        # Only dockershim compares the name with the runtime's. Otherwise the kubelet never checks it.
        fatal = bool(driver.value) and not kubelet.pending and kubelet.uses_dockershim
        effect = "does not start" if fatal else "uses cgroupfs"
        message = f"The kubelet {effect}: the cgroup driver must be exactly systemd or cgroupfs."
        yield BAD_VALUE.found(message, driver.origin, subject="cgroupDriver", severity="error" if fatal else "warning")
    version = kubelet.require_version()
    for name, gate in kubelet.gates_checked:
        value = gate.value
        reason = None if isinstance(value, bool) else "must be true or false"
        if name == DRIVER_GATE and version < ASKS_RUNTIME_FROM:
            reason = "is not known to this release"
        elif name in gate_table.REMOVED_IN and version >= gate_table.REMOVED_IN[name]:
            reason = reason if node.provisioner.lenient_kubelet else "has been removed"
        elif value is False and name in gate_table.ALWAYS_ON_FROM and version >= gate_table.ALWAYS_ON_FROM[name]:
            reason = "can no longer be turned off"
        if reason:
            message = f"Kubelet {version} does not start: the feature gate {str(name)[:60]} {reason}."
            yield BAD_VALUE.found(message, gate.origin, subject=str(name))


def cgroup_version(node: Node) -> Iterator[Finding]:
    kubelet = _kubelet(node)
    if kubelet is None or kubelet.require_version() < KNOWS_FAIL_ON_V1_FROM:
        return
    chosen = kubelet.setting("failCgroupV1")
    refuses = chosen.value is True if chosen else kubelet.require_version() >= FAILS_ON_V1_FROM
    if refuses and node.cgroup_mode.value == "v1":
        why = f"failCgroupV1 at {chosen.origin}" if chosen else f"the default of kubelet {kubelet.version}"
        message = f"The node boots with cgroup v1 ({node.cgroup_mode.origin}), and {why} refuses that."
        yield CGROUP_V1_REFUSED.found(message, chosen.origin if chosen else node.cgroup_mode.origin)


def endpoint(node: Node) -> Iterator[Finding]:
    kubelet = _kubelet(node)
    if kubelet is None or kubelet.embedded or kubelet.pending or node.later("kubelet"):
        return
    given = None if kubelet.uses_dockershim else kubelet.endpoint
    place = given.origin if given and given.origin.path else kubelet.service.commands[0].directive.origin
    if given is None and not kubelet.uses_dockershim:
        yield NO_RUNTIME.found(f"Kubelet {kubelet.version} does not start without --container-runtime-endpoint.", place)
        return
    runtime = node.runtime
    absent = [daemon.unit.name for daemon in runtime.daemons if not daemon.installed]
    socket = socket_path(given.value or "") if given else ""
    if absent:
        yield NO_RUNTIME.found(f"The kubelet talks to {runtime.name}, but {absent[0]} is not installed.", place)
    elif socket and socket != socket_path(runtime.socket) and not _is_linked(node, socket):
        yield NO_RUNTIME.found(f"The kubelet dials {socket}, but {runtime.name} listens on {runtime.socket}.", place)


def _is_linked(node: Node, socket: str) -> bool:
    """A link under /run is not on an unbooted disk, so whatever makes it counts too."""
    hooks = (hook for daemon in node.daemons for hook in daemon.service.hooks)
    if node.files.readlink(socket) is not None or any(socket in hook.directive.value for hook in hooks):
        return True
    return socket.rpartition("/")[2] in node.provisioner.linked_sockets


CHECKS = (arguments, configuration, cgroup_version, endpoint)
