"""The first-boot guard, as text: a kubeadm on PATH that bounds the real one where there is no Ansible or Python.

Its phases, causes and masks are generated from the tables that the kubeadm module uses.
"""

from __future__ import annotations

from shlex import quote

from ...module_utils._host.daemons import DAEMONS
from ...module_utils._kubeadm import record, signatures
from ...module_utils._kubeadm.signatures import Signature
from ...module_utils._secrets import tokens
from .shell_files import render

MARKER = "# The first-boot guard of nodeready.k8s."
# From cloud-init 24.3, cloud-final only triggers the stage, and cloud-init-main runs it.
GUARDED_UNITS = ("cloud-final.service", "cloud-init-main.service", "kubeadm.service")


def guard_script(timeout: int, root: str = "") -> str:
    """`root` moves every path of the script, so that a test can run it in a scratch folder."""
    values = {
        "timeout": str(timeout),
        "root": root,
        "docker_socket": root + DAEMONS["docker"].socket,
        "cri_sockets": " ".join(
            root + each.socket for each in DAEMONS.values() if each.socket and each.protocol == "cri"
        ),
        "marker": MARKER,
        "units": "|".join(GUARDED_UNITS).replace(".", r"\."),
        "format": str(record.FORMAT),
        "status": root + record.STATUS_PATH,
        "log": root + record.LOG_PATH,
        "pods": " ".join(signatures.CONTROL_PLANE_PODS),
        "noise": signatures.NOISE,
        "etcd_member_addition": signatures.ETCD_MEMBER_ADDITION,
        "advice": signatures.PREFLIGHT_ADVICE,
        "startup": signatures.STARTUP,
        "any_phase_mark": "|".join(pattern for _, pattern in signatures.PHASE_MARKS),
        "any_discovery_error": "|".join(each.pattern for each in signatures.IN_LOG[signatures.DISCOVERY]),
    }
    lines = {
        "phase_tests": [
            f'grep -aqE -e {quote(pattern)} "$work/mark" && phase={phase} && return'
            for phase, pattern in signatures.PHASE_MARKS
        ],
        "log_blames": [
            f'[ "$phase" = {phase} ] && {_blame(each, "newest" if phase == signatures.DISCOVERY else "useful")}'
            for phase, table in signatures.IN_LOG.items()
            for each in table
        ],
        "journal_blames": [_blame(each, "journal") for each in signatures.IN_KUBELET_JOURNAL],
    }
    code = {
        "mask_expressions": " ".join(f"-e {quote(f's#{old}#{new}#g')}" for old, new in tokens.SUBSTITUTIONS),
        "kubelet_phases": " | ".join(signatures.KUBELET_PHASES),
        **{name: "\n    ".join(each) for name, each in lines.items()},
    }
    return render("guard.sh", values, code)


def _blame(signature: Signature, file: str) -> str:
    return f'blame {signature.rule.id} {quote(signature.pattern)} "$work/{file}"'
