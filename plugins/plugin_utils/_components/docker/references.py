"""The programs and files that dockerd's settings name, and how the shim in front of it calls CNI."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ....module_utils._collect.paths import Paths
from ....module_utils._core.origin import Origin, Setting
from ..base.cni_settings import BIN_DIR, CONF_DIR, CniSettings
from ..base.flags import Flags
from ..base.references import Kind, Reference, search_path

if TYPE_CHECKING:
    from .runtime import Docker

PREFETCH = Paths(programs=("runc",), followed=("/etc/docker/daemon.json",))
_FILES: dict[str, Kind] = {
    "seccomp-profile": "json",
    "tlscacert": "certificate",
    "tlscert": "certificate",
    "tlskey": "key",
}


def _runtimes(docker: Docker) -> dict[str, Setting]:
    written = docker.document.data.get("runtimes")
    found = {"runc": Setting("runc", Origin())}
    for name in written if isinstance(written, dict) else ():
        if isinstance(path := docker.document.get(("runtimes", name, "path")), str) and path:
            found[name] = Setting(path, docker.origin("runtimes", name, "path"))
    for flag in docker.flags.every("add-runtime"):
        name, _, path = (flag.value or "").partition("=")
        found |= {name.strip().lower(): Setting(path.strip(), flag.origin)} if path.strip() else {}
    return found


def references(docker: Docker) -> Iterator[Reference]:
    chosen, folders = docker.text_option("default-runtime"), search_path(docker)
    for name, path in _runtimes(docker).items():
        is_default = name == (chosen.value if chosen else "runc")
        effect = "no pod can start" if is_default else "no container that asks for it can start"
        role, severity = f"Docker's runtime {name}", "error" if is_default else "info"
        yield Reference("program", path.value, role, path.origin, effect, severity, folders=folders)
    uses_tls = any(docker.document.data.get(key) or docker.flags.value(key) == "true" for key in ("tls", "tlsverify"))
    for key, kind in _FILES.items():
        given = docker.text_option(key)
        if given and given.value.startswith("/") and (uses_tls or not key.startswith("tls")):
            yield Reference(
                kind, given.value, f"Docker's {key}", given.origin, "dockerd does not start", part="runtime"
            )


def cni_settings(shim: Flags, newest_spec: tuple[int, ...], default_plugin: str) -> CniSettings | None:
    """network/cni/cni.go in dockershim, and in cri-dockerd, which took it over with its flags."""
    plugin, folders = shim.value("network-plugin"), shim.last("cni-bin-dir")
    if (default_plugin if plugin is None else plugin) != "cni":
        return None
    return CniSettings(
        shim.value("cni-conf-dir") or CONF_DIR,
        tuple((folders.value or "").split(",")) if folders else (BIN_DIR,),
        newest_spec,
        skips_broken=True,
        runs_loopback=True,
    )
