"""Whether the kubelet's files lead it to its API server, under the right name."""

from __future__ import annotations

import ipaddress
from collections.abc import Iterator

from ....module_utils._core.errors import FileProblem, Unreadable
from ....module_utils._core.findings import Finding, Rule
from ....module_utils._core.origin import Origin
from ....module_utils._kubeadm.proxy import proxy_for
from ..._components.base.references import certificates_in
from ..._components.cluster.identity import NODE_PREFIX
from ..._components.host.environment import environment_of
from ..._components.host.netplan import UndefinedInterface, netplan_problems
from ..._components.node import Node

BROKEN_KUBECONFIG = Rule(
    "cluster.broken_kubeconfig",
    "error",
    "The kubelet cannot use its kubeconfig, and does not start. It is a warning beside a bootstrap kubeconfig.",
    "Correct the line, or make a new file on a control plane with `kubeadm kubeconfig user`.",
    "restart",
)
OTHER_AUTHORITY = Rule(
    "cluster.other_authority",
    "warning",
    "On a kubeadm node, the kubeconfig trusts another CA than the cluster's ca.crt. One of the two is wrong.",
    "Compare both with ca.crt on a control plane. If the kubeconfig's is wrong, reset the node and join it again.",
    "restart",
)
WRONG_NAME = Rule(
    "identity.wrong_name",
    "error",
    "The kubelet's client certificate is for another name than the node's, so the API server forbids its requests.",
    "Restore the host name, set the kubelet's `--hostname-override` to the old name, or join the node again.",
    "restart",
)
PROXY_CAPTURES_API = Rule(
    "cluster.proxy_captures_api",
    "error",
    "The kubelet sends its API requests to a proxy, because NO_PROXY does not cover the server. It is a warning for a "
    "public server beside a NO_PROXY, which may be intended.",
    "Add the server's host to NO_PROXY in the file named, then run `systemctl daemon-reload` and restart the kubelet.",
    "restart",
)
BROKEN_NETPLAN = Rule(
    "cluster.broken_netplan",
    "error",
    "netplan rejects a file. At the next boot, releases before 1.1 set up no interface at all, and later ones leave "
    "out what is wrong.",
    "Correct the line, then run `netplan generate`, which changes nothing that runs and prints any further mistake.",
)
_INTERNAL_ENDINGS = (".local", ".internal", ".lan", ".localdomain", ".svc", ".home.arpa")


def kubeconfig(node: Node) -> Iterator[Finding]:
    try:
        config = node.identity.kubeconfig
    except Unreadable:
        raise
    except FileProblem as problem:
        severity = "warning" if node.identity.can_bootstrap else "error"
        message = f"The kubelet cannot use its kubeconfig: {problem.cause}."
        yield BROKEN_KUBECONFIG.found(message, Origin(problem.path, problem.line), severity=severity)
        return
    path = f"{node.provisioner.pki}/ca.crt"
    if config and config.authority and config.authority.found and node.provisioner.uses_kubeadm:
        own = {each.public_key for each in certificates_in(node.files, path)}
        if own and own.isdisjoint(each.public_key for each in config.authority.found):
            yield OTHER_AUTHORITY.found(f"The kubeconfig trusts another CA than {path}.", config.authority.origin)


def identity(node: Node) -> Iterator[Finding]:
    certificate = node.identity.certificate
    subject = certificate.found[0].common_name if certificate else ""
    if not certificate or not subject.startswith(NODE_PREFIX):
        return
    for running in (True, False) if node.booted else (False,):
        name = node.identity.name(running=running)
        if name and NODE_PREFIX + name.value != subject:
            is_later = node.booted and not running
            # cloud-init may set the name again at that boot.
            severity = "warning" if is_later and node.cloud_init.enabled else "error"
            verb = "after the next reboot the node is" if is_later else "the node is"
            message = (
                f"The kubelet's certificate is for {subject[:300]}, and {verb} {name.value[:300]}, from {name.origin}."
            )
            yield WRONG_NAME.found(message, certificate.origin, severity=severity)
            return


def _is_internal(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_private
    except ValueError:
        return "." not in host or host.endswith(_INTERNAL_ENDINGS)


def proxy(node: Node) -> Iterator[Finding]:
    config = node.identity.kubeconfig
    if config is None or config.has_own_proxy:
        return
    variables = {name: each for name, each in environment_of(node.kubelet).items() if each.value}
    if not proxy_for(config.host, config.port, {name: each.value for name, each in variables.items()}):
        return
    given = variables.get("HTTPS_PROXY") or variables["https_proxy"]
    exceptions = variables.get("NO_PROXY") or variables.get("no_proxy")
    reason = f"NO_PROXY at {exceptions.origin} does not cover it" if exceptions else "there is no NO_PROXY"
    message = f"HTTPS_PROXY at {given.origin} sends the kubelet's requests for {config.host} to a proxy: {reason}."
    severity = "warning" if exceptions and not _is_internal(config.host) else "error"
    yield PROXY_CAPTURES_API.found(message, (exceptions or given).origin, severity=severity)


def netplan(node: Node) -> Iterator[Finding]:
    for problem in netplan_problems(node.files):
        if not isinstance(problem, UndefinedInterface) or node.kubelet.joined or not node.cloud_init.enabled:
            message = f"netplan rejects this file: {problem.cause}."
            yield BROKEN_NETPLAN.found(message, Origin(problem.path, problem.line), subject=problem.cause)


CHECKS = (kubeconfig, identity, proxy, netplan)
