"""A node's files as the user data leaves them."""

from __future__ import annotations

from contextlib import suppress

from ...module_utils._core.errors import FileProblem, Unreadable
from ...module_utils._core.origin import Origin
from ...module_utils._fs.change import Content
from ...module_utils._fs.files import MAX_FILE_BYTES, Files
from ...module_utils._fs.snapshot import Snapshot
from ...module_utils._systemd.presets import install_links
from ...module_utils._systemd.units import Units

MAX_WRITES = 1000
PATH_MAX = 4096
_DISABLED = "/etc/systemd/system-preset/00-disabled-by-user-data.preset"


class FirstBootFiles(Snapshot):
    """Used as the base of a Snapshot, so that no plan or diff can hold what the user data writes."""

    def __init__(self, base: Files) -> None:
        super().__init__(base)
        # By real path: what last changed each file.
        self.writers: dict[str, Origin] = {}
        self._unknowable: set[str] = set()
        self._writes = 0
        # Files that kubeadm gets from the cluster. They stay absent here, so that the audit assumes its defaults.
        self.fetched: set[str] = set()

    def frozen(self) -> FirstBootFiles:
        other = FirstBootFiles(self.base)
        other.adopt(self)
        other.writers, other._unknowable = dict(self.writers), set(self._unknowable)
        return other

    def content(self, real: str) -> bytes:
        if real in self._unknowable:
            raise Unreadable(real, f"what {self.writers[real]} leaves in it is known only at boot")
        return super().content(real)

    def put(self, path: str, data: bytes | None, origin: Origin, *, append: bool = False) -> None:
        """None is data that cannot be known. Replacing a file does not read it, so that keys stay on the node."""
        if len(path) > PATH_MAX:
            raise FileProblem(str(origin.path), "a path is too long", origin.line)
        real = self.resolve(path)
        if real.startswith(("/dev/", "/proc/", "/sys/")):
            return
        if append and real in self.fetched:
            data = None
        elif append and data is not None:
            try:
                data = (self.read_bytes(path) or b"") + data
            except FileProblem:
                data = None
        known = data is not None and len(data) <= MAX_FILE_BYTES
        self._change(real, Content(data if data is not None and known else b"?"), origin)
        if not known:
            self._unknowable.add(real)

    def make_folder(self, path: str) -> None:
        """A snapshot knows a new folder only as the parent of an edit."""
        if not self.exists(path):
            self._count(path)
            self._put(f"{self.resolve(path)}/-", None)

    def link(self, path: str, target: str, origin: Origin) -> None:
        self._change(self.resolve(path, follow=False), Content(link=target), origin)

    def delete(self, path: str, origin: Origin) -> None:
        if self.stat(path, follow=False):
            self._change(self.resolve(path, follow=False), None, origin)

    def _count(self, place: str) -> None:
        self._writes += 1
        if self._writes > MAX_WRITES:
            raise Unreadable(place, f"more than {MAX_WRITES} files are written")

    def _change(self, real: str, content: Content | None, origin: Origin) -> None:
        self._count(str(origin.path))
        self._put(real, content)
        self.writers[real] = origin
        self._unknowable.discard(real)
        self.fetched.discard(real)

    def writer_of(self, path: str | None) -> Origin | None:
        with suppress(FileProblem):
            return self.writers.get(self.resolve(path)) if path else None
        return None

    def enable(self, name: str, origin: Origin, *, on: bool = True) -> None:
        unit = Units(self).get(name)
        for _, link in install_links(unit):
            if on:
                self.link(link, unit.path or "", origin)
            else:
                self.delete(link, origin)
        if not on:
            # The links that a preset makes at the first boot are not on the disk yet.
            self.put(_DISABLED, f"disable {unit.name}\n".encode(), origin, append=True)
