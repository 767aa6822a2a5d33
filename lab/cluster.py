"""A small cluster of a lab's nodes, made by plain kubeadm."""

import json
import shlex
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from . import programs, progress
from .node import Node
from .pod_images import WORKLOAD
from .shell import LabError, patient
from .spec import CONTROL_PLANE, WORKER, NodeSpec

KUBECTL = "kubectl --kubeconfig /etc/kubernetes/admin.conf"
OLDEST_MINOR = 29
_KUBEADM_WAITS = ("controlPlaneComponentHealthCheck", "kubeletHealthCheck", "kubernetesAPICall")
_CONFIG = "/etc/kubeadm-lab.yaml"
_INIT = f"kubeadm init --config {_CONFIG} --skip-token-print"
# These checks are about the host's kernel and swap, which a node cannot change.
# Before 1.31 kubeadm also wants crictl, which the lab does not have.
_IGNORED = "SystemVerification,Swap,FileExisting-crictl,FileContent--proc-sys-net-bridge-bridge-nf-call-iptables"


def check_plan(specs: list[NodeSpec]) -> None:
    planes = [spec for spec in specs if spec.cluster == CONTROL_PLANE]
    if len(planes) != 1 and any(spec.cluster for spec in specs):
        raise LabError(f"a lab's cluster has one node with `cluster: {CONTROL_PLANE}`, and here are {len(planes)}")
    for spec in planes:
        if programs.minor(spec.kubernetes or "1.0") < OLDEST_MINOR:
            raise LabError(f"{spec.name}: a control plane needs Kubernetes 1.{OLDEST_MINOR} or later")


def _for_a_busy_machine(config: str) -> str:
    """A lone control plane needs no elections, and would restart whenever it is too slow to renew its lease."""
    newer = "v1beta4" in config
    arguments = "[{name: leader-elect, value: 'false'}]" if newer else "{leader-elect: 'false'}"
    parts = "".join(f"{part}: {{extraArgs: {arguments}}}\n" for part in ("controllerManager", "scheduler"))
    waits = ", ".join(f"{name}: {patient(240):.0f}s" for name in _KUBEADM_WAITS)
    if newer:
        config = config.replace("kind: InitConfiguration\n", f"kind: InitConfiguration\ntimeouts: {{{waits}}}\n")
    return config.replace("kind: ClusterConfiguration\n", f"kind: ClusterConfiguration\n{parts}")


@dataclass(frozen=True)
class Cluster:
    control: Node

    @classmethod
    def of(cls, nodes: list[Node]) -> "Cluster | None":
        return next((cls(node) for node in nodes if node.spec.cluster == CONTROL_PLANE), None)

    def form(self, nodes: list[Node]) -> None:
        workers = [node for node in nodes if node.spec.cluster == WORKER]
        with progress.doing("forming the cluster"):
            self.control.write(_CONFIG, _for_a_busy_machine(self.control.read(_CONFIG)))
            # An older init stops without crictl even when told to ignore that, so it gets no preflight.
            is_older = programs.minor(self.control.spec.kubernetes or "1.0") < 31
            lenience = "--skip-phases=preflight,addon" if is_older else f"--ignore-preflight-errors={_IGNORED}"
            self.control.run(f"{_INIT} {lenience}", timeout=900)
            with ThreadPoolExecutor(4) as pool:
                list(pool.map(lambda node: node.run(self.join_values()["LAB_JOIN"], timeout=900), workers))
            for node in (self.control, *workers):
                self.wait_until_ready(f"node/{node.name}")
            self.control.wait_for(f"{KUBECTL} get serviceaccount default")

    def kubectl(self, arguments: str, *, check: bool = True) -> str:
        return self.control.run(f"{KUBECTL} {arguments}", check=check).stdout.strip()

    def join_values(self) -> dict[str, str]:
        """A new token, and what else a node needs to join."""
        command = self.control.output("kubeadm token create --ttl 1h --print-join-command")
        _, _, endpoint, *flags = command.split()
        given = dict(zip(flags[::2], flags[1::2], strict=True))
        return {
            "LAB_JOIN": f"{command} --ignore-preflight-errors={_IGNORED}",
            "LAB_ENDPOINT": endpoint,
            "LAB_TOKEN": given["--token"],
            "LAB_CA_HASH": given["--discovery-token-ca-cert-hash"],
        }

    def wait_until_ready(self, what: str, *, timeout: float = 180) -> None:
        self.control.wait_for(f"{KUBECTL} wait --for condition=Ready --timeout 30s {what}", timeout=timeout)

    def start_pod(self, name: str, node: Node) -> None:
        """Through the scheduler, so that the node must be fit for pods. A taint of the user's own does not count."""
        labels = {"kubernetes.io/hostname": node.name}
        placement = json.dumps({"spec": {"nodeSelector": labels, "tolerations": [{"operator": "Exists"}]}})
        self.kubectl(f"run {name} --image {WORKLOAD} --overrides {shlex.quote(placement)}")
