"""The facts that files do not give. `node.fact(DNS)` on the controller has the type that the probe returns."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Callable, Generic, NamedTuple, TypeVar

from .._core.errors import Undecidable
from .._fs.source import Source
from .._host.daemons import Known
from .._kubeadm.last_run import last_run
from .._systemd.units import Units
from .backups import interrupted, old_contents
from .dns import ask_nameservers, observe_dns
from .first_boot import cloud_init_settings, ignition_of, kept_user_data
from .host import built_in_modules, observe_kernel
from .recorder import Recorder
from .versions import find_helper_versions, find_versions

if TYPE_CHECKING:
    from .live import Live

T = TypeVar("T")


class Context(NamedTuple):
    """What a probe works with."""

    files: Recorder  # whatever is read here goes to the controller
    disk: Source  # whatever is read here stays on the node
    units: Units
    booted: bool  # the root is /, and systemd runs it
    daemons: dict[str, Known]
    programs: dict[str, str]
    options: dict[str, Any]
    asked_for: list[str]  # the files that the controller wanted beside the usual ones


class Probe(Generic[T]):
    """`observe` gives JSON's types only. A NodereadyError from it becomes the reason why the fact is unknown."""

    def __init__(self, name: str, observe: Callable[[Context], T]) -> None:
        self.name, self.observe = name, observe


def _live(context: Context) -> Live | None:
    if context.disk.is_live and not context.booted:
        raise Undecidable("systemd is not running here")
    if not context.booted:
        return None
    from .live import observe  # With the CRI client, which a disk has no use for.

    return observe(context.units, context.daemons, context.options)


VERSIONS = Probe("versions", lambda context: find_versions(context.disk, context.programs, context.daemons))
HELPER_VERSIONS = Probe(
    "helper_versions", lambda context: find_helper_versions(context.disk, context.files.executables)
)
LIVE = Probe("live", _live)
INTERRUPTED = Probe("interrupted", lambda context: interrupted(context.disk))
OLD_CONTENTS = Probe(
    "old_contents", lambda context: old_contents(context.disk) if context.options.get("backups") else {}
)
DNS = Probe("dns", lambda context: observe_dns(context.files, context.disk, context.booted))
LOOKUPS = Probe("lookups", lambda context: ask_nameservers(context.disk, context.asked_for, context.options))
KERNEL = Probe("kernel", lambda context: observe_kernel(context.disk) if context.booted else None)
BUILT_IN_MODULES = Probe("built_in_modules", lambda context: built_in_modules(context.disk))
BOOTSTRAP = Probe("bootstrap", lambda context: last_run(context.disk, context.booted))
CLOUD_INIT = Probe("cloud_init", lambda context: cloud_init_settings(context.disk, context.units))
IGNITION = Probe("ignition", lambda context: ignition_of(context.disk, context.options))
KEPT_USER_DATA = Probe(
    "kept_user_data", lambda context: kept_user_data(context.disk, context.files, context.units, context.options)
)

PROBES: list[Probe[Any]] = [each for each in list(globals().values()) if isinstance(each, Probe)]
