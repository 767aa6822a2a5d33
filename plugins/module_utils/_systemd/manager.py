"""Talking to the running systemd."""

from __future__ import annotations

from typing import Iterable

from .._core.errors import NodereadyError, Undecidable
from .._core.process import Run, run
from .._fs.source import Source


def is_running(disk: Source) -> bool:
    """False for any root but /, and in a chroot, whose /run may be the build host's."""
    return disk.is_live and disk.is_dir("/run/systemd/system") and not disk.in_chroot


def show(units: Iterable[str], *properties: str, run: Run = run) -> list[dict[str, str]]:
    """The properties of each unit, in the order asked."""
    names = list(units)
    if not names:
        return []
    output = run("systemctl", "show", "--property=Id," + ",".join(properties), "--", *names)
    blocks = output.stdout.strip("\n").split("\n\n")
    if output.status or len(blocks) != len(names):
        raise Undecidable(f"systemctl show failed: {output.stderr.strip()}")
    return [_properties(block) for block in blocks]


def _properties(block: str) -> dict[str, str]:
    """A property printed on several lines keeps them all."""
    found: dict[str, str] = {}
    for line in block.split("\n"):
        name, _, value = line.partition("=")
        found[name] = f"{found[name]}\n{value}" if name in found else value
    return found


def reload() -> None:
    output = run("systemctl", "daemon-reload", timeout=90)
    if output.status:
        raise NodereadyError(f"the files were written, but systemctl daemon-reload failed: {output.stderr.strip()}")


def is_unit_path(path: str) -> bool:
    return "/systemd/system" in path
