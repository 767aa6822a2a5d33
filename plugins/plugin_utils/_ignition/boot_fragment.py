"""The files of `boot_order` as an Ignition config, for machines that Ansible never reaches."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ...module_utils._core.errors import Refusal
from ...module_utils._host.daemons import DAEMONS
from ...module_utils._ignition.specs import Spec
from ...module_utils._ignition.urls import encode_data
from ...module_utils._systemd.names import is_unit_name
from .._boot.edits import GATE_DROPIN, OOM_DROPIN, OOM_SCORE, ORDER_DROPIN
from .._boot.gate import GATE_SCRIPT_PATH, GATE_UNIT, GATE_UNIT_PATH, gate_files, waiter_dropin
from .._components.systemd.render import render_dropin

KUBELET_UNIT = "kubelet.service"
_ANSWERING = [name for name, known in DAEMONS.items() if known.socket]


def boot_fragment(
    runtime: str, spec: Spec, *, socket: str | None, waiters: Sequence[str], timeout: int
) -> dict[str, Any]:
    if runtime not in _ANSWERING:
        raise Refusal(f"the runtime must be one of {', '.join(_ANSWERING)}")
    known = DAEMONS[runtime]
    runtime_units = [DAEMONS[daemon].units[0] for daemon in (known.adapts, runtime) if daemon]
    if not waiters or not all(map(is_unit_name, waiters)) or {GATE_UNIT, *runtime_units} & set(waiters):
        raise Refusal("waiters must name units, such as kubeadm.service, other than the runtime and the gate")
    gate = gate_files(runtime_units[0], socket or known.socket, known.protocol, timeout)
    wanted = [
        *((unit, GATE_DROPIN, waiter_dropin()) for unit in dict.fromkeys(waiters)),
        (KUBELET_UNIT, ORDER_DROPIN, render_dropin(KUBELET_UNIT, {"After": runtime_units})),
        (runtime_units[0], OOM_DROPIN, render_dropin(runtime_units[0], {"OOMScoreAdjust": OOM_SCORE})),
    ]
    units: dict[str, dict[str, Any]] = {GATE_UNIT: {"name": GATE_UNIT, "contents": gate[GATE_UNIT_PATH]}}
    for unit, name, text in wanted:
        units.setdefault(unit, {"name": unit, "dropins": []})["dropins"].append(
            {"name": f"{name}.conf", "contents": text}
        )
    script = {
        "path": GATE_SCRIPT_PATH,
        "mode": 0o644,
        # The empty compression overrides that of a parent which writes this path too.
        "contents": {"source": encode_data(gate[GATE_SCRIPT_PATH].encode()), "compression": ""},
        # An image that `boot_order` prepared has the script already.
        **({"overwrite": True} if spec.major == 3 else {"filesystem": "root"}),
    }
    return {
        "ignition": {"version": str(spec)},
        "storage": {"files": [script]},
        "systemd": {"units": list(units.values())},
    }
