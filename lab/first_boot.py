"""The test of an image: a fresh machine made from it must join a cluster and run a pod."""

import re
from dataclasses import replace

from . import progress
from .cluster import KUBECTL, Cluster
from .node import Node
from .plays import run_playbook
from .session import Lab
from .shell import LabError, patient
from .spec import CONTROL_PLANE, NodeSpec

DEFAULT_USER_DATA = "#cloud-config\nruncmd:\n- ${LAB_JOIN}\n"


class FirstBootFailed(AssertionError):
    """The image is at fault, not the lab."""


def first_boot(lab: Lab, name: str, user_data: str = DEFAULT_USER_DATA, *, timeout: float = 180) -> Node:
    """Boots a copy of the node as NAME-fresh, and gives it once it runs a pod. `timeout` is for each stage."""
    cluster, fresh = _cluster_for(lab, lab[name]), f"{name}-fresh"
    if fresh in (node.name for node in lab.nodes()):
        lab.remove(fresh)
    cluster.kubectl(f"delete --ignore-not-found --force pod/{fresh} node/{fresh}")
    values = cluster.join_values()
    # Only our own names, since user data is full of shell variables.
    user_data = re.sub(r"\$\{(LAB_\w+)\}", lambda found: values.get(found[1], found[0]), user_data)
    copy = replace(lab.snapshot(name).for_pods(), name=fresh, cluster=None, user_data=user_data, wait=False)
    node = lab.start(copy, finish=False)
    with progress.doing(f"waiting for {fresh} to join and run a pod"):
        if failure := _failure(cluster, node, timeout):
            raise FirstBootFailed(f"A fresh machine made from {name} {failure}\n\n{_explanation(lab, node)}")
    return node


def _cluster_for(lab: Lab, node: Node) -> Cluster:
    """The lab's own, or else a new control plane of the node's release."""
    if cluster := Cluster.of(lab.nodes()):
        return cluster
    wanted = {
        "cluster": CONTROL_PLANE,
        "containerd": "2.1",
        "kubernetes": _release(node),
        "lifetime": node.spec.lifetime,
    }
    return Cluster(lab.start(NodeSpec.parse("lab-control", wanted)))


def _release(node: Node) -> str:
    found = re.search(r"v(\d+\.\d+)", node.run("kubelet --version", check=False).stdout)
    if not (release := node.spec.kubernetes or (found and found[1])):
        raise FirstBootFailed(f"{node.name} has no kubelet; give its lab_node `kubernetes`, or install one")
    return release


def _failure(cluster: Cluster, node: Node, timeout: float) -> str | None:
    """Completes "A fresh machine ..."."""
    failure = "did not finish booting."
    try:
        node.wait_for_boot(timeout=timeout)
        failure = "has no runtime that answers."
        node.load_images(timeout=min(timeout, 60))
        node.add_pod_network()
        failure = "did not join. Its first boot printed:\n" + _first_boot_output(node)
        cluster.control.wait_for(f"{KUBECTL} get node/{node.name}", timeout=min(timeout, 60))
        failure = "joined, but is not Ready."
        cluster.wait_until_ready(f"node/{node.name}", timeout=timeout)
    except LabError:
        return failure
    return _pod_failure(cluster, node, timeout)


def _pod_failure(cluster: Cluster, node: Node, timeout: float) -> str | None:
    cluster.start_pod(node.name, node)
    warnings = f"get events --field-selector involvedObject.kind=Pod,involvedObject.name={node.name},type=Warning"
    ready = f"{KUBECTL} wait --for condition=Ready --timeout {patient(2):.0f}s pod/{node.name}"
    # A sandbox that fails three times will not start, so there is no need to wait for the deadline.
    failures = f"{KUBECTL} {warnings},reason=FailedCreatePodSandBox -o jsonpath='{{.items[*].count}}'"
    hopeless = f'sum=0; for n in $({failures}); do sum=$((sum + n)); done; [ "$sum" -ge 3 ]'
    try:
        cluster.control.wait_for(f"{ready} || {{ {hopeless}; }}", timeout=timeout)
        cluster.control.run(ready)
    except LabError:
        said = cluster.kubectl(f"{warnings} --no-headers -o custom-columns=:message", check=False).splitlines()
        return "\n".join(["joined, but cannot run a pod.", *said[-1:]])
    return None


def _first_boot_output(node: Node) -> str:
    lines = node.run("tail -n 15 /var/log/cloud-init-output.log", check=False).stdout or "nothing"
    return re.sub(r"(?<=\b[a-z0-9]{6}\.)[a-z0-9]{16}\b", "********", lines)


def _explanation(lab: Lab, node: Node) -> str:
    options = ("--limit", node.name, "--extra-vars", "nodeready_fail_on=never")
    result = run_playbook(lab, "nodeready.k8s.audit", *options, check=False)
    return f"The audit of {node.name} says:\n{result.stdout}{result.stderr}"
