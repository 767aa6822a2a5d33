"""Making a fault on a node of a real cluster, showing its symptom, and judging what the audit says of it."""

import json
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from lab.cluster import KUBECTL, Cluster
from lab.node import Node
from lab.pod_images import WORKLOAD
from lab.shell import LabError, wait_until

Audit = Callable[[str], Mapping[str, Any]]
# `keep PATH` notes how a file or folder is, or that it is absent, so that it can be put back.
_HELPERS = """
CONFIG=/var/lib/kubelet/config.yaml; TOML=/etc/containerd/config.toml; KUBECONF=/etc/kubernetes/kubelet.conf
keep() { mkdir -p /var/tmp/kept; echo "$1" >>/var/tmp/kept/list; [ ! -e "$1" ] || cp -a --parents "$1" /var/tmp/kept; }
add() { keep "$1"; mkdir -p "${1%/*}"; printf "$2\\n" >>"$1"; }
edit() { keep "$1"; sed -i -E "$2" "$1"; }
restart() { systemctl daemon-reload; systemctl reset-failed "$@"; systemctl restart "$@" || true; }
put_back() {
  for path in $(cat /var/tmp/kept/list 2>/dev/null); do
    [ -f "$path" ] && [ -f "/var/tmp/kept$path" ] || rm -rf "$path"
    [ ! -e "/var/tmp/kept$path" ] || cp -a --no-preserve=timestamps "/var/tmp/kept$path" "${path%/*}/"
  done
  rm -rf /var/tmp/kept
}
"""
_QUICK_CONTROLLER = "--node-monitor-grace-period=10s", "--node-monitor-period=1s"
_QUICK_KUBELET = "nodeLeaseDurationSeconds: 4", "nodeStatusUpdateFrequency: 2s", "fileCheckFrequency: 2s"
_QUICK_API_SERVER = ("--shutdown-watch-termination-grace-period=1s", "--shutdown-send-retry-after=true")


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

    def __str__(self) -> str:
        return self.name


def hurry_control_plane(control: Node) -> None:
    """So that a lost node is NotReady, and an API server has stopped, in seconds and not in a minute."""
    for program, flags in (("kube-controller-manager", _QUICK_CONTROLLER), ("kube-apiserver", _QUICK_API_SERVER)):
        lines = "".join(f"\\n    - {flag}" for flag in flags)
        control.run(f"sed -i 's/^    - {program}$/&{lines}/' /etc/kubernetes/manifests/{program}.yaml")
    for flags in (_QUICK_CONTROLLER, _QUICK_API_SERVER):
        control.wait_for(f"ps -o args -C kube-apiserver,kube-controller-manager | grep -qe {flags[0]}", timeout=300)
    control.wait_for(f"{KUBECTL} get --raw /readyz")


def hurry_kubelet(node: Node) -> None:
    keys = "|".join(line.partition(":")[0] for line in _QUICK_KUBELET)
    node.run(f"sed -i -E '/^({keys}):/d' /var/lib/kubelet/config.yaml")
    node.run("cat >>/var/lib/kubelet/config.yaml; systemctl restart kubelet", stdin="\n".join([*_QUICK_KUBELET, ""]))


def wait_until_ready(cluster: Cluster, node: Node, status: str = "True") -> None:
    path = '{.status.conditions[?(@.type=="Ready")].status}'
    asking = f"{KUBECTL} --request-timeout 5s get node {node.name} --output jsonpath='{path}'"
    cluster.control.wait_for(f"{asking} | grep -qxE '{status}'")


def start_pod(cluster: Cluster, node: Node, name: str, image: str = WORKLOAD) -> None:
    """Past the scheduler, which would leave a node alone that it knows to be broken."""
    spec = json.dumps({"spec": {"nodeName": node.name, "terminationGracePeriodSeconds": 0}})
    cluster.control.wait_for(f"{KUBECTL} run {name} --image {image} --overrides '{spec}'")


