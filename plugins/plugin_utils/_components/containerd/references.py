"""The programs and files that containerd's settings name."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from dataclasses import replace

from ....module_utils._collect.paths import Paths
from ....module_utils._core.origin import Origin
from ..base.cni_settings import BIN_DIR, CONF_DIR, CniSettings
from ..base.leaves import Leaf, tables, under, value_of
from ..base.references import Kind, Reference
from .config import Config, Handler
from .releases import LINUX_V1
from .schema import has_key, is_carried_over

PREFETCH = Paths(
    programs=("runc", "containerd-shim-runc-v2", "containerd-shim"),
    followed=("/etc/containerd/config.toml", "/etc/containerd/conf.d"),
)
_DEBIAN_BIN_DIR = "/usr/lib/cni"
_TLS_FILES: dict[str, Kind] = {"ca_file": "certificate", "cert_file": "certificate", "key_file": "key"}


def references(config: Config, folders: tuple[str, ...], own_folder: str) -> Iterator[Reference]:
    """`folders` is containerd's PATH."""
    for handler in (each for each in config.handlers.values() if each.type):
        for reference in _of_handler(config, handler, folders, own_folder):
            yield reference if handler.name == config.default_name else _only_on_request(reference, handler)
    cri = under(config.leaves, "cri")
    for handler in config.handlers.values() if has_key(config.release, "base_runtime_spec") else ():
        if spec := _text(handler.leaves.get(("base_runtime_spec",))):
            role = f"the base_runtime_spec of the handler {handler.name}"
            path = posixpath.join(config.loader.folder, spec.value)
            yield Reference(
                "json", path, role, spec.origin, "the CRI plugin does not load", if_absent="", part="runtime"
            )
    if template := _text(cri.get(("cni", "conf_template"))):
        effect = "containerd writes no CNI configuration"
        yield Reference(
            "file", template.value, "conf_template", template.origin, effect, "warning", "pod_network", part="cni"
        )
    for leaves in tables(cri, "registry", "configs").values() if has_key(config.release, "tls") else ():
        for key, kind in _TLS_FILES.items():
            if leaf := _text(leaves.get(("tls", key))):
                effect = "every pull from that registry fails"
                yield Reference(
                    kind, leaf.value, f"a registry's {key}", leaf.origin, effect, "warning", "images", part="runtime"
                )


def _text(leaf: Leaf | None) -> Leaf | None:
    return leaf if leaf and leaf.value and isinstance(leaf.value, str) else None


def shim_name(runtime_type: str) -> str:
    """resolveRuntimePath in core/runtime/v2/shim_manager.go."""
    if runtime_type == LINUX_V1:
        return "containerd-shim"
    return runtime_type if "/" in runtime_type else "-".join(("containerd-shim", *runtime_type.split(".")[-2:]))


def _of_handler(config: Config, handler: Handler, folders: tuple[str, ...], own_folder: str) -> Iterator[Reference]:
    def program(role: str, name: str, origin: Origin, places: tuple[str, ...]) -> Reference:
        return Reference(
            "program", name, f"{role} of the handler {handler.name}", origin, "no pod can start", folders=places
        )

    given = _text(handler.leaves.get(("runtime_path",))) if config.release.uses_runtime_path else None
    beside = tuple(dict.fromkeys((*folders, own_folder)))
    if given:
        yield program("the runtime_path", shim_name(given.value), given.origin, beside)
    elif not (config.release.is_2 and handler.runs_runc and handler.type != config.release.runc_type):
        origin = Origin() if handler.runs_runc else handler.leaves[("runtime_type",)].origin
        yield program("the shim", shim_name(handler.type), origin, beside)
    if handler.runs_runc:
        key = config.option_spellings(handler.name, handler.leaves, "BinaryName")[0]
        chosen = _text(handler.leaves.get(("options", key)) or handler.leaves.get(("runtime_engine",)))
        if chosen:
            yield program("the BinaryName", chosen.value, chosen.origin, folders)
        else:
            yield program("the OCI runtime", "runc", Origin(), folders)


def _only_on_request(reference: Reference, handler: Handler) -> Reference:
    """Stock files name handlers that nobody installs. A path that someone wrote shows that the handler is meant."""
    effect = f"no pod of a RuntimeClass with the handler {handler.name} can start"
    return replace(
        reference, effect=effect, severity="warning", if_absent="warning" if "/" in reference.name else "info"
    )


def cni_settings(config: Config, build: str) -> CniSettings:
    """internal/cri/server/service_linux.go. `build` is the version as its package spells it."""
    release, cni = config.release, under(config.leaves, "cri", "cni")
    default = config.handlers.get(config.default_name)
    own = default.leaves if default and has_key(release, "cni_conf_dir") else {}
    own_folder = value_of(own, "cni_conf_dir")
    single = cni.get(("bin_dir",))
    one = _text(single) if single and (has_key(release, "bin_dir") or is_carried_over(single)) else None
    many = cni.get(("bin_dirs",)) if has_key(release, "bin_dirs") else None
    folders: tuple[str, ...]
    if one:
        folders = (one.value,)
    elif many and many.value:
        folders = tuple(map(str, many.value))
    else:
        folders = _default_bin_dirs(config, build)
    return CniSettings(
        str(own_folder or value_of(cni, "conf_dir") or CONF_DIR),
        folders,
        # containernetworking/cni in go.mod.
        (1, 1, 0) if release.is_2 else (1, 0, 0) if release.version >= (1, 6) else (0, 4, 0),
        skips_broken=False,
        runs_loopback=not (release.is_2 and value_of(cni, "use_internal_loopback")),
        count=int((own_folder and value_of(own, "cni_max_conf_num")) or value_of(cni, "max_conf_num", default=1)),
        reads_plugin_files=release.version >= (2, 1),
    )


def _default_bin_dirs(config: Config, build: str) -> tuple[str, ...]:
    """Seen in `containerd config default` of Debian's 1.6.20, 1.7.24 and 2.1.9, whose versions hold `ds`."""
    if "ds" not in build or config.release.version < (1, 7):
        return (BIN_DIR,)
    return (_DEBIAN_BIN_DIR, BIN_DIR) if config.release.is_2 else (_DEBIAN_BIN_DIR,)
