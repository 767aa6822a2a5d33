"""A daemon's variables, with those that systemd gives every service (systemd-system.conf(5))."""

from __future__ import annotations

import shlex
from contextlib import suppress

from ....module_utils._collect.paths import Paths
from ....module_utils._core.origin import Setting
from ....module_utils._host.conf_files import conf_files
from ..base.daemon import Daemon
from ..base.line_edits import numbered_lines

_MAIN_FILE, _FOLDER = "/etc/systemd/system.conf", "systemd/system.conf.d"
PREFETCH = Paths(read=(_MAIN_FILE,), conf=(_FOLDER,))


def environment_of(daemon: Daemon) -> dict[str, Setting]:
    """Values may be secret."""
    files, found = daemon.files, dict[str, Setting]()
    for origin, line in (
        each for path in (_MAIN_FILE, *conf_files(files, _FOLDER)) for each in numbered_lines(files, path)
    ):
        key, _, value = (part.strip() for part in line.partition("="))
        if key == "DefaultEnvironment":
            with suppress(ValueError):  # systemd skips a line with an open quote.
                pairs = [word.partition("=") for word in shlex.split(value)]
                found = found | {name: Setting(text, origin) for name, _, text in pairs} if value else {}
    return found | {name: Setting(each.value.text, each.origin) for name, each in daemon.launch.variables.items()}
