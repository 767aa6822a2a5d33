"""Nameservers that neither DHCP nor the user asked for, and replacing them where they are set."""

from __future__ import annotations

import re
from functools import cached_property

from ....module_utils._collect import probes
from ....module_utils._collect.dns import CLOUD_INIT_HEADER
from ....module_utils._core.errors import NodereadyError, Refusal
from ....module_utils._fs.snapshot import Snapshot
from ....module_utils._host.resolv_conf import address_in
from ..node import Node
from .resolv_conf import is_loopback
from .resolver import Resolver
from .sources import FINDERS, Source

_PROFILE_ADDRESS = re.compile(r"^\s*(?:address(?:es)?\d*|IPADDR\d*)\s*[= ]\s*\"?([0-9a-fA-F:.]+)", re.MULTILINE)
_ADDRESSED = ("/etc/NetworkManager/system-connections/", "/etc/sysconfig/network-scripts/", "/etc/network/")


def _same_family(one: str, other: str) -> bool:
    return (":" in one) == (":" in other)


class Strays:
    def __init__(self, node: Node) -> None:
        self.node, self.resolver = node, Resolver(node)
        self.listed = list(node.options.nameservers)
        self.expected = {*self.listed, *self.resolver.offered}
        self.sources: list[Source] = []
        self.problems: list[str] = []
        for finder in FINDERS if self.expected else ():
            try:
                self.sources += finder(self.resolver)
            except NodereadyError as error:
                self.problems.append(str(error))

    @cached_property
    def _own_addresses(self) -> set[str | None]:
        facts, files = self.node.fact(probes.DNS), self.node.files
        paths = {source.origin.path or "" for source in self.sources}
        texts = (files.read_text(path) or "" for path in paths if path.startswith(_ADDRESSED))
        return {
            *facts["addresses"],
            *(address for lease in facts["leases"] for address in lease["addresses"]),
            *(address_in(word) for text in texts for word in _PROFILE_ADDRESS.findall(text)),
        }

    @cached_property
    def _intended(self) -> set[str]:
        """OpenShift puts the node's own address first, for the CoreDNS that runs on it."""
        lists = [*(list(file.servers) for file in self.resolver.in_use.values()), *(s.servers for s in self.sources)]
        first = {servers[0] for servers in lists if servers and servers[0] in self._own_addresses}
        return self.expected | first | self.resolver.cluster_servers

    def is_stray(self, server: str) -> bool:
        """A lease says nothing about the other address family, whose servers a router may announce."""
        judged = self.listed or any(_same_family(server, each) for each in self.expected)
        return bool(judged) and not is_loopback(server) and server not in self._intended

    def held_by(self, source: Source) -> list[str]:
        return [
            each for each in source.servers if self.is_stray(each) and (source.applies or each in self.resolver.servers)
        ]

    @cached_property
    def by_path(self) -> dict[str, list[Source]]:
        found: dict[str, list[Source]] = {}
        for source in filter(self.held_by, self.sources):
            found.setdefault(source.origin.path or "", []).append(source)
        return found

    @property
    def can_replace(self) -> bool:
        return bool(self.listed) or self.follows_dhcp

    @property
    def follows_dhcp(self) -> bool:
        return self.node.options.follow_dhcp and bool(self.resolver.offered)

    def replacements(self, source: Source) -> list[str]:
        wanted = list(self.resolver.offered) if self.follows_dhcp else self.listed
        if self.follows_dhcp and source.follow_dhcp:
            return []
        return [each for each in wanted if not source.one_family or _same_family(each, source.servers[0])]


def _is_cloud_inits(node: Node, path: str) -> bool:
    """Its files for systemd-networkd have no header, only these names."""
    named = re.search(r"/(?:\d\d-)?cloud-init[^/]*$", path)
    signed = path in node.fact(probes.DNS)["by_cloud_init"] or CLOUD_INIT_HEADER.search(
        node.files.read_text(path) or ""
    )
    return bool(named or signed)


def replace_strays(node: Node, path: str, files: Snapshot) -> None:
    """The other servers keep their places, and the new ones take that of the first stray."""
    strays = Strays(node.on(files))
    if _is_cloud_inits(strays.node, path):
        raise Refusal(f"cloud-init writes {path} again; change the instance's network configuration")
    in_file = {server for source in strays.sources if source.origin.path == path for server in source.servers}
    edits = []
    for source in strays.by_path.get(path, []):
        held = strays.held_by(source)
        # Where each server has a line of its own, the whole file is one list.
        present = in_file if source.one_per_line else set(source.servers)
        new = [server for server in strays.replacements(source) if server not in present]
        in_file.update(new)
        first = next(at for at, word in enumerate(source.words) if address_in(word) in held)
        edits.append(
            (source, [*source.words[:first], *new, *(w for w in source.words[first:] if address_in(w) not in held)])
        )
    for source, words in sorted(edits, key=lambda edit: -(edit[0].origin.line or 0)):
        if source.rewrite:
            source.rewrite(files, words)
    for source, _ in edits:
        if strays.follows_dhcp and source.follow_dhcp:
            source.follow_dhcp(files)
    left = [source for source in Strays(node.on(files)).sources if source.origin.path == path and source.servers]
    if not left and not (strays.follows_dhcp and all(source.follow_dhcp for source, _ in edits)):
        raise Refusal(f"{path} would be left without a nameserver; give one of the same address family")
