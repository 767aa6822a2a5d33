"""Tools from Debian 13, unpacked in the lab's cache: a sos that knows containerd, and a mkfs that makes subvolumes."""

from pathlib import Path

from lab import cache
from lab.shell import run

PACKAGES = "btrfs-progs,sos"


def newer_tools() -> Path:
    def build(folder: Path) -> None:
        run("mmdebstrap", "--variant=extract", f"--include={PACKAGES}", "trixie", folder / "root", timeout=900)

    return cache.entry("newer-tools", PACKAGES, build) / "root"


def run_newer(program: str, *arguments: object) -> None:
    """With that release's own loader and libraries."""
    loader = next(newer_tools().glob("usr/lib/*-linux-gnu/ld-linux*"))
    run(loader, "--library-path", loader.parent, newer_tools() / program, *map(str, arguments))
