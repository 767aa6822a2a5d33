"""cloud-init's stages, by the units that are there: the version does not tell which layout a distribution ships."""

from __future__ import annotations

from ....module_utils._collect import first_boot
from ....module_utils._collect.paths import Paths
from ....module_utils._collect.probes import CLOUD_INIT
from ....module_utils._core.origin import Origin
from ....module_utils._systemd.graph import CLOUD_INIT_OFF_SWITCH
from ..base.machine import Machine

FINAL_STAGE = first_boot.FINAL_STAGE
FILES_WRITTEN = "cloud-config.target"
PREFETCH = Paths(
    stat=(CLOUD_INIT_OFF_SWITCH,),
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
    def why_off(self) -> tuple[str, Origin]:
        """For one that is not enabled."""
        line = self.machine.command_line
        if line and line.value("cloud-init") == "disabled":
            return f"cloud-init=disabled at {line.origin} switches it off", line.origin
        if self.machine.files.exists(CLOUD_INIT_OFF_SWITCH):
            return f"{CLOUD_INIT_OFF_SWITCH} switches it off", Origin(CLOUD_INIT_OFF_SWITCH)
        return "the boot does not start its final stage", Origin()

    def setting(self, key: str) -> tuple[list[str], Origin]:
        """The words of a key of the image's own configuration; none when it is not set."""
        stated = self.machine.fact(CLOUD_INIT).get(key)
        return (stated["words"], Origin(stated["path"], stated["line"])) if stated else ([], Origin())

    @property
    def network_stage(self) -> str:
        """The unit that runs `bootcmd` and `write_files`."""
        renamed = "cloud-init-network.service"
        return renamed if self.machine.units.exists(renamed) else "cloud-init.service"
