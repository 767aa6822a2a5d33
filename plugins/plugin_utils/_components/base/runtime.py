"""What the checks and the planner need to know about any container runtime."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import ClassVar

from ....module_utils._core.origin import Setting
from ....module_utils._fs.snapshot import Snapshot
from .cni_settings import CniSettings
from .daemon import Daemon
from .references import Reference

DRIVERS = ("systemd", "cgroupfs")


class Runtime(Daemon, ABC):
    protocol: ClassVar[str] = "cri"  # how to ask whether it is ready: cri or docker

    @property
    def socket(self) -> str:
        return self.known.socket

    @property
    def daemons(self) -> list[Daemon]:
        """Itself and any adapter between it and the kubelet, in the order to restart them."""
        return [self]

    @property
    @abstractmethod
    def cgroup_driver(self) -> Setting:
        """What a pod that names no runtime class gets."""

    @property
    def handler_drivers(self) -> dict[str, Setting]:
        """The drivers of the other runc-based handlers, by name."""
        return {}

    @property
    def reported_driver(self) -> Setting | None:
        """Its answer to the kubelet's RuntimeConfig call; None for a release that has no such call."""
        return None

    @property
    def sandbox_image(self) -> Setting | None:
        """The pause image, where the runtime chooses it and we know which."""
        return None

    @property
    def store(self) -> dict[str, str]:
        """The settings that say where and how it keeps containers and images, with their usual defaults."""
        return {}

    @property
    @abstractmethod
    def references(self) -> list[Reference]:
        """The programs and files that its settings name."""

    @abstractmethod
    def cni(self, kubelet: Daemon) -> CniSettings | None:
        """None when pods get their network without CNI."""

    @abstractmethod
    def set_driver(self, files: Snapshot, driver: str) -> None:
        """Edits the place that wins, for every runc-based handler. Changes nothing when all is right already."""

    @property
    @abstractmethod
    def settings(self) -> dict[str, Setting]:
        """Every effective setting that a file or flag gives, by dotted name. Values may be secret."""

    @property
    def ready_when_started(self) -> bool:
        """Whether systemd counts it as started only once it answers the kubelet."""
        return self.unit.value("Service", "Type").startswith("notify")

    @property
    def own_oom_score(self) -> int:
        """The score that it gives itself, whatever its unit says."""
        return 0
