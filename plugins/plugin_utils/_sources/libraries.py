"""The optional libraries that read disks. They are loaded only for a source that needs them."""

from __future__ import annotations

import importlib
import shlex
import sys
from typing import Any

from .limits import BadSource

ZSTD = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
PACKAGES = (
    *(f"dissect.{name}" for name in ("hypervisor", "volume", "extfs", "xfs", "btrfs", "fat", "squashfs")),
    *([ZSTD] if ZSTD.startswith("backports") else []),
)


def library(module: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError:
        command = shlex.join([sys.executable, "-m", "pip", "install", *PACKAGES])
        raise BadSource(
            f"reading it needs {'.'.join(module.split('.')[:2])} on the controller. Run: {command} "
            "(the dissect libraries are under the AGPL-3.0-or-later licence)"
        ) from None
