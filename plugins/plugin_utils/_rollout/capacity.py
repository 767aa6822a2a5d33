"""How many more nodes may be taken out of service. Workers and control planes are counted apart."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from .job import PLANNED, REPAIRED, UNDONE, Host
from .words import listed, size_of


class Capacity:
    """With `after_repairs`, the planned hosts that are down count as back in service."""

    def __init__(self, hosts: Mapping[str, Host], limit: object, *, after_repairs: bool = False) -> None:
        size_of("nodeready_max_unavailable", limit, 1, least=1)
        members = [host for host in hosts.values() if host.known_as]
        self._limit = limit
        self._sizes = {kind: sum(host.control_plane == kind for host in members) for kind in (False, True)}
        # A Node stays Ready for most of a minute after its kubelet has died.
        down = [host for host in members if host.down and host.status not in (REPAIRED, UNDONE)]
        self._down = {kind: {host.known_as for host in down if host.control_plane == kind} for kind in (False, True)}
        returning = (host for host in members if host.status == PLANNED and (host.down or host.unfinished))
        self._returning = {host.known_as for host in returning} if after_repairs else set()

    def _unavailable(self, host: Host) -> set[str]:
        return {*(host.peers["unavailable"] if host.peers else ()), *self._down[host.control_plane]} - self._returning

    def _most(self, host: Host) -> int:
        size = host.peers["count"] if host.peers else self._sizes[host.control_plane]
        return size_of("nodeready_max_unavailable", self._limit, size, least=1)

    def _quorum_allows(self, host: Host) -> int | None:
        """A drain removes a control plane's etcd member for a while."""
        if not (host.control_plane and host.job.cycle.remove_pods):
            return None
        return max(1, ((host.peers["count"] if host.peers else self._sizes[True]) - 1) // 2)

    def room(self, host: Host) -> int:
        return min(self._most(host), self._quorum_allows(host) or self._most(host)) - len(self._unavailable(host))

    def why_not(self, host: Host, batch: Sequence[Host]) -> tuple[str, str] | None:
        """The reason and the advice, when this host must not go with this batch."""
        going = sum(each.uses_capacity for each in batch)
        if not host.uses_capacity or going <= self.room(host):
            return None
        out = sorted(self._unavailable(host))
        reason = f"{listed(out) or 'no other node'} {'are' if len(out) > 1 else 'is'} down or cordoned already"
        advice = "Bring those nodes back, or delete their Nodes if they are gone for good. Then run the same command"
        if len(out) + going > (self._quorum_allows(host) or len(out) + going):
            return f"{reason}, and without this control plane too, etcd would lose its quorum", advice
        limit = f"nodeready_max_unavailable allows {self._most(host)}"
        return f"{reason}, and {limit}", f"{advice}. To go on now, add -e nodeready_max_unavailable={len(out) + going}"
