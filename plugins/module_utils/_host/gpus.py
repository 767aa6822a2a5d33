"""A reload of systemd rewrites the containers' device rules without the GPUs that NVIDIA's hook gave them."""

from __future__ import annotations

import os
import re


def runs_nvidia_containers(proc: str = "/proc") -> bool:
    """Whether a process in a container's cgroup was given an NVIDIA device."""
    for pid in filter(str.isdigit, os.listdir(proc)):
        try:
            if not os.path.lexists(f"{proc}/{pid}/root/dev/nvidiactl"):
                continue
            with open(f"{proc}/{pid}/cgroup", encoding="utf-8", errors="replace") as stream:
                if re.search(r"kubepods|docker[-/][0-9a-f]{12}|libpod-|nerdctl-", stream.read()):
                    return True
        except OSError:
            continue
    return False
