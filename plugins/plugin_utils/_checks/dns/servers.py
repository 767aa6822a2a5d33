"""The nameservers themselves: where a stray one is set, and whether each resolves the names that were asked for."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial

from ....module_utils._collect import probes
from ....module_utils._collect.lookup import RESOLVED
from ....module_utils._core.findings import Finding, Rule, Unknown
from ..._components.dns.resolv_conf import is_loopback
from ..._components.dns.resolver import Resolver
from ..._components.dns.strays import Strays, replace_strays
from ..._components.node import Node

STRAY_NAMESERVER = Rule(
    "dns.stray_nameserver",
    "warning",
    "A profile or file sets a nameserver that DHCP did not offer and that you did not list.",
    "If you want this server, list it with `nameservers: [ADDRESS]`. Otherwise correct this file, or run "
    "`node_repair` with the right servers in that list or with `follow_dhcp: true`.",
    "restart",
)
UNTRACED_NAMESERVER = Rule(
    "dns.untraced_nameserver",
    "warning",
    "A generated resolv.conf has a nameserver that is not expected, and no file that we know sets it.",
    "If its source was just corrected, restart the program that writes the file. Otherwise look at VPN clients, DHCP "
    "hooks and the kernel command line, or list the server with `nameservers: [ADDRESS]`. An edit of this file would "
    "not last.",
    "restart",
)
LOOKUP_FAILED = Rule(
    "dns.lookup_failed",
    "warning",
    "A nameserver does not resolve a name in `resolve_names`. It is an error when no nameserver does.",
    "Replace the server, or correct its records or the route to it.",
)


def _named(servers: Iterable[str]) -> str:
    return ", ".join(list(dict.fromkeys(servers))[:8])


def _expectation(strays: Strays) -> str:
    offered = strays.resolver.offered
    parts = [f"DHCP offered {_named(offered)} ({_named(offered.values())})"] if offered else []
    return " and ".join(parts + ([f"you listed {_named(strays.listed)}"] if strays.listed else []))


def stray_servers(node: Node) -> Iterator[Finding | Unknown]:
    strays = Strays(node)
    yield from (Unknown("dns.stray_servers", problem) for problem in strays.problems)
    for path, sources in strays.by_path.items():
        first, held = sources[0], _named(server for source in sources for server in strays.held_by(source))
        yield STRAY_NAMESERVER.found(
            f"The nameserver {held} comes from {first.kind}, but {_expectation(strays)}.",
            first.origin,
            fix=partial(replace_strays, node, path) if first.rewrite and strays.can_replace else None,
            restarts=(first.unit,) if first.unit else (),
            disruption="restart" if first.unit else "none" if first.immediate or not node.booted else "reboot",
        )


def untraced_servers(node: Node) -> Iterator[Finding]:
    """On a disk that is not running, a generated file is history, which only a lease of that time can judge.

    In an image it tells of the builder's network.
    """
    strays = Strays(node)
    if node.options.purpose == "image" or not (strays.expected if node.booted else strays.resolver.offered):
        return
    traced = {server for source in strays.sources for server in source.servers}
    for server, place in strays.resolver.servers.items():
        # A router announces IPv6 servers without a lease.
        if server not in traced and strays.is_stray(server) and ":" not in server:
            writer = strays.resolver.writer_of(place.path or "")
            message = (
                f"{place.path}, which {writer.name} writes, has the nameserver {server}, but {_expectation(strays)}."
            )
            severity = "info" if not node.booted and _corrected_since(strays, place.path or "") else "warning"
            yield UNTRACED_NAMESERVER.found(message, place, subject=server, severity=severity)


def _corrected_since(strays: Strays, generated: str) -> bool:
    paths = [generated, *(source.origin.path or "" for source in strays.sources)]
    written, *edited = (entry.mtime if entry else 0 for entry in map(strays.node.files.stat, paths))
    return any(time > written for time in edited)


def lookups(node: Node) -> Iterator[Finding | Unknown]:
    outcomes = node.fact(probes.LOOKUPS)
    if outcomes is None:
        return
    servers, strays = Resolver(node).servers, Strays(node)
    if not servers:
        yield Unknown("dns.lookups", "there is no nameserver to ask")
    answers = {server: outcomes[server] for server in servers if server in outcomes}
    resolved = {name for each in answers.values() for name, outcome in each.items() if outcome == RESOLVED}
    for server, place in servers.items():
        if server not in answers:
            yield Unknown("dns.lookups", f"the nameserver {server} was not asked")
            continue
        failed = {name: outcome for name, outcome in answers[server].items() if outcome != RESOLVED}
        # A stub only passes on the failure of the servers behind it.
        if is_loopback(server) and not all(map(is_loopback, answers)):
            failed = {name: outcome for name, outcome in failed.items() if name in resolved}
        if failed:
            reasons = "; ".join(f"{name}: {outcome}" for name, outcome in failed.items())
            yield LOOKUP_FAILED.found(
                f"The nameserver {server} does not resolve {reasons}.",
                place,
                subject=server,
                severity="warning" if failed.keys() <= resolved else "error",
                caused_by=(STRAY_NAMESERVER.id, UNTRACED_NAMESERVER.id) if strays.is_stray(server) else (),
            )


CHECKS = (stray_servers,)
RUNNING_CHECKS = (untraced_servers, lookups)
