"""A stopped node's files, written from the host. No link may lead a write out of the node."""

import shutil
from pathlib import Path

from .shell import LabError


class Disk:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()

    def path(self, name: str) -> Path:
        """The last part is not followed. An absolute link before it, such as /var/run, would lead into the host."""
        target = self.root / name.lstrip("/")
        if ".." in target.parts or not target.parent.resolve().is_relative_to(self.root):
            raise LabError(f"{name} is behind a link that leaves the node; name the link's target instead")
        return target

    def has(self, name: str) -> bool:
        return self.path(name).is_symlink() or self.path(name).exists()

    def folder(self, name: str) -> Path:
        """A folder that is safe to write into."""
        inside = self.path(f"{name}/-").parent
        inside.mkdir(parents=True, exist_ok=True)
        return inside

    def remove(self, name: str) -> None:
        target = self.path(name)
        if target.is_dir() and not target.is_symlink():
            shutil.rmtree(target)
        else:
            target.unlink(missing_ok=True)

    def write(self, name: str, content: str | bytes) -> None:
        data = content.encode() if isinstance(content, str) else content
        target = self._cleared(name)
        target.write_bytes(data)
        target.chmod(0o755 if data.startswith((b"#!", b"\x7fELF")) else 0o644)

    def link(self, name: str, target: str) -> None:
        self._cleared(name).symlink_to(target)

    def overlay(self, source: Path) -> None:
        """Copies contents, not modes: a checkout's modes depend on its owner's umask."""
        if not source.is_dir():
            raise LabError(f"the overlay {source} is not a folder")
        for path in sorted(source.rglob("*")):
            if path.is_file():
                self.write(str(path.relative_to(source)), path.read_bytes())

    def _cleared(self, name: str) -> Path:
        target = self.path(name)
        target.parent.mkdir(parents=True, exist_ok=True)
        target.unlink(missing_ok=True)
        return target
