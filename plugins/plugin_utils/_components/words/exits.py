"""From the way that systemd says a service ended to the line of its unit that can have ended it."""

from __future__ import annotations

import re
from contextlib import suppress

from ....module_utils._core.errors import NodereadyError
from ....module_utils._core.origin import Origin
from ..base.daemon import Daemon

# systemd.exec(5), "Process Exit Codes", and the results in systemd.service(5). On cgroup v1 an OOM kill is just a KILL.
_DIRECTIVES = {
    r"200/CHDIR": ("WorkingDirectory",),
    r"209/STDOUT": ("StandardOutput",),
    r"216/GROUP": ("Group", "SupplementaryGroups"),
    r"217/USER": ("User",),
    r"226/NAMESPACE": ("ReadWritePaths", "ReadOnlyPaths", "InaccessiblePaths", "BindPaths", "BindReadOnlyPaths"),
    r"31/SYS": ("SystemCallFilter",),
    r"Watchdog|'watchdog'": ("WatchdogSec",),
    r"runtime time limit": ("RuntimeMaxSec",),
    r"timed out|'timeout'": ("TimeoutStartSec", "TimeoutSec"),
    r"oom-kill|OOM|9/KILL": ("MemoryMax", "MemoryLimit"),
}


def directive_behind(daemon: Daemon, ending: str) -> Origin | None:
    with suppress(NodereadyError):
        keys = next((keys for pattern, keys in _DIRECTIVES.items() if re.search(pattern, ending)), ())
        lines = [daemon.unit.last("Service", key) for key in keys]
        if not keys and "Control process exited" in ending:
            steps = (each for key in ("ExecStartPre", "ExecStartPost") for each in daemon.unit.listed("Service", key))
            lines = [each for each in steps if not each.value.startswith("-")]
        written = [each.origin for each in lines if each and each.value not in ("", "infinity", "0")]
        return written[0] if len(written) == 1 else None
    return None
