"""The kernel command line that a disk will boot with, from its boot loader's files."""

from __future__ import annotations

import re
from typing import Iterator, NamedTuple

from .._core.origin import Origin
from .._fs.files import Files

_GRUB_MENUS = ("/boot/grub/grub.cfg", "/boot/grub2/grub.cfg")
_GRUB_VARIABLES = ("/boot/grub2/grubenv", "/boot/grub/grubenv")
_FLATCAR = ("/oem/grub.cfg", "/usr/share/oem/grub.cfg")


class CommandLine(NamedTuple):
    words: tuple[str, ...]
    origin: Origin

    def value(self, name: str) -> str | None:
        """The last value; "1" for a bare name. The kernel reads - and _ alike."""
        wanted = name.replace("-", "_")
        pairs = (word.partition("=") for word in reversed(self.words))
        return next((value if equals else "1" for key, equals, value in pairs if key.replace("-", "_") == wanted), None)


def _matches(files: Files, paths: list[str] | tuple[str, ...], pattern: str) -> Iterator[CommandLine]:
    for path in filter(files.is_file, paths):
        for number, line in enumerate((files.read_text(path) or "").split("\n"), 1):
            match = re.match(pattern, line.strip())
            if match:
                yield CommandLine(tuple(re.sub("[\"']", " ", match.group(1)).split()), Origin(path, number))


def _joined(lines: list[CommandLine]) -> CommandLine | None:
    return CommandLine(tuple(word for line in lines for word in line.words), lines[-1].origin) if lines else None


def _boot_entries(files: Files) -> list[str]:
    """Boot Loader Specification entries, the default first: the saved one, else the newest."""
    saved = [word for line in _matches(files, _GRUB_VARIABLES, "saved_entry=(.*)") for word in line.words]

    def rank(path: str) -> tuple[bool, list[int]]:
        return any(path.endswith(f"/{name}.conf") for name in saved), [int(n) for n in re.findall(r"\d{1,9}", path)]

    return sorted((p for p in files.glob("/boot/loader/entries/*.conf") if "rescue" not in p), key=rank, reverse=True)


def next_kernel_image(files: Files) -> CommandLine | None:
    """Its first word is the path of the kernel that the boot loader starts."""
    entry = _matches(files, _boot_entries(files)[:1], r"linux\s+(\S+)")
    return next(entry, None) or next(_matches(files, _GRUB_MENUS, r"linux(?:16|efi)?\s+(\S+)"), None)


def next_command_line(files: Files) -> CommandLine | None:
    """None when the disk has no boot loader configuration that we can read."""
    entry = _joined(list(_matches(files, _boot_entries(files)[:1], r"options\s(.*)")))
    if entry and any("kernelopts" in word for word in entry.words):
        return _joined([entry, *_matches(files, _GRUB_VARIABLES, "kernelopts=(.*)")])
    menu = entry or next(_matches(files, _GRUB_MENUS, r"linux(?:16|efi)?\s+\S+(.*)"), None)
    # /boot is often a partition that is not mounted, so fall back on what its files are generated from.
    sources = ["/etc/default/grub", *files.glob("/etc/default/grub.d/*.cfg")]
    return (
        menu
        or _joined(list(_matches(files, _FLATCAR, "set linux_append=(.*)")))
        or _joined(list(_matches(files, sources, "GRUB_CMDLINE_LINUX(?:_DEFAULT)?=(.*)")))
        or _joined(list(_matches(files, ["/etc/kernel/cmdline"], "([^#].*)")))
    )
