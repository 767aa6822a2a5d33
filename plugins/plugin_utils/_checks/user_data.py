"""What goes wrong between an image and its user data. The audit calls `judge` when it is given user data."""

from __future__ import annotations

from collections.abc import Iterator

from ...module_utils._core.errors import NodereadyError
from ...module_utils._core.findings import Finding, Rule, Unknown
from ...module_utils._core.origin import Origin
from ...module_utils._fs.snapshot import Snapshot
from ...module_utils._systemd.graph import BootGraph
from .._components.base.daemon import Daemon
from .._user_data.commands import Start
from .._user_data.first_boot import CHECK, FirstBoot
from .._user_data.parts import is_open
from .provisioner import finding_of

DEADLOCK = Rule(
    "boot.deadlock",
    "error",
    "A cloud-init stage waits for a unit to start, and that unit waits for the stage to end. There is no cycle for "
    "systemd to break and no timeout, so the boot hangs.",
    "Add `--no-block`, move the command to a later stage, or remove the ordering named.",
)
BROKEN_USER_DATA = Rule(
    "boot.broken_user_data",
    "error",
    "cloud-init cannot use the user data or a part of it, and boots on without it.",
    "Correct the user data.",
)
USER_DATA_IGNORED = Rule(
    "boot.user_data_ignored",
    "error",
    "cloud-init is switched off in the image, so nothing reads the user data. When no user data is given it is a "
    "warning, and only advice until the build's clean-up has emptied the machine id.",
    "Switch cloud-init on again at the end of the build: delete /etc/cloud/cloud-init.disabled, take "
    "cloud-init=disabled off the kernel command line, and enable its units.",
)
WRITE_FILES_STOPS = Rule(
    "boot.write_files_stops",
    "error",
    "cloud-init's write_files fails at one entry, and does not write the files after it. It runs before `users`, so "
    "an owner must be in the image. It is a warning when no file is lost.",
    'Give the entry `defer: true` if the user data creates its owner, and `content: ""` if it is empty.',
)
KUBEADM_REFUSES = Rule(
    "boot.kubeadm_config_refused",
    "error",
    "The user data runs kubeadm with a configuration whose version or shape the image's kubeadm does not take.",
    "Check the result with `kubeadm config validate --config FILE`; `kubeadm config migrate` converts an old version.",
    link="cluster",
)
USER_DATA_REPLACED = Rule(
    "boot.user_data_replaced",
    "warning",
    "Two cloud-config parts have the same list, and cloud-init keeps only one of them.",
    "Put `merge_how: list(append)+dict(no_replace,recurse_list)` in the later part.",
)
WRITTEN_AFTER_START = Rule(
    "boot.written_after_start",
    "warning",
    "The user data changes the runtime's files when it may be running already, and does not restart it. The node "
    "joins with the old settings and gets the new ones at the next restart.",
    "Run `systemctl restart` on it from runcmd, after `systemctl daemon-reload` when a unit file changed.",
)
MAX_DEADLOCKS_SOUGHT = 40


def judge(boot: FirstBoot) -> Iterator[Finding | Unknown]:
    yield from boot.findings
    yield from own_faults(boot)
    yield from boot.unknown
    for check in (_reader, deadlocks, _late_writes, _open_values):
        try:
            yield from check(boot)
        except NodereadyError as error:
            yield Unknown(CHECK, str(error))


def own_faults(boot: FirstBoot) -> Iterator[Finding]:
    """What is wrong with the user data itself, whatever it leaves on the disk."""
    yield from map(finding_of, boot.shell.faults)
    for stop in boot.stops:
        message = f"write_files stops at {stop.item.origin}: {stop.cause}. {stop.loss}."
        yield WRITE_FILES_STOPS.found(message, stop.item.origin, severity="error" if stop.unwritten else "warning")
    for refusal in boot.shell.refused:
        message = f"kubeadm refuses {refusal.origin}: {refusal.cause}."
        remedy = f"Change {refusal.writer}. {KUBEADM_REFUSES.remedy}"
        yield KUBEADM_REFUSES.found(message, refusal.origin, remedy=remedy)
    for problem in boot.problems:
        message = f"cloud-init cannot use {problem.path}: {problem.cause}."
        yield BROKEN_USER_DATA.found(message, Origin(problem.path, problem.line), subject=problem.cause)
    for key, origin, winner in boot.config.lost:
        yield USER_DATA_REPLACED.found(f"`{key}` at {origin} is dropped for that of {winner}.", origin, subject=key)


