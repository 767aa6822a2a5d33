"""The kubelet's configuration files, and the cgroup version and runtime that they ask for."""

from __future__ import annotations

from collections.abc import Iterator

from ....module_utils._core.errors import FileProblem, Unreadable
from ....module_utils._core.findings import Finding, Rule
from ....module_utils._core.origin import Origin
from ....module_utils._cri.probe import socket_path
from ..._components.kubelet.keys import misfits_in, why_ignored
from ..._components.kubelet.model import Kubelet
from ..._components.node import Node

BROKEN_CONFIG = Rule(
    "kubelet.broken_config",
    "error",
    "The kubelet cannot read a file that `--config` or `--config-dir` names, and does not start.",
    "Correct or restore the file.",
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
        for misfit in misfits_in(file.document.data, kubelet.require_version()):
            if reason := why_ignored(misfit, kubelet.require_version()):
                name = ".".join(map(str, misfit.keys))
                message = f"The kubelet ignores `{name[:60]}`: {reason}" + "." * (reason[-1] != "?")
                yield UNKNOWN_KEY.found(message, file.origin(*misfit.keys), subject=name)
        for keys, line in file.document.duplicates:
            message = f"`{keys[-1]}` is given again here, so its earlier value is lost."
            yield UNKNOWN_KEY.found(message, Origin(file.path, line), subject=str(keys[-1]))
    for path in node.files.walk(kubelet.config_dir) if kubelet.config_dir else ():
        if path.endswith((".yaml", ".yml", ".json")) and path != kubelet.config_path:
            yield IGNORED_DROPIN.found(f"The kubelet skips {path}: only .conf files count.", Origin(path))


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


CHECKS = (configuration, cgroup_version, endpoint)
