"""The programs and files that CRI-O's settings name (Validate in pkg/config/config.go)."""

from __future__ import annotations

from collections.abc import Iterator

from ....module_utils._collect.paths import Paths
from ....module_utils._core.origin import Origin, Setting
from ..base.cni_settings import BIN_DIR, CONF_DIR, CniSettings
from ..base.leaves import Leaves, value_of
from ..base.references import Kind, Reference, search_path
from ..tables.table import CRIO
from .config import CRUN_BY_DEFAULT_FROM, DEFAULT_FILE, DEFAULT_FOLDER, DEFAULT_HANDLER, MONITOR_CGROUP_FROM, CrioConfig

PREFETCH = Paths(programs=("runc", "crun", "conmon", "pinns"), followed=(DEFAULT_FILE, DEFAULT_FOLDER))
_NO_START = "CRI-O does not start"
_FILES: tuple[tuple[str, str, Kind, str, str], ...] = (
    ("runtime", "blockio_config_file", "file", _NO_START, "runtime"),
    ("image", "signature_policy", "file", "every pull fails", "images"),
)


def _given(crio: CrioConfig, table: str, key: str) -> Setting | None:
    found = crio.setting(("crio", table, key))
    return found if found and found.value else None


def _own(handler: Leaves, key: str) -> Setting | None:
    return handler[(key,)].setting() if value_of(handler, key) else None


def references(crio: CrioConfig) -> Iterator[Reference]:
    folders, version = search_path(crio), crio.require_version()
    chosen = _given(crio, *DEFAULT_HANDLER[1:])
    default = chosen.value if chosen else "crun" if version >= CRUN_BY_DEFAULT_FROM else "runc"

    def program(role: str, name: str, given: Setting | None, origin: Origin | None = None) -> Reference:
        place = given.origin if given else origin or Origin()
        return Reference("program", str(given.value) if given else name, role, place, _NO_START, folders=folders)

    for name, handler in crio.handlers.items():
        path, role = _own(handler, "runtime_path"), f"the OCI runtime of the handler {name}"
        if name == default:
            yield program(role, name, path, chosen.origin if chosen else None)
        elif path and not value_of(handler, "inherit_default_runtime"):
            effect = f"CRI-O drops the handler {name}, and no pod of its RuntimeClass can start"
            yield Reference("program", str(path.value), role, path.origin, effect, "warning")
        # A handler without its runtime is dropped before its monitor is looked for.
        is_kept = name == default or (path and crio.files.exists(str(path.value)))
        if is_kept and value_of(handler, "runtime_type") in (None, "", "oci"):
            own = _own(handler, "monitor_path") if version >= MONITOR_CGROUP_FROM else None
            yield program("CRI-O's container monitor", "conmon", _given(crio, "runtime", "conmon") or own)
    yield program("CRI-O's namespace helper", "pinns", _given(crio, "runtime", "pinns_path"))
    for table, key, kind, effect, link in _FILES:
        if given := _given(crio, table, key):
            yield Reference(kind, str(given.value), f"CRI-O's {key}", given.origin, effect, link=link, part="runtime")
    zone = _given(crio, "runtime", "timezone") if "crio.runtime.timezone" in CRIO.at("keys", version) else None
    if zone and zone.value != "UTC" and str(zone.value).lower() != "local":
        zone_file = f"/usr/share/zoneinfo/{zone.value}"
        yield Reference("file", zone_file, "CRI-O's timezone", zone.origin, _NO_START, part="runtime")
    if given := _given(crio, "runtime", "rdt_config_file"):
        role, effect = "CRI-O's rdt_config_file", f"{_NO_START} on a processor with RDT"
        yield Reference("file", str(given.value), role, given.origin, effect, "warning", part="runtime")


def cni_settings(crio: CrioConfig) -> CniSettings:
    """loadNetworks in cri-o/ocicni, which brings up loopback itself."""
    folder, network = _given(crio, "network", "network_dir"), _given(crio, "network", "cni_default_network")
    many, one = _given(crio, "network", "plugin_dirs"), _given(crio, "network", "plugin_dir")
    listed = many.value if many else [BIN_DIR]
    folders = [*(listed if isinstance(listed, list) else str(listed).split(",")), *([one.value] if one else ())]
    version = crio.require_version()
    return CniSettings(
        str(folder.value) if folder else CONF_DIR,
        tuple(map(str, folders)),
        # containernetworking/cni in go.mod.
        (1, 1, 0) if version >= (1, 30) else (1, 0, 0) if version >= (1, 23) else (0, 4, 0),
        skips_broken=True,
        runs_loopback=False,
        network=str(network.value) if network else "",
        reads_plugin_files=version >= (1, 33),
    )
