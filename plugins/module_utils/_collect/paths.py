"""What the controller expects to need from a node. Each check and component declares its own as `PREFETCH`."""

from __future__ import annotations

from typing import Iterable, NamedTuple, Sequence


class Paths(NamedTuple):
    """A path may hold `*`. One that nobody declared costs another round trip, never a wrong answer."""

    read: Sequence[str] = ()
    stat: Sequence[str] = ()
    tree: Sequence[str] = ()  # folders, with every file beneath
    masked: Sequence[str] = ()  # files that mix settings with secrets
    conf: Sequence[str] = ()  # names such as sysctl.d, under /etc, /run and /usr/lib
    programs: Sequence[str] = ()  # names to find on PATH
    units: Sequence[str] = ()  # with their drop-ins and their place in the boot
    followed: Sequence[str] = ()  # settings files or folders of them, with whatever they name
    named: Sequence[tuple[str, str]] = ()  # what a usual place holds, in the words of named.py, and that place

    @classmethod
    def joined(cls, parts: Iterable[Paths]) -> Paths:
        return cls(*(sorted({each for part in field for each in part}) for field in zip(*parts)))
