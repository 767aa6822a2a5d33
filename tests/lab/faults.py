"""Making a fault on a node of a cluster, showing its symptom, and judging what the audit says of it."""

import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from lab.node import Node
from lab.pod_images import WORKLOAD

from .fault_cluster import Cluster

# `keep PATH` notes how a file or folder is, or that it is absent, so that it can be put back.
_HELPERS = """
CONFIG=/var/lib/kubelet/config.yaml; TOML=/etc/containerd/config.toml; KUBECONF=/etc/kubernetes/kubelet.conf
keep() { mkdir -p /var/tmp/kept; echo "$1" >>/var/tmp/kept/list; [ ! -e "$1" ] || cp -a --parents "$1" /var/tmp/kept; }
add() { keep "$1"; mkdir -p "${1%/*}"; printf "$2\\n" >>"$1"; }
edit() { keep "$1"; sed -i -E "$2" "$1"; }
restart() { systemctl daemon-reload; systemctl reset-failed "$@"; systemctl restart --no-block "$@"; }
put_back() {
  for path in $(cat /var/tmp/kept/list 2>/dev/null); do
    [ -f "$path" ] && [ -f "/var/tmp/kept$path" ] || rm -rf "$path"
    [ ! -e "/var/tmp/kept$path" ] || cp -a --no-preserve=timestamps "/var/tmp/kept$path" "${path%/*}/"
  done
  rm -rf /var/tmp/kept
}
"""


@dataclass(frozen=True)
class Fault:
    name: str
    make: str
    # What a real program then logs. The audit must quote it too, unless `named` says what to look for.
    symptom: str
    link: str
    undo: str = "put_back; restart kubelet"
    named: str | None = None
    # The root cause's file, and a text on its line.
    path: str | None = None
    on_line: str | None = None
    not_ready: bool = False
    pod: str | None = None  # the image of a pod to schedule afterwards
    shown_by: str = "journalctl --no-pager --output cat --since @$(cat /var/tmp/made) --unit kubelet --unit containerd"
    severity: str = "error"

    def __str__(self) -> str:
        return self.name


@contextmanager
def made(fault: Fault, cluster: Cluster, node: Node) -> Iterator[None]:
    """Inside, the real programs show the fault. Afterwards it is repaired, and the node is Ready."""
    try:
        node.run(f"{_HELPERS}\ndate +%s >/var/tmp/made\n{fault.make}")
        if fault.pod:
            cluster.start_pod(node, f"during-{fault.name}", fault.pod)
        node.wait_for(f"({fault.shown_by}) 2>&1 | tr -d '\\\\' | grep -qF -e {shlex.quote(fault.symptom)}")
        if fault.not_ready:
            cluster.wait_until(node, ready=False)
        yield
    finally:
        node.run(f"{_HELPERS}\n{fault.undo}")
        if fault.pod:
            cluster.remove_pods()
    node.wait_for("curl --fail --silent --max-time 2 http://127.0.0.1:10248/healthz")
    cluster.wait_until(node, ready=True)
    if fault.pod:
        cluster.start_pod(node, f"after-{fault.name}", WORKLOAD)
        cluster.wait_for_pod(f"after-{fault.name}")
        cluster.remove_pods()


def alarms(audit: Mapping[str, Any]) -> list[str]:
    """Everything that keeps a node from being called healthy."""
    found = [f"{each['id']}: {each['message']}" for each in audit["findings"] if each["severity"] != "info"]
    found += [f"{each['check']}: {each['reason']}" for each in audit["unknown"]]
    return found + [str(each) for each in audit["readiness"] if each["state"] in ("failed", "unknown")]


def shortcomings(fault: Fault, node: Node, audit: Mapping[str, Any]) -> list[str]:
    """What the audit left out or got wrong. The first finding is the root cause."""
    findings = [each for each in audit["findings"] if each["severity"] != "info"]
    if not findings:
        return ["it found nothing"]
    cause, failed = findings[0], [each["link"] for each in audit["readiness"] if each["state"] == "failed"]
    lines = node.read(cause["path"]).split("\n") if cause["line"] else []
    wanted = {
        f"the link {fault.link}": fault.link in failed if fault.severity == "error" else cause["link"] == fault.link,
        "the words": any((fault.named or fault.symptom) in each["message"] for each in findings),
        "the file": fault.path in (None, cause["path"]),
        "the line": not fault.on_line or any(fault.on_line in line for line in lines[(cause["line"] or 1) - 1 :][:1]),
        "one root cause": [each["severity"] for each in findings if not each["caused_by"]].count("error") <= 1,
    }
    return [name for name, holds in wanted.items() if not holds]
