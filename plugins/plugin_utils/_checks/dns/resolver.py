"""The resolv.conf of the node, and the one that the kubelet hands to pods."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from ....module_utils._core.findings import Finding, Rule, Unknown
from ....module_utils._core.origin import Origin, Setting
from ....module_utils._fs.snapshot import Snapshot
from ....module_utils._host.resolv_conf import HOST_FILE, RESOLVED_UPSTREAM
from ..._components.base.line_edits import append_lines
from ..._components.dns.resolv_conf import ResolvConf, is_loopback
from ..._components.dns.resolver import NOBODY, OTHER, RESOLVED, Resolver
from ..._components.kubelet.edits import set_setting
from ..._components.node import Node

STUB_GIVEN_TO_PODS = Rule(
    "dns.stub_given_to_pods",
    "warning",
    "Pods inherit a loopback nameserver, which inside a pod is the pod itself. CoreDNS detects the loop and exits.",
    "Point the kubelet's `resolvConf` at the file that lists the real servers, then restart CoreDNS's pods.",
    "restart",
)
MISSING_RESOLV_CONF = Rule(
    "dns.missing_resolv_conf",
    "error",
    "Nothing on this node creates the file that `resolvConf` names, so the kubelet can start no pod.",
    "Enable the service that writes the file, or point `resolvConf` at one that this node has.",
    "restart",
)
NO_NAMESERVER = Rule(
    "dns.no_nameserver",
    "warning",
    "The node or its pods have no nameserver, so images cannot be pulled by name and CoreDNS does not start.",
    "Set a nameserver in the program that writes the file. If no program writes it, run `node_repair` with "
    "`nameservers: [ADDRESS]`.",
)
TOO_MANY_NAMESERVERS = Rule(
    "dns.too_many_nameservers",
    "warning",
    "The kubelet gives pods only the first three nameservers, and warns for each pod that inherits them.",
    "Configure at most three, or point `resolvConf` at a file with the three that pods need.",
)
SEARCH_TOO_LONG = Rule(
    "dns.search_too_long",
    "warning",
    "With the cluster's own three, the search domains exceed the kubelet's limit, and pods lose the last ones.",
    "Shorten the search list, or point `resolvConf` at a file with a shorter one.",
)
MAX_NAMESERVERS = 3
# KEP 2595, ExpandedDNSConfig: on by default, and no longer possible to turn off. Limits are (names, characters).
_EXPANDED_BY_DEFAULT_FROM, _ALWAYS_EXPANDED_FROM = (1, 26), (1, 28)
_LIMITS, _EXPANDED_LIMITS = (6, 256), (32, 2048)


def _point_at(node: Node, path: str, files: Snapshot) -> None:
    set_setting(node.kubelet.on(files), ("resolvConf",), path)


def _why_absent(resolver: Resolver, path: str) -> str | None:
    """Why this file is not there now, or will not be after the next boot."""
    node, creator = resolver.node, resolver.creator(path)
    exists = node.files.exists(path)
    if creator and creator.unit and not resolver.starts(creator):
        return f"{'is gone after a reboot' if exists else 'does not exist'}: {creator.name} is not enabled"
    if exists or (creator and not node.booted):
        return None
    first_boot_writes = not node.kubelet.joined or resolver.writer_of(path) != NOBODY
    return None if not node.booted and path == HOST_FILE and first_boot_writes else "does not exist"


def _usable_file(resolver: Resolver) -> str | None:
    if resolver.starts(RESOLVED) and not _why_absent(resolver, RESOLVED_UPSTREAM):
        return RESOLVED_UPSTREAM
    host = resolver.read(HOST_FILE)
    if stub := next(filter(is_loopback, host.servers if host else ()), None):
        return resolver.upstream_file(stub)
    return None if _why_absent(resolver, HOST_FILE) else HOST_FILE


def pod_file(node: Node) -> Iterator[Finding | Unknown]:
    resolver = Resolver(node)
    chosen = resolver.pod_file
    if chosen is None:
        return
    path, given = chosen.value, resolver.read(chosen.value)
    hands = f"The kubelet hands {path} to pods ({chosen.origin})"
    # What a node that has yet to join lacks by default, `host_file` reports.
    absent = _why_absent(resolver, path) if chosen.origin.line or not node.kubelet.pending else None
    if absent:
        usable = _usable_file(resolver)
        fix = partial(_point_at, node, usable) if usable else None
        yield MISSING_RESOLV_CONF.found(f"{hands}, which {absent}.", chosen.origin, fix=fix)
    elif given is None and resolver.creator(path) == OTHER:
        yield Unknown("dns.pod_file", f"what creates {path} at boot is not known")
    elif given:
        yield from _stub(resolver, chosen, given, hands)
        yield from () if resolver.is_the_builders(path) else _limits(node, path, given)


def _stub(resolver: Resolver, chosen: Setting, given: ResolvConf, hands: str) -> Iterator[Finding]:
    stub = next(filter(is_loopback, list(given.servers)[:MAX_NAMESERVERS]), None)
    if stub is None:
        return
    upstream = resolver.upstream_file(stub)
    fix = partial(_point_at, resolver.node, upstream) if upstream and upstream != chosen.value else None
    message = f"{hands}, and it names the loopback address {stub}." + (
        f" The real servers are in {upstream}." if fix else ""
    )
    keys = (str(key).lower() for file in resolver.node.kubelet.config_files for key in file.document.data)
    misspelt = not chosen.origin.line and any(key.startswith("resolv") for key in keys)
    yield STUB_GIVEN_TO_PODS.found(message, chosen.origin, fix=fix, caused_by=("kubelet.unknown_key",) * misspelt)


def _limits(node: Node, path: str, given: ResolvConf) -> Iterator[Finding]:
    if dropped := list(given.servers)[MAX_NAMESERVERS:]:
        message = f"{path} has {len(given.servers)} nameservers, so pods do not get {', '.join(dropped[:5])}."
        yield TOO_MANY_NAMESERVERS.found(message, Origin(path, given.servers[dropped[0]]))
    if not given.search:
        return
    kubelet = node.kubelet
    version, gate = kubelet.require_version(), kubelet.setting("featureGates", "ExpandedDNSConfig")
    expanded = gate.value if gate and version < _ALWAYS_EXPANDED_FROM else version >= _EXPANDED_BY_DEFAULT_FROM
    most_names, most_characters = _EXPANDED_LIMITS if expanded else _LIMITS
    setting = kubelet.setting("clusterDomain")
    domain = setting.value if setting else "cluster.local" if kubelet.pending else ""
    names = dict.fromkeys([*((f"default.svc.{domain}", f"svc.{domain}", domain) if domain else ()), *given.search])
    if len(names) > most_names or len(" ".join(names)) > most_characters:
        message = (
            f"A pod's search list would have {len(names)} names and {len(' '.join(names))} characters; "
            f"kubelet {version} keeps {most_names} and {most_characters}."
        )
        yield SEARCH_TOO_LONG.found(message, Origin(path, given.search_line))


def host_file(node: Node) -> Iterator[Finding]:
    """An image gets its nameservers at first boot, so only a link that will lead nowhere counts there."""
    resolver = Resolver(node)
    creator = resolver.creator(HOST_FILE)
    if not node.kubelet.installed:
        return
    absent = _why_absent(resolver, HOST_FILE)
    if absent and (node.booted or creator or node.kubelet.joined):
        link = f" is a link to {resolver.target(HOST_FILE)}, which" if node.files.readlink(HOST_FILE) else ""
        yield _no_nameserver(resolver, HOST_FILE, f"{HOST_FILE}{link} {absent}.")
    for path, file in resolver.in_use.items():
        writer = resolver.writer_of(path)
        lasts = node.booted or (node.kubelet.joined and writer == NOBODY)
        if not file.servers and lasts and not resolver.is_the_builders(path):
            yield _no_nameserver(resolver, path, f"{path}, which {writer.name} writes, names no nameserver.")


def _no_nameserver(resolver: Resolver, path: str, message: str) -> Finding:
    lines = [f"nameserver {server}" for server in resolver.node.options.nameservers]
    fix = partial(append_lines, path=path, lines=lines) if lines and resolver.writer_of(path) == NOBODY else None
    return NO_NAMESERVER.found(message, Origin(path), fix=fix)


CHECKS = (host_file, pod_file)