def _reader(boot: FirstBoot) -> Iterator[Finding | Unknown]:
    image = boot.image
    if boot.is_ignition:
        if image.cloud_init.installed:
            yield Unknown(CHECK, "the image has cloud-init, which does not read Ignition; use ignition_check")
    elif not image.cloud_init.installed:
        yield Unknown(CHECK, "the image has no cloud-init; whatever reads the user data was assumed to work like it")
    elif not image.cloud_init.enabled:
        why, origin = image.cloud_init.why_off
        yield USER_DATA_IGNORED.found(f"cloud-init will not run the user data: {why}.", origin)


def _graph_at(boot: FirstBoot, start: Start) -> BootGraph:
    """systemd keeps a unit of the boot as it last loaded it, and reads any other when it is asked for."""
    loaded = boot.image.on(Snapshot(start.loaded))
    current = loaded if loaded.boot.starts(start.unit) else boot.image.on(Snapshot(start.files))
    return current.boot_with(start.unit, start.stage.unit)


def deadlocks(boot: FirstBoot) -> Iterator[Finding | Unknown]:
    blocking = [start for start in boot.shell.starts if start.blocks and start.unit != start.stage.unit]
    for start in blocking[:MAX_DEADLOCKS_SOUGHT]:
        if chain := _graph_at(boot, start).chain(start.unit, start.stage.unit):
            stage, doubt = start.stage, "" if start.certain else ", if that command runs"
            yield DEADLOCK.found(
                f"The boot hangs{doubt}: {stage.name} waits at {start.origin} for {start.unit} to start, which waits "
                f"for {stage.unit}, the unit that runs {stage.name}: {'; '.join(map(str, chain))}.",
                start.origin,
                subject=start.unit,
                severity="error" if start.certain else "warning",
            )
    for start in blocking[MAX_DEADLOCKS_SOUGHT:][:1]:
        yield Unknown(DEADLOCK.id, f"only {MAX_DEADLOCKS_SOUGHT} starts are followed, so none from {start.origin} on")


def _inputs(boot: FirstBoot, daemon: Daemon) -> list[str]:
    paths = dict.fromkeys((*daemon.sources, *daemon.service.sources))
    return [boot.files.resolve(path) for path in paths if boot.files.writer_of(path)]


def _late_writes(boot: FirstBoot) -> Iterator[Finding]:
    runtime = boot.node.known_runtime
    if boot.is_ignition or runtime is None or not boot.image.boot.starts(runtime.unit.name):
        return
    name = runtime.unit.name
    restart = boot.shell.restarts.get(name)
    unit_files = {boot.files.resolve(file.path) for file in runtime.unit.files}
    for path in _inputs(boot, runtime):
        stage, origin = boot.stages[path], boot.files.writers[path]
        seen = restart and (restart.loaded if path in unit_files else restart.files).writers.get(path) == origin
        in_time = path not in unit_files and boot.image.boot.chain(name, stage.unit)
        # A command that we could not follow may be the restart.
        if not seen and not in_time and not boot.shell.uninterpreted:
            missing = "reloads systemd and then restarts it" if path in unit_files else "restarts it afterwards"
            message = f"{path} is changed by {stage.name} at {origin}, too late for {name}, and nothing {missing}."
            yield WRITTEN_AFTER_START.found(message, origin, subject=path)


def _open_values(boot: FirstBoot) -> Iterator[Unknown]:
    for path in (path for daemon in boot.node.daemons for path in _inputs(boot, daemon)):
        if is_open(boot.files.read_text(path) or ""):
            yield Unknown(CHECK, f"{boot.files.writers[path]} puts text into {path} that is known only at boot")
