"""Where kubeadm's output ends up when nothing of ours ran it, and reading the end of a log."""

from __future__ import annotations

import os

from .._core.errors import FileProblem
from .._fs.source import Source

CLOUD_INIT_OUTPUT = "/var/log/cloud-init-output.log"
KUBEADM_UNIT_PATH = "/etc/systemd/system/kubeadm.service"
GAVE_UP = "error execution phase "
_TAIL_BYTES = 256 * 1024


def tail(files: Source, path: str) -> list[str]:
    """The last lines of a log of any size; none if it cannot be read."""
    try:
        with files.open(path) as stream:
            stream.seek(max(0, stream.seek(0, os.SEEK_END) - _TAIL_BYTES))
            return stream.read(_TAIL_BYTES).decode("utf-8", "replace").splitlines()
    except (FileProblem, OSError):
        return []
