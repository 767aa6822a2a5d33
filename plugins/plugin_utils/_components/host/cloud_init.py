"""cloud-init's stages, by the units that are there: the version does not tell which layout a distribution ships."""

from __future__ import annotations

from ....module_utils._collect.paths import Paths
from ..base.machine import Machine

FINAL_STAGE = "cloud-final.service"
FILES_WRITTEN = "cloud-config.target"
PREFETCH = Paths(
    stat=("/etc/cloud/cloud-init.disabled",),
    units=(
        FINAL_STAGE,
        FILES_WRITTEN,
        "cloud-init.target",
        "cloud-config.service",
        "cloud-init.service",
        "cloud-init-network.service",
    ),
)


class CloudInit:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine

    @property
    def installed(self) -> bool:
        return self.machine.units.exists(FINAL_STAGE)

    @property
    def enabled(self) -> bool:
        """Whether the next boot reaches the stage that runs `runcmd`."""
        return self.machine.boot.starts(FINAL_STAGE) and not self.machine.boot.cloud_init_switched_off

    @property
    def network_stage(self) -> str:
        """The unit that runs `bootcmd` and `write_files`."""
        renamed = "cloud-init-network.service"
        return renamed if self.machine.units.exists(renamed) else "cloud-init.service"
