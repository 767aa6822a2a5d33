"""Installing what the lab needs, on a contributor's or CI's machine. A user's machine is only told."""

import os
import shutil

from lab import cache, host
from lab.shell import run


def prepare_host(more=None):
    """`more` maps further commands to their Debian packages."""
    install(host.TO_RUN | host.TO_BUILD | (more or {}))
    host.require(to_build=True)


def install(wanted):
    """Does nothing without apt-get and root."""
    with cache.locked("apt"):
        missing = host.missing_packages(wanted)
        if missing and shutil.which("apt-get") and not os.geteuid():
            print(f"lab: installing {' '.join(missing)}", flush=True)
            environment = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
            # One unreachable source must not stop the install; a missing package still will.
            run("apt-get", "update", check=False)
            command = ("apt-get", "-o", "DPkg::Lock::Timeout=300", "install", "--yes", "--no-install-recommends")
            run(*command, *missing, env=environment, timeout=900)
