"""A daemon's variables, with those that systemd gives every service."""

from __future__ import annotations

from ....module_utils._core.origin import Setting
from ..base.daemon import Daemon


def environment_of(daemon: Daemon) -> dict[str, Setting]:
    """Values may be secret."""
    return {name: Setting(each.value.text, each.origin) for name, each in daemon.launch.variables.items()}
