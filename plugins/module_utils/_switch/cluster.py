"""A repair's steps in the cluster, through kubectl on whichever host has it."""

from __future__ import annotations

import json
import os
import re
import time
from typing import Any, Callable, TypedDict, TypeVar
from urllib.parse import quote

from .._core.errors import NodereadyError, Refusal
from .._core.process import Output, run
from .._cri.rest import dig
from .._cri.transport import Deadline
from .._secrets.tokens import mask

T = TypeVar("T")

MARK = "nodeready.k8s/cordoned-by"
MANAGER = "nodeready"
POLL_SECONDS = 2.0
_REQUEST_SECONDS = 20
_MISSES_TO_GIVE_UP = 3
_CONTROL_PLANE_ROLES = frozenset(("control-plane", "master", "etcd"))
_NAMES_AND_MACHINES = 'jsonpath={range .items[*]}{.metadata.name} {.status.nodeInfo.machineID}{"\\n"}{end}'


class Peers(TypedDict):
    """The cluster's workers or its control planes, whichever a node is one of."""

    count: int
    unavailable: list[str]


class NotFound(NodereadyError):
    pass


class Cluster:
    """`request` has the step, how to call kubectl, and the node's name."""

    def __init__(self, request: dict[str, Any]) -> None:
        self.request, self.name = request, request["node"]
        kubeconfig, context = os.path.expanduser(request["kubeconfig"]), request["context"]
        self._command = [
            os.path.expanduser(request["kubectl"]),
            *([f"--kubeconfig={kubeconfig}"] if kubeconfig else []),
            *([f"--context={context}"] if context else []),
        ]

    def perform(self) -> dict[str, Any]:
        steps = {step.__name__: step for step in (self.inspect, self.count, self.drain, self.watch, self.uncordon)}
        return steps[self.request["step"]]()

    def _run(self, *arguments: str, timeout: float = _REQUEST_SECONDS) -> Output:
        # With the caller's environment, which credential plugins need.
        return run(*self._command, *arguments, timeout=timeout, env=os.environ)

    def _kubectl(self, *arguments: str) -> str:
        output = self._run(*arguments)
        if output.status:
            said = mask("".join(output.stderr.strip().split("\n")[-1:]))[:400]
            raise (NotFound if "(NotFound)" in said else NodereadyError)(f"kubectl {arguments[0]} failed: {said}")
        return output.stdout

    def _get(self, path: str) -> Any:
        try:
            return json.loads(self._kubectl("get", "--raw", path))
        except ValueError:
            raise NodereadyError("kubectl get did not print JSON") from None

    def _node(self) -> Any:
        return self._get(f"/api/v1/nodes/{quote(self.name, safe='')}")

    def _patiently(self, action: Callable[[], T]) -> T:
        """The API server may be restarting, or the Node may have changed under a patch."""
        deadline = Deadline(self.request["timeout"])
        while True:
            try:
                return action()
            except NodereadyError as error:
                if isinstance(error, NotFound) or "(Forbidden)" in str(error) or not deadline.left:
                    raise
            time.sleep(POLL_SECONDS)

    def inspect(self) -> dict[str, Any]:
        """Finds the machine's Node, and makes sure that it is no namesake in another cluster.

        A Refusal is the cluster's answer. Any other error means that there was none, and may be overlooked.
        """
        machine = self.request["machine_id"]
        try:
            node = self._node()
        except NotFound:
            rows = [line.split() for line in self._kubectl("get", "nodes", "--output", _NAMES_AND_MACHINES).split("\n")]
            names = [row[0] for row in rows if row[1:] == [machine]]
            if len(names) != 1:
                advice = "check the kubeconfig, or set nodeready_node_name"
                raise Refusal(f"the cluster has no node {self.name}; {advice}") from None
            self.name = names[0]
            node = self._node()
        known = dig(node, "status", "nodeInfo", "machineID")
        if machine and known and known != machine:
            advice = "check the kubeconfig"
            raise Refusal(f"the cluster's node {self.name} is another machine (its machine id differs); {advice}")
        self._lease_renewal()  # Not being allowed to read it must not show first as a reason to roll back.
        labels = dig(node, "metadata", "labels") or {}
        return {
            "node": self.name,
            "control_plane": any(f"node-role.kubernetes.io/{role}" in labels for role in _CONTROL_PLANE_ROLES),
            "ready": _not_ready(node) is None,
            "peers": self._peers(),
            **self._kubelet_config(),
        }

    def count(self) -> dict[str, Any]:
        return {"peers": self._patiently(self._peers)}

    def _peers(self) -> Peers:
        """From the server's table, which is far smaller than the Nodes themselves: name, status, roles, and more."""
        rows = [line.split()[:3] for line in self._kubectl("get", "nodes", "--no-headers").splitlines()]
        rows = [row for row in rows if len(row) == 3]
        planes = {name for name, _, roles in rows if _CONTROL_PLANE_ROLES.intersection(roles.split(","))}
        peers = {name: status.split(",") for name, status, _ in rows if (name in planes) == (self.name in planes)}
        # A control plane does its work whether it is cordoned or not.
        out = (name for name, states in peers.items() if (states[:1] if name in planes else states) != ["Ready"])
        return Peers(count=len(peers), unavailable=sorted(out))

    def _kubelet_config(self) -> dict[str, str]:
        for name in self.request["config_maps"]:
            try:
                found = self._get(f"/api/v1/namespaces/kube-system/configmaps/{name}")
            except NotFound:
                continue
            except NodereadyError as error:
                return {"config_map": name, "config_problem": str(error)}
            return {"config_map": name, "config": dig(found, "data", "kubelet") or ""}
        return {}

    def _patch(self, node: Any, mark: str | None, spec: dict[str, Any]) -> None:
        """The resourceVersion makes it fail if someone has cordoned the node since we looked."""
        metadata = {"resourceVersion": node["metadata"]["resourceVersion"], "annotations": {MARK: mark}}
        patch = json.dumps({"metadata": metadata, "spec": spec})
        self._kubectl("patch", "node", "--type=merge", f"--field-manager={MANAGER}", "--patch", patch, "--", self.name)

    def _cordon(self) -> Any:
        node = self._node()
        if not dig(node, "spec", "unschedulable"):
            self._patch(node, self.request["mark"], {"unschedulable": True})
        return node

    def drain(self) -> dict[str, Any]:
        node, seconds = self._patiently(self._cordon), self.request["drain_timeout"]
        # Without a kubelet, an evicted pod is never confirmed gone. Its containers are removed on the node.
        # A kubelet that keeps exiting may still renew its lease, and its Node then stays Ready.
        unconfirmed = ["--skip-wait-for-delete-timeout=1"] if self.request["down"] or _not_ready(node) else []
        options = ["--ignore-daemonsets", f"--timeout={seconds}s", *unconfirmed, *self.request["drain_options"]]
        output = self._run("drain", *options, "--", self.name, timeout=seconds + 60)
        if output.status:
            raise Refusal(explain_drain(output, seconds))
        return {}

    def watch(self) -> dict[str, Any]:
        """Ready must come before the deadline, and then last for the period. A node may flap while its pods start."""
        deadline, period = Deadline(self.request["timeout"]), None
        renewals: set[str] = set()
        misses = 0
        while True:
            try:
                complaint, misses = _not_ready(self._node()), 0
                # Ready lingers for most of a minute after a kubelet has died; only a renewed lease shows life.
                if len(renewals) < 2:
                    renewals.add(self._lease_renewal())
                period = None if complaint else period or Deadline(self.request["period"])
            except NodereadyError as error:
                complaint, misses = str(error), misses + 1
            if complaint is None and len(renewals) < 2:
                complaint = "its kubelet does not renew its lease"
            if complaint is None and period and not period.left:
                return {}
            if complaint and not deadline.left and not (period and 0 < misses < _MISSES_TO_GIVE_UP):
                raise Refusal(f"the node was not steadily Ready within {self.request['timeout']} s: {complaint}")
            time.sleep(POLL_SECONDS)

    def _lease_renewal(self) -> str:
        path = f"/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/{quote(self.name, safe='')}"
        try:
            return str(dig(self._get(path), "spec", "renewTime"))
        except NotFound:
            return ""

    def uncordon(self) -> dict[str, Any]:
        return self._patiently(self._uncordon)

    def _uncordon(self) -> dict[str, Any]:
        node = self._node()
        cordoned, ours = bool(dig(node, "spec", "unschedulable")), is_our_cordon(node, self.request["mark"])
        if dig(node, "metadata", "annotations", MARK) == self.request["mark"]:
            self._patch(node, None, {"unschedulable": None} if ours else {})
        return {"uncordoned": ours, "cordoned": cordoned and not ours}


