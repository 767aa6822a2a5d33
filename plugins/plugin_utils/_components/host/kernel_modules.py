"""Which kernel modules the boot loads, and which it cannot (modules-load.d(5), modprobe.d(5))."""

from __future__ import annotations

import re

from ....module_utils._collect import probes
from ....module_utils._collect.paths import Paths
from ....module_utils._core.origin import Origin
from ....module_utils._fs.snapshot import Snapshot
from ....module_utils._host.conf_files import conf_files
from ..base.line_edits import append_lines, numbered_lines
from ..node import Node
from .sysctl import HEADER

OWN_FILE = "/etc/modules-load.d/nodeready.conf"
_DOES_NOTHING = re.compile(r"(?:\S*/)?(?:true|false)|:|exit")
PREFETCH = Paths(stat=(OWN_FILE,), conf=("modules-load.d", "modprobe.d"))


def _is(name: str, module: str) -> bool:
    return name.replace("-", "_") == module


def _on_command_line(node: Node, module: str, *options: str) -> Origin | None:
    line = node.seen("reboot").command_line or node.command_line
    for option, _, names in (word.partition("=") for word in (line.words if line else ())):
        if line and option.replace("-", "_") in options and any(_is(name, module) for name in names.split(",")):
            return line.origin
    return None


def is_built_in(node: Node, module: str) -> bool:
    return module in node.fact(probes.BUILT_IN_MODULES)


def listed_at(node: Node, module: str) -> Origin | None:
    """Where systemd-modules-load is told to load it."""
    lines = (each for path in conf_files(node.files, "modules-load.d") for each in numbered_lines(node.files, path))
    listed = next((origin for origin, line in lines if _is(line.strip(), module)), None)
    return listed or _on_command_line(node, module, "modules_load", "rd.modules_load")


def probed_at(node: Node, module: str) -> Origin | None:
    """Where the runtime's or the kubelet's unit runs modprobe for it, as containerd's does for overlay."""
    commands = (each for daemon in node.daemons for each in daemon.unit.listed("Service", "ExecStartPre"))
    return next((each.origin for each in commands if "modprobe" in each.value and module in each.value.split()), None)


def blocked_at(node: Node, module: str) -> Origin | None:
    """`blacklist` stops systemd-modules-load and loading on demand, but not a plain modprobe."""
    for path in conf_files(node.files, "modprobe.d"):
        for origin, line in numbered_lines(node.files, path):
            command, name, action, *_ = [*line.split(), "", ""]
            replaced = command == "install" and _DOES_NOTHING.fullmatch(action)
            if _is(name, module) and (replaced or (command == "blacklist" and not probed_at(node, module))):
                return origin
    options = ["module_blacklist"] + ([] if probed_at(node, module) else ["modprobe.blacklist"])
    return _on_command_line(node, module, *options)


def load_at_boot(module: str, files: Snapshot) -> None:
    append_lines(files, OWN_FILE, [module], HEADER)
