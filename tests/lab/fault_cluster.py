"""A real cluster of lab nodes, which notices a lost node in seconds and not in a minute."""

import json
from dataclasses import dataclass

from lab.node import Node
from lab.pod_images import WORKLOAD

KUBECTL = "kubectl --kubeconfig /etc/kubernetes/admin.conf --request-timeout 5s"
_CONTROLLER = """\
controllerManager:
  extraArgs: [{name: node-monitor-grace-period, value: 10s}, {name: node-monitor-period, value: 1s}]
"""
_KUBELET = "nodeLeaseDurationSeconds: 4\nnodeStatusUpdateFrequency: 2s\nfileCheckFrequency: 2s\n"


@dataclass(frozen=True)
class Cluster:
    control: Node

    def init(self) -> None:
        head = "kind: ClusterConfiguration\n"
        config = self.control.read("/etc/kubeadm-lab.yaml").replace(head, head + _CONTROLLER) + _KUBELET
        self.control.write("/etc/kubeadm-quick.yaml", config)
        self.control.run("kubeadm init --config /etc/kubeadm-quick.yaml")

    def join(self, node: Node) -> None:
        command = self.control.output("kubeadm token create --print-join-command")
        node.run(f"{command} --ignore-preflight-errors=SystemVerification,Swap")

    def wait_until(self, node: Node, *, ready: bool) -> None:
        status = (
            f"{KUBECTL} get node {node.name} --output jsonpath='{{.status.conditions[?(@.type==\"Ready\")].status}}'"
        )
        self.control.wait_for(f"{status} | grep -qxE '{'True' if ready else 'False|Unknown'}'")

    def start_pod(self, node: Node, name: str, image: str = WORKLOAD) -> None:
        spec = json.dumps({"spec": {"nodeName": node.name, "terminationGracePeriodSeconds": 0}})
        self.control.wait_for(f"{KUBECTL} run {name} --image {image} --overrides '{spec}'")

    def wait_for_pod(self, name: str) -> None:
        self.control.wait_for(f"{KUBECTL} wait --for condition=Ready --timeout 4s pod/{name}")

    def remove_pods(self) -> None:
        self.control.wait_for(f"{KUBECTL} delete pods --all --wait=false")
