"""The files of a drop-in directory such as sysctl.d, in the order that systemd's tools and kmod read them."""

from __future__ import annotations

import posixpath

from .._fs.files import Files, to_bytes

# Strongest first. /run is left out: what it holds is gone after a reboot.
PREFIXES = ("/etc", "/usr/local/lib", "/usr/lib", "/lib")


def conf_files(files: Files, folder: str, suffix: str = ".conf") -> list[str]:
    """Sorted by name across the prefixes. Of two files with one name only the stronger counts."""
    found: dict[str, str] = {}
    for prefix in PREFIXES:
        for path in files.glob(f"{prefix}/{folder}/[!.]*{suffix}"):
            found.setdefault(posixpath.basename(path), path)
    return [found[name] for name in sorted(found, key=to_bytes) if files.is_file(found[name])]
