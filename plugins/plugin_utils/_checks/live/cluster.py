"""The links identity and cluster: the API server answers the kubelet's credentials, and the Node is Ready."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

from ....module_utils._core.errors import NodereadyError
from ....module_utils._core.findings import Finding, Rule, Unknown
from ....module_utils._core.origin import Origin
from ....module_utils._kubeadm import rules as bootstrap
from ..._components.host.environment import environment_of
from ..._components.live.daemon_state import state_of
from ..._components.live.observed import JOINING_SECONDS, STARTING_SECONDS, Observed, observed
from ..._components.live.static_pods import api_server_is_starting
from ..._components.node import Node
from ..links import Link
from .node_status import API_ERRORS, judge_node
from .signatures import said

UNREACHABLE = Rule(
    "cluster.unreachable",
    "error",
    "The API server in the kubelet's kubeconfig does not resolve, refuses, gives no answer, or answers with an error.",
    "Check the server's address in the kubeconfig, the route to it from this node, and that the API server runs.",
)
UNTRUSTED = Rule(
    "cluster.untrusted",
    "error",
    "The API server's certificate is from another CA than the kubeconfig's, is for another name, or has expired.",
    "Compare the kubeconfig's server and CA with those in admin.conf on a control plane.",
    "restart",
)
REJECTED = Rule(
    "identity.rejected",
    "error",
    "The API server does not accept the kubelet's credentials, or does not let them read this Node.",
    "Check this node's clock. If it is right, run `kubeadm reset` and join the node again.",
    "restart",
)
NODE_MISSING = Rule(
    "cluster.node_missing",
    "error",
    "The cluster has no Node of this name: it was deleted, or the kubelet cannot register it.",
    "Run `systemctl restart kubelet`, which registers the Node again.",
    "restart",
)
_CAUSES = ("link:control_plane", "cluster.proxy_captures_api", "cluster.other_authority", "dns.no_nameserver")
# The kubelet renews its lease every ten seconds, so an error that lasts is never older than this.
_LASTING_SECONDS = 25


def _places(node: Node) -> tuple[Origin | None, Origin | None]:
    """The lines of the server and of its authority."""
    with suppress(NodereadyError):
        if config := node.identity.kubeconfig:
            return config.server_origin, config.authority.origin if config.authority else None
    return None, None


def _last_error(seen: Observed) -> str | None:
    """Without the request, which differs from line to line."""
    words = seen.said(seen.node.kubelet, r'(?:Get|Put|Post|Patch) \\?"?https://')
    return words and re.sub(r'.*?(?:Get|Put|Post|Patch) "?https://\S+ ', "", words)


def _not_trusted(seen: Observed, error: str) -> Finding:
    server, authority = _places(seen.node)
    origin, remedy = authority, UNTRUSTED.remedy
    if "expired" in error or "not yet valid" in error:
        origin, remedy = None, (bootstrap.CERTIFICATE_EXPIRED if "expired" in error else bootstrap.CLOCK_SKEW).remedy
    elif "mismatch" in error:
        origin, remedy = server, "Use a name that the API server's certificate has, or add this one to its certSANs."
    message = f"The certificate of the API server at {seen.api['server']} is not trusted: {error.rstrip('.')}."
    message += said("The kubelet", _last_error(seen))
    return UNTRUSTED.found(message, origin, remedy=remedy, quote=error, caused_by=_CAUSES)


def _not_reached(seen: Observed) -> Finding:
    api, origin = seen.api, _places(seen.node)[0]
    error = api.get("error") or "no answer in 3 s"
    if api["step"] == "done":
        error = f"HTTP {api['status']} {api['message']}".strip()
    rule = bootstrap.ENDPOINT_REFUSED if "refused" in error else bootstrap.ENDPOINT_UNREACHABLE
    remedy, way = (bootstrap.ENDPOINT_UNRESOLVABLE if api["step"] == "lookup" else rule).remedy, ""
    if "proxy" in api:
        way, remedy = f" through the proxy {api['proxy']}", "Add the server's host to NO_PROXY, or repair the proxy."
        with suppress(NodereadyError):
            given = environment_of(seen.node.kubelet)
            origin = next((given[name].origin for name in ("HTTPS_PROXY", "https_proxy") if name in given), origin)
    what = "does not resolve" if api["step"] == "lookup" and not way else f"cannot be used from this node{way}"
    message = f"The API server at {api['server']} {what}: {error}.{said('The kubelet', _last_error(seen))}"
    return UNREACHABLE.found(message, origin, remedy=remedy, quote=f"{api['step']}: {error}", caused_by=_CAUSES)


def _by_the_log(seen: Observed, why: str) -> Iterator[Finding | Link]:
    """Where the kubelet's own credentials were not tried."""
    kubelet = seen.node.kubelet
    is_settled = seen.age(kubelet) > _LASTING_SECONDS and not api_server_is_starting(seen)
    if is_settled and (words := seen.said(kubelet, API_ERRORS, _LASTING_SECONDS)):
        message = f"The kubelet cannot report to its API server.{said('It', words)}"
        yield UNREACHABLE.found(message, _places(seen.node)[0], caused_by=(*_CAUSES, "link:identity"))
    else:
        yield Link("cluster", "predicted", f"{why} The kubelet has logged no lasting error about it.")


