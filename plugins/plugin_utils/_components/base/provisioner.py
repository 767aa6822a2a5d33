"""The tool that set a node up. Each is a subclass in a file of `provisioners/`, and is found by being there."""

from __future__ import annotations

import fnmatch
import importlib
import pkgutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, ClassVar, Literal

from ....module_utils._core.errors import Unreadable
from ....module_utils._core.version import Version
from ....module_utils._host.daemons import DAEMONS, Known
from .. import provisioners
from .bundle import NOT_COLLECTED
from .steps import Call, Fault, Step, UserDataPart

if TYPE_CHECKING:
    from ..kubelet.model import Kubelet
    from .machine import Machine
    from .runtime import Runtime

Part = Literal[
    "kubelet",  # its flags and configuration, so that an image's own files are not the last word
    "runtime",  # its configuration
    "programs",  # the kubelet's program, and what the runtime runs
    "cni",  # plugins and their configuration
    "images",
    "kernel",  # modules and parameters
    "credentials",
    "start",  # it starts the daemons at every boot, so they need not be enabled
]
# What no image has, whoever joins it.
AFTER_JOINING: frozenset[Part] = frozenset({"cni", "images", "credentials"})
WHOLE_CONFIGURATION: frozenset[Part] = AFTER_JOINING | {"kubelet", "runtime", "kernel"}


@dataclass(frozen=True)
class Regenerated:
    patterns: tuple[str, ...]
    # Completes "It is written again ...".
    when: str
    source: str
    # False when an edit would not even outlast a restart or a boot, or does harm, so that we refuse to make it.
    editable: bool = True

    def covers(self, path: str) -> bool:
        return any(fnmatch.fnmatchcase(path, pattern) for pattern in self.patterns)

    def explain(self, path: str) -> str:
        return f"{path} is written again {self.when}; change {self.source}{' too' if self.editable else ''}."


