"""The drop-ins and the gate that order a first boot."""

from __future__ import annotations

from ...module_utils._core.errors import Refusal
from ...module_utils._core.origin import Origin, Setting
from ...module_utils._fs.snapshot import Snapshot
from ...module_utils._systemd.units import ADMIN_FOLDER
from .._components.base.runtime import Runtime
from .._components.host.cloud_init import FILES_WRITTEN, FINAL_STAGE
from .._components.node import Node
from .._components.systemd.dropin import dropin_path, remove_dropin, require_no_new_cycle, write_dropin
from .gate import GATE_SCRIPT_PATH, GATE_UNIT, GATE_UNIT_PATH, gate_files, polls, timeout_in, waiter_dropin

DEFAULT_GATE_TIMEOUT = 120
OOM_SCORE = -999
# Cluster API delivers this one through Ignition, after the image is built.
KUBEADM_UNIT = "kubeadm.service"
GATE_DROPIN, ORDER_DROPIN, OOM_DROPIN = "50-nodeready-gate", "50-nodeready-order", "zz-nodeready-oom"


def oom_score(runtime: Runtime) -> Setting:
    found = Setting(0, Origin(runtime.unit.path, note="OOMScoreAdjust= is not set"))
    for directive in runtime.unit.every("Service", "OOMScoreAdjust"):
        digits = directive.value.lstrip("+-") or "0"
        if digits.isdecimal() and len(digits) < 5 and int(digits) <= 1000:
            found = Setting(-int(digits) if directive.value.startswith("-") else int(digits), directive.origin)
    return found


def is_oom_protected(runtime: Runtime) -> bool:
    return oom_score(runtime).value < 0 or runtime.own_oom_score < 0


def starts_late(node: Node) -> str | None:
    """Why the runtime's start is someone else's business; None when it is not."""
    if node.provisioner.orders_boot:
        return f"{node.provisioner.title} decides when the runtime starts"
    chain = node.boot.chain(node.runtime.unit.name, FINAL_STAGE)
    if chain and not node.boot.chain(FINAL_STAGE, node.runtime.unit.name):
        return f"the runtime is meant to start after cloud-init has finished ({chain[0].origin})"
    return None


def is_gated(node: Node, waiter: str) -> bool:
    """A gate left over from another runtime does not count."""
    follows = bool(node.boot.chain(waiter, GATE_UNIT))
    return follows and polls(node.files.read_text(GATE_SCRIPT_PATH) or "", node.runtime.socket)


def protect_from_oom(node: Node, files: Snapshot) -> None:
    runtime = node.on(files).runtime
    if not is_oom_protected(runtime):
        write_dropin(files, runtime.unit.name, OOM_DROPIN, {"OOMScoreAdjust": OOM_SCORE}, run=node.run_scope)
        score = oom_score(node.on(files).runtime)
        if score.value >= 0:
            raise Refusal(f"{score.origin} sets OOMScoreAdjust={score.value} and applies after any drop-in of ours")


def install_gate(node: Node, files: Snapshot, timeout: int | None = None) -> None:
    runtime = node.runtime
    if timeout is None:
        timeout = timeout_in(files.read_text(GATE_SCRIPT_PATH) or "") or DEFAULT_GATE_TIMEOUT
    for path, text in gate_files(runtime.unit.name, runtime.socket, runtime.protocol, timeout).items():
        files.write(path, text)
    for waiter in (FINAL_STAGE, KUBEADM_UNIT) if node.cloud_init.installed else (KUBEADM_UNIT,):
        files.write(dropin_path(waiter, GATE_DROPIN), waiter_dropin())


def _order(node: Node, files: Snapshot, unit: str, after: str, satisfied_by: str) -> None:
    if not node.on(files).boot_with(unit, after, satisfied_by).chain(unit, satisfied_by):
        write_dropin(files, unit, ORDER_DROPIN, {"After": after}, run=node.run_scope)


def order_boot(node: Node, files: Snapshot, *, timeout: int, after_write_files: bool) -> list[str]:
    """Gives notes on what was left alone."""
    runtime = node.runtime
    if runtime.unit.state != "loaded":
        raise Refusal(f"{runtime.unit.name} is {runtime.unit.state}, so there is no runtime to wait for")
    if reason := starts_late(node):
        return [f"The boot order was left alone: {reason}."]
    remove_boot_order(node, files)
    if node.provisioner.needs_gate or node.units.exists(KUBEADM_UNIT):
        install_gate(node, files, timeout)
    protect_from_oom(node, files)
    for daemon in runtime.daemons if node.kubelet.unit.state == "loaded" else ():
        if (
            not node.on(files)
            .boot_with(node.kubelet.unit.name, daemon.unit.name)
            .chain("kubelet.service", daemon.unit.name)
        ):
            after = [each.unit.name for each in runtime.daemons]
            write_dropin(files, node.kubelet.unit.name, ORDER_DROPIN, {"After": after}, run=node.run_scope)
    if after_write_files and node.cloud_init.installed:
        _order(node, files, runtime.unit.name, FILES_WRITTEN, node.cloud_init.network_stage)
    # These may be enabled only later, by kubeadm or by the user data.
    later = (KUBEADM_UNIT, node.kubelet.unit.name, runtime.unit.name)
    require_no_new_cycle(node.boot_with(*later), node.on(files).boot_with(*later))
    return (
        [] if runtime.enabled else [f"{runtime.unit.name} is not enabled; the gate waits only for a runtime that is."]
    )


def remove_boot_order(node: Node, files: Snapshot) -> None:
    for path in (GATE_UNIT_PATH, GATE_SCRIPT_PATH):
        files.remove(path)
    watched = {*(daemon.unit.name for daemon in node.daemons), FINAL_STAGE, KUBEADM_UNIT}
    for unit in sorted(watched):
        if files.is_dir(f"{ADMIN_FOLDER}/{unit}.d"):
            for name in (GATE_DROPIN, ORDER_DROPIN, OOM_DROPIN):
                remove_dropin(files, unit, name)