def _may_be_slow(seen: Observed) -> bool:
    """The kubelet waits longer than we do. A connection is accepted by the kernel, however busy the server is."""
    api = seen.api
    ran_out_of_time = "error" not in api and (api["step"] not in ("connect", "done") or seen.is_overloaded)
    is_late = api.get("status") == 429 or (ran_out_of_time and "status" not in api)
    return is_late and not seen.said(seen.node.kubelet, API_ERRORS, _LASTING_SECONDS)


def _by_the_answer(seen: Observed) -> Iterator[Finding | Unknown | Link]:
    api, status = seen.api, seen.api.get("status", 0)
    if api["step"] != "done" or status == 429 or status >= 500:
        yield Link("identity", "unknown", "It cannot be shown while the API server does not answer.")
        is_untrusted = api["step"] == "tls" and re.search("certificate|mismatch", api.get("error", ""))
        if not is_untrusted and api_server_is_starting(seen):
            yield Unknown(
                "cluster.api_server", "the API server does not answer yet, and this node is still starting it"
            )
        elif _may_be_slow(seen):
            reason = (
                f"{api['server']} did not answer in time, but the kubelet has logged no error about it; audit again"
            )
            yield Unknown("cluster.api_server", reason)
        else:
            yield _not_trusted(seen, api["error"]) if is_untrusted else _not_reached(seen)
    elif api["credentials"] in ("plugin", "none"):
        yield from _by_the_log(seen, f"{api['server']} answers. The kubelet's credential plugin is never run.")
    elif status in (401, 403) and api_server_is_starting(seen):
        yield Unknown(
            "cluster.api_server", "this node is still starting the API server, which has yet to load its rules"
        )
    elif status in (401, 403):
        message = f"The API server at {api['server']} refuses the kubelet's {api['credentials']} with HTTP {status}."
        words = api["message"] or None
        origin = Origin(seen.node.kubelet.kubeconfig)
        yield REJECTED.found(message + said("It", words), origin, quote=words, caused_by=("link:identity",))
        yield Link("cluster", "failed", message, REJECTED.id)
    elif status == 404 and api["message"].startswith("nodes "):
        yield Link("identity", "proved", f"The API server accepts the {api['credentials']} for {api['name']}.")
        yield _missing(seen)
    elif status == 200 and api["created"]:
        yield Link("identity", "proved", f"The API server accepts the {api['credentials']} for {api['name']}.")
        yield from judge_node(seen)
    else:
        yield _not_reached(seen)


def _missing(seen: Observed) -> Finding | Link:
    words = seen.said(seen.node.kubelet, "Unable to register|Unable to update node status|Error updating node status")
    if seen.age(seen.node.kubelet) < seen.patience(STARTING_SECONDS) and not words:
        return Link("cluster", "later", "The kubelet is about to register its Node.")
    message = f"The cluster has no Node named {seen.api['name']}.{said('The kubelet', words)}"
    return NODE_MISSING.found(message, quote=words, caused_by=("link:identity",))


def cluster(node: Node) -> Iterator[Finding | Unknown | Link]:
    seen = observed(node)
    if seen is None or not node.kubelet.joined or not node.kubelet.installed:
        return
    if not seen.age(node.kubelet) or state_of(node, node.kubelet).is_down:
        yield Link("cluster", "unknown", "It cannot be shown while the kubelet does not run.")
    elif not node.options.ask_api_server:
        yield from _by_the_log(seen, "The API server was not asked.")
    elif seen.api and seen.api["step"] != "kubeconfig":
        yield from _by_the_answer(seen)
    elif not seen.api and node.kubelet.embedded and node.kubelet.kubeconfig not in node.kubelet.known.kubeconfigs:
        yield from _by_the_log(seen, "The API server was not asked, since the kubeconfig is not in its usual place.")
    elif not node.kubelet.embedded and node.identity.can_bootstrap and seen.seconds_since_join < JOINING_SECONDS:
        yield from (Link(link, "later", "The kubelet is getting its certificate.") for link in ("identity", "cluster"))
    else:
        yield from _by_the_log(seen, "The API server was not asked.")
        reason = seen.api.get("error") or "the running kubelet's kubeconfig could not be seen; run with become"
        yield Unknown("cluster.api_server", f"the API server was not asked: {reason}")


RUNNING_CHECKS = EVIDENCE = (cluster,)