class Provisioner:
    """By itself, a node that nothing we know has set up."""

    # How it is recognised. Of those that are, the highest rank wins.
    name: ClassVar[str] = "unknown"  # `layout` in results
    title: ClassVar[str] = "the tool that joins the node"  # in messages
    marks: ClassVar[tuple[str, ...]] = ()  # paths, of which one is enough
    rank: ClassVar[int] = 50

    # Where its daemons and settings are.
    daemons: ClassVar[Mapping[str, Known]] = {}  # those that it brings, for the collector to look for
    kubelet_class: ClassVar[type[Kubelet] | None] = None
    kubelet_source: ClassVar[str] = "its configuration"  # where a user changes an embedded kubelet
    registry_source: ClassVar[str] = "its configuration"  # and the registries of an embedded runtime
    pki: str = "/etc/kubernetes/pki"  # the control plane's certificates
    credentials: ClassVar[tuple[str, ...]] = ()  # patterns, beside kubeadm's; no image may hold one
    control_plane_units: ClassVar[tuple[str, ...]] = ()
    uses_kubeadm: ClassVar[bool] = True
    joins_at_boot: ClassVar[bool] = True  # False when kubeadm is run from outside, on a node that is up
    # Its build of the kubelet takes any label, and only logs a feature gate that it does not know.
    lenient_kubelet: ClassVar[bool] = False
    spare_handlers: ClassVar[tuple[str, ...]] = ()  # of the runtime: it writes them on every node, without a driver

    # What it regenerates.
    regenerated: tuple[Regenerated, ...] = ()
    copied_from: ClassVar[Mapping[str, str]] = {}  # a file, and the one that the first boot copies over it
    renews_credentials: ClassVar[bool] = False  # the kubelet's, at every start
    butane_variant: ClassVar[str] = ""  # Butane's name for it, if it takes a repair as a MachineConfig
    shares_kubelet_config: ClassVar[bool] = False  # it comes from the cluster's kubelet-config ConfigMap

    # What its first boot supplies.
    supplies: ClassVar[frozenset[Part]] = AFTER_JOINING
    configured_mark: ClassVar[str] = ""  # a file that shows that it has written the daemons' settings
    orders_boot: ClassVar[bool] = False  # it decides for itself when the runtime starts
    replaces_kubelet_unit: ClassVar[bool] = False  # the kubelet.service of an image is only a placeholder
    ships_kubeconfig: ClassVar[bool] = False  # so does the kubeconfig of an image
    linked_sockets: ClassVar[tuple[str, ...]] = ()  # names that it links to the runtime's socket

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.files = machine.files

    def is_present(self) -> bool:
        return any(map(self.files.exists, self.marks))

    def carries_the_kubelet(self, units: Iterable[str]) -> bool:
        """Whether one of its units is there. Beside a kubelet.service, the boot must start it too."""
        machine = self.machine
        present = [unit for unit in units if machine.units.exists(unit)]
        return bool(present) and (not machine.units.exists("kubelet.service") or any(map(machine.boot.starts, present)))

    @property
    def runtime_class(self) -> type[Runtime] | None:
        """None when the kubelet's endpoint tells."""
        return None

    @property
    def own_version(self) -> Version | None:
        """That of the kubelet which it carries, where the collector cannot read it from a program or a package."""
        return None

    @property
    def starts_daemons(self) -> bool:
        return "start" in self.supplies

    @property
    def needs_gate(self) -> bool:
        """Whether the boot may run kubeadm, which must then wait for the runtime."""
        return self.uses_kubeadm and self.joins_at_boot

    def files_read_by(self, unit: str) -> list[str]:
        """Its own, which the unit of its kubelet reads when it starts."""
        return []

    @property
    def runs_control_plane(self) -> bool:
        """As a service of its own. Static pods are not asked about here."""
        return any(map(self.machine.boot.starts, self.control_plane_units))

    def regenerates(self, path: str) -> Regenerated | None:
        return next((each for each in self.regenerated if each.covers(path)), None)

    def faults(self) -> Iterator[Fault]:
        """In its own settings. The kubelet's and the runtime's are judged by their checks."""
        return iter(())

    def reads(self, part: UserDataPart) -> bool:
        """Whether a part of the user data is meant for it, and not for cloud-init."""
        return False

    def read_user_data(self, parts: Sequence[UserDataPart]) -> Iterator[Step]:
        """What it does with the user data before cloud-init runs. It is given every part."""
        return iter(())

    def run(self, call: Call) -> Iterator[Step]:
        """What one of its own programs does. For any other it yields nothing."""
        return iter(())

    def is_identity(self, path: str) -> bool:
        """False for a usual place of a machine id or a credential that an image may fill here."""
        return True


@cache
def every_provisioner() -> tuple[type[Provisioner], ...]:
    """The highest rank first. A file or folder whose name starts with `_` holds what several of them share."""
    names = (each.name for each in pkgutil.iter_modules(provisioners.__path__) if not each.name.startswith("_"))
    modules = (importlib.import_module(f"{provisioners.__name__}.{name}") for name in names)
    classes = {each for module in modules for each in vars(module).values() if isinstance(each, type)}
    found = (each for each in classes if issubclass(each, Provisioner) and each.name != Provisioner.name)
    return tuple(sorted(found, key=lambda each: (-each.rank, each.name)))


@cache
def known_daemons() -> dict[str, Known]:
    """The kubelet, the runtimes, and those that provisioners bring."""
    return DAEMONS | {key: known for each in every_provisioner() for key, known in each.daemons.items()}


def carried_sockets() -> dict[str, str]:
    """By the program that carries the runtime."""
    carriers = (known for key, known in known_daemons().items() if key not in DAEMONS and known.socket)
    return {program: known.socket for known in carriers for program in known.programs}


def provisioner_of(machine: Machine) -> Provisioner:
    candidates = (each(machine) for each in every_provisioner())
    return next((each for each in candidates if _is_seen(each)), None) or Provisioner(machine)


def _is_seen(provisioner: Provisioner) -> bool:
    """No bundle holds every provisioner's files, so one is known by those that it does hold."""
    try:
        return provisioner.is_present()
    except Unreadable as problem:
        if problem.cause != NOT_COLLECTED:
            raise
        return False
