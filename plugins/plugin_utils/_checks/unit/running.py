"""What runs now, against what the files say."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from ....module_utils._collect import probes
from ....module_utils._core.errors import NodereadyError
from ....module_utils._core.findings import Finding, Rule, Unknown
from ....module_utils._core.origin import Origin, Setting
from ..._components.base.daemon import Daemon
from ..._components.base.running import Running
from ..._components.node import Node

NOT_RESTARTED = Rule(
    "unit.not_restarted",
    "warning",
    "A daemon's flags or files were edited after it started, so its next restart or crash changes its behaviour.",
    "Restart it at a time you choose, or undo the edit.",
    "restart",
)
NOT_RELOADED = Rule(
    "unit.not_reloaded",
    "warning",
    "A unit's files changed and systemd was not reloaded, so a restart uses the old command line and a reboot the new.",
    "Run `systemctl daemon-reload`, then restart the unit.",
    "restart",
)
RUNNING_MISMATCH = Rule(
    "cgroup.running_mismatch",
    "error",
    "The runtime and the kubelet that run now use different cgroup drivers.",
    "Once the files agree, drain the node and restart the runtime, then the kubelet.",
    "drain",
)
DRIVER_NOT_RESTARTED = Rule(
    "cgroup.not_restarted",
    "error",
    "A daemon runs with another cgroup driver than its files give, so its next restart changes the driver while pods "
    "run.",
    "Drain the node and restart the runtime and then the kubelet, or undo the edit.",
    "drain",
)


def _processes(node: Node) -> Iterator[tuple[Daemon, Running]]:
    node.fact(probes.LIVE)
    return ((daemon, daemon.running) for daemon in node.daemons if daemon.running)


def _edited_since_start(node: Node, daemon: Daemon, running: Running) -> Origin | None:
    arguments = [word.text for word in daemon.launch.arguments]
    program = posixpath.basename(daemon.launch.program)
    at = next((at for at, word in enumerate(running.argv) if posixpath.basename(word) == program), None)
    # Specifiers and the manager's own variables are not expanded in the model, so such words match anything.
    if at is not None and not daemon.embedded and not any("%" in word for word in arguments):
        changed = [word for word in daemon.launch.arguments if word.text not in running.argv]
        if changed or len(arguments) != len(running.argv) - at - 1:
            return changed[0].origin if changed else daemon.service.commands[0].directive.origin
    now = node.live["now"] if node.live else 0
    for path in daemon.sources if not daemon.embedded else ():
        entry = node.files.stat(path)
        if entry and running.started + 0.1 < entry.mtime <= now:
            return Origin(path)
    return None


def edits(node: Node) -> Iterator[Finding]:
    for daemon, running in _processes(node):
        name = daemon.unit.name
        loaded = node.seen("restart").service(name).argv if running.as_loaded else daemon.service.argv
        if " ".join(w.text for w in loaded).split() != " ".join(w.text for w in daemon.service.argv).split():
            message = f"The command line of {name} was edited, and systemd has not been reloaded."
            place = daemon.service.commands[-1].directive.origin if daemon.service.commands else daemon.unit.origin
            yield NOT_RELOADED.found(message, place, subject=name)
        elif running.pid and (origin := _edited_since_start(node, daemon, running)):
            message = f"{origin} was edited after {name} started."
            yield NOT_RESTARTED.found(message, origin, subject=name, caused_by=(DRIVER_NOT_RESTARTED.id,))


def drivers(node: Node) -> Iterator[Finding | Unknown]:
    if not node.live or node.known_runtime is None:
        return
    now = {}
    for side, daemon in (("runtime", node.runtime), ("kubelet", node.kubelet)):
        running = daemon.running
        if running is None or not running.pid or (side == "kubelet" and (daemon.embedded or node.kubelet.pending)):
            continue
        if running.cgroup_driver is None:
            yield Unknown("cgroup.running", f"the running {daemon.name} did not say which driver it uses")
            continue
        now[side] = running.cgroup_driver
        written = _written(node, side)
        if written and written.value != running.cgroup_driver:
            message = f"{daemon.name} runs with {running.cgroup_driver}; once restarted it uses {written.explain()}."
            severity = "error" if node.runs_pods else "warning"
            yield DRIVER_NOT_RESTARTED.found(message, written.origin, subject=side, severity=severity)
    if len(set(now.values())) > 1:
        message = f"{node.runtime.name} runs with {now['runtime']} now, and the kubelet with {now['kubelet']}."
        yield RUNNING_MISMATCH.found(message, caused_by=("cgroup.driver_mismatch", DRIVER_NOT_RESTARTED.id))


def _written(node: Node, side: str) -> Setting | None:
    try:
        return node.runtime.cgroup_driver if side == "runtime" else node.kubelet_driver
    except NodereadyError:
        return None


RUNNING_CHECKS = (edits, drivers)
