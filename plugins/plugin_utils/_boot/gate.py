"""The boot gate, as text: a unit that holds back whatever runs kubeadm until the runtime answers."""

from __future__ import annotations

import re

from ...module_utils._core.errors import Refusal
from ...module_utils._cri.probe import PROTOCOLS, socket_path
from .shell_files import render

GATE_UNIT = "nodeready-gate.service"
GATE_UNIT_PATH = f"/etc/systemd/system/{GATE_UNIT}"
GATE_SCRIPT_PATH = "/etc/nodeready/gate.sh"
MAX_TIMEOUT = 86400

_HEADER = "# Managed by nodeready.k8s. Its next run replaces any edit.\n"
# The script keeps its own deadline and says why; systemd's is for a client that hangs.
_BACKSTOP_SECONDS = 15

_UNIT = """\
[Unit]
Description=Wait until the container runtime answers
# Never after the runtime, whose start may have no timeout, nor after multi-user.target, which follows
# kubeadm.service. These two only keep the deadline from running out before the runtime may start.
After=network.target cloud-config.service
# A node that has joined does not run kubeadm again.
ConditionPathExists=!/etc/kubernetes/kubelet.conf
ConditionPathExists=!/var/lib/kubelet/pki/kubelet-client-current.pem

[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=/bin/sh {script}
TimeoutStartSec={backstop}
SyslogIdentifier=nodeready-gate
StandardOutput=journal+console
"""


def gate_files(runtime_unit: str, socket: str, protocol: str, timeout: int) -> dict[str, str]:
    """Neither file needs to be executable or enabled: `waiter_dropin` pulls the unit in."""
    path = socket_path(socket)
    if not path.startswith("/") or not (path + runtime_unit).isprintable():
        raise Refusal(f"the gate needs a unit name and the absolute path of a socket, not {runtime_unit!r}, {socket!r}")
    if protocol not in PROTOCOLS:
        raise Refusal(f"the gate speaks {' or '.join(PROTOCOLS)}, not {protocol!r}")
    if not 1 <= timeout <= MAX_TIMEOUT:
        raise Refusal(f"the gate's timeout must be from 1 to {MAX_TIMEOUT} seconds, not {timeout}")
    values = {"unit": runtime_unit, "socket": path, "protocol": protocol, "timeout": str(int(timeout))}
    return {
        GATE_UNIT_PATH: _HEADER + _UNIT.format(script=GATE_SCRIPT_PATH, backstop=int(timeout) + _BACKSTOP_SECONDS),
        GATE_SCRIPT_PATH: render("gate.sh", values),
    }


def polls(script: str, socket: str) -> bool:
    found = re.search(r"^socket=('?)(.*)\1$", script, re.MULTILINE)
    return found is not None and socket_path(found[2].replace("'\"'\"'", "'")) == socket_path(socket)


def timeout_in(script: str) -> int | None:
    found = re.search(r"^timeout=([0-9]{1,5})$", script, re.MULTILINE)
    return int(found.group(1)) if found else None


def waiter_dropin() -> str:
    """For cloud-final.service and kubeadm.service. Wanted, not required: a gate that gives up stops nothing."""
    return f"{_HEADER}[Unit]\nWants={GATE_UNIT}\nAfter={GATE_UNIT}\n"