def is_our_cordon(node: Any, mark: str) -> bool:
    """Our mark outlives an uncordon by hand, but whoever cordons after that becomes the field's manager."""
    entries = dig(node, "metadata", "managedFields") or []
    managers = {each.get("manager") for each in entries if "f:unschedulable" in (dig(each, "fieldsV1", "f:spec") or {})}
    marked = dig(node, "metadata", "annotations", MARK) == mark
    return bool(dig(node, "spec", "unschedulable")) and marked and managers <= {MANAGER}


def _not_ready(node: Any) -> str | None:
    for condition in dig(node, "status", "conditions") or []:
        if condition.get("type") == "Ready":
            return None if condition.get("status") == "True" else mask(condition.get("message") or "not Ready")[:400]
    return "it has no Ready condition"


def explain_drain(output: Output, seconds: int) -> str:
    gone = set(re.findall(r"^pod/(\S+) evicted", output.stdout, re.MULTILINE))
    refused = re.findall(r'evicting pods?/?\s?"([^"]+)"(?: -n "([^"]+)")?[^\n]*disruption budget', output.stderr)
    blocked = sorted({f"{namespace}/{name}".lstrip("/") for name, namespace in refused if name not in gone})
    if blocked:
        return f"a disruption budget did not let {', '.join(blocked[:5])} be evicted in {seconds} s"
    errors = [line for line in output.stderr.split("\n") if line.lower().startswith("error")]
    said = mask((errors or output.stderr.strip().split("\n"))[-1])[:600]
    for flag, variable in (("--force", "unmanaged_pods"), ("--delete-emptydir-data", "emptydir_pods")):
        said = said.replace(f"use {flag} to", f"set nodeready_drain_{variable} to")
    return f"the drain failed: {said}"
