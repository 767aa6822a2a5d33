"""A containerd that a provisioner carries, with its shims and runc, and configures again at every start."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from ....module_utils._core.origin import Setting
from ....module_utils._core.version import Version
from ....module_utils._fs.files import Files
from ....module_utils._fs.snapshot import Snapshot
from ..._formats.document import dotted
from ..base.flags import Flags
from ..base.implied import implied
from ..base.references import Reference
from .config import Config, Loader
from .references import references
from .releases import Release
from .runtime import Containerd


@dataclass(frozen=True)
class Rendering(Loader):
    """Loads what the provisioner will make of the file at `path`. `render` should keep each line's number."""

    render: Callable[[str], str] = str

    def load(self, files: Files) -> Config:
        rendered = Snapshot(files)
        rendered.write(self.path, self.render(files.read_text(self.path) or ""))
        return super().load(rendered)


class EmbeddedContainerd(Containerd):
    """A subclass gives `key`, `flags` and `loader`."""

    embedded = True
    known_releases = ((0, 0), (9999, 0))

    @property
    def version(self) -> Version | None:
        """No package names it, and a containerd that is installed beside it is another."""
        return self.machine.version("containerd") if "containerd" in self.machine.options.versions else None

    def release_or(self, stand_in: Version) -> Release:
        return Release(self.version or stand_in)

    def passed(self, **values: str) -> Flags:
        return Flags(tuple(implied(self.machine.provisioner.title, *pair) for pair in values.items()))

    @property
    def socket(self) -> str:
        return self.known.socket

    @property
    def ready_when_started(self) -> bool:
        return True

    @property
    def settings(self) -> dict[str, Setting]:
        leaves = self.config.leaves
        return {dotted(name): leaf.setting() for name, leaf in leaves.items() if leaf.keys and leaf.value != {}}

    @property
    def references(self) -> list[Reference]:
        """A program without a folder is looked for among the provisioner's own, which it unpacks when it starts."""
        every = references(self.config, (), "/")
        return [each for each in every if each.kind != "program" or each.name.startswith("/")]

    def set_driver(self, files: Snapshot, driver: str) -> None:
        current = self.on(files)
        if any(each.value != driver for each in (current.cgroup_driver, *current.handler_drivers.values())):
            super().set_driver(files, driver)