@contextmanager
def made(fault: Fault, cluster: Cluster, node: Node) -> Iterator[None]:
    """Inside, the real programs show the fault. Afterwards it is repaired, and the node is Ready."""
    try:
        node.run(f"{_HELPERS}\nNAME={node.name}; date +%s >/var/tmp/made\n{fault.make}")
        if fault.pod:
            start_pod(cluster, node, f"during-{fault.name}", fault.pod)
        node.wait_for(f"({fault.shown_by}) 2>&1 | tr -d '\\\\' | grep -qF -e {shlex.quote(fault.symptom)}")
        if fault.not_ready:
            wait_until_ready(cluster, node, "False|Unknown")
        yield
    finally:
        node.run(f"{_HELPERS}\nNAME={node.name}\n{fault.undo}")
        if fault.pod:
            cluster.kubectl(f"delete pod during-{fault.name} --wait=false", check=False)
    node.wait_for("curl --fail --silent --max-time 2 http://127.0.0.1:10248/healthz")
    wait_until_ready(cluster, node)
    if fault.pod:
        start_pod(cluster, node, f"after-{fault.name}")
        cluster.wait_until_ready(f"pod/after-{fault.name}")
        cluster.kubectl(f"delete pod after-{fault.name} --wait=false")


def alarms(audit: Mapping[str, Any]) -> list[str]:
    return [f"{each['id']}: {each['message']}" for each in audit["findings"] if each["severity"] != "info"]


def wait_until_proved(audit: Audit, name: str) -> list[str]:
    """Gives every alarm on the way. A link may be unknown while the node starts."""
    raised: list[str] = []

    def is_proved() -> bool:
        result = audit(name)
        raised.extend(alarms(result))
        return bool(raised) or {each["state"] for each in result["readiness"]} == {"proved"}

    wait_until(is_proved, f"every link of {name} to be proved")
    return raised


def shortcomings(fault: Fault, node: Node, audit: Mapping[str, Any]) -> list[str]:
    """What the audit left out or got wrong."""
    findings = [each for each in audit["findings"] if each["severity"] != "info"]
    if not findings:
        return ["it found nothing"]
    cause, failed = findings[0], [each["link"] for each in audit["readiness"] if each["state"] == "failed"]
    line = node.read(cause["path"]).split("\n")[cause["line"] - 1] if cause["line"] else ""
    wanted = {
        f"the link {fault.link}": fault.link in failed,
        "the words": any((fault.named or fault.symptom) in each["message"] for each in findings),
        "the file": fault.path in (None, cause["path"]),
        "the line": (fault.on_line or "") in line,
        "one root cause": [each["severity"] for each in findings if not each["caused_by"]].count("error") <= 1,
    }
    return [f"it lacks {name}: {alarms(audit)}" for name, holds in wanted.items() if not holds]


def try_fault(fault: Fault, cluster: Cluster, node: Node, audit: Audit) -> list[str]:
    """Empty when the audit names the fault, and is quiet once it is repaired."""
    try:
        with made(fault, cluster, node):
            wrong = shortcomings(fault, node, audit(node.name))
        return wrong + [f"after the repair: {alarm}" for alarm in wait_until_proved(audit, node.name)]
    except LabError as error:
        return [str(error)]


def try_side_by_side(
    nodes: Sequence[Node], faults: Sequence[Fault], cluster: Cluster, audit: Audit
) -> dict[str, list[str]]:
    """The nodes share the faults out, each taking every nth."""

    def lane(at: int) -> dict[str, list[str]]:
        return {fault.name: try_fault(fault, cluster, nodes[at], audit) for fault in faults[at :: len(nodes)]}

    with ThreadPoolExecutor(len(nodes)) as pool:
        return {name: wrong for outcomes in pool.map(lane, range(len(nodes))) for name, wrong in outcomes.items()}
