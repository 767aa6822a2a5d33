"""CRI-O as the kubelet's runtime."""

from __future__ import annotations

from ....module_utils._collect.paths import Paths
from ....module_utils._core.errors import NodereadyError
from ....module_utils._core.origin import Setting
from ....module_utils._cri.probe import socket_path
from ....module_utils._fs.snapshot import Snapshot
from ..base.cni_settings import CniSettings
from ..base.daemon import Daemon
from ..base.references import Reference
from ..base.runtime import Runtime
from .config import CONMON, DEFAULT_FILE, DEFAULT_FOLDER, MANAGER, CrioConfig
from .edits import set_setting
from .references import cni_settings, references

PREFETCH = Paths(read=(DEFAULT_FILE,), tree=(DEFAULT_FOLDER,))

_STORE = {
    "root": "/var/lib/containers/storage",
    "runroot": "/run/containers/storage",
    "storage_driver": "overlay",
    "imagestore": "",
}


class Crio(CrioConfig, Runtime):
    @property
    def socket(self) -> str:
        try:
            listen = self.setting(("crio", "api", "listen"))
        except NodereadyError:
            listen = None
        return socket_path(str(listen.value)) if listen else super().socket

    @property
    def sandbox_image(self) -> Setting | None:
        return self.setting(("crio", "image", "pause_image"))

    @property
    def store(self) -> dict[str, str]:
        given = {key: self.setting(("crio", key)) for key in _STORE}
        return {key: str(each.value) if each and each.value else _STORE[key] for key, each in given.items()}

    @property
    def references(self) -> list[Reference]:
        return list(references(self))

    def cni(self, kubelet: Daemon) -> CniSettings:
        return cni_settings(self)

    def set_driver(self, files: Snapshot, driver: str) -> None:
        """`pod` is the one place for conmon that every release takes with either driver."""
        if self.on(files).cgroup_driver.value != driver:
            set_setting(self.on(files), MANAGER, driver)
            if self.on(files).refused_monitor_cgroups:
                set_setting(self.on(files), CONMON, "pod")


MODELS = (Crio,)
