"""Configuration spread over several TOML files, flattened so that each value remembers where it was written."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from ....module_utils._core.errors import FileProblem, Refusal
from ....module_utils._core.origin import Origin, Setting
from ....module_utils._fs.snapshot import Snapshot
from ..._formats import toml_file
from ..._formats.document import BOM, Document, same
from . import settings

Name = tuple[str, ...]


class ByteOrderMark(FileProblem):
    """A file that would load without its first three bytes."""

    def mend(self, snapshot: Snapshot) -> None:
        _write(snapshot, self.path, (snapshot.read_text(self.path) or "").removeprefix(BOM))


@dataclass(frozen=True)
class Leaf:
    """A value other than a table with members. `keys` is its place in the file, as spelt there."""

    value: Any
    origin: Origin
    keys: Name = ()
    beaten: tuple[Leaf, ...] = ()

    @property
    def place(self) -> tuple[str, Name]:
        return self.origin.path or "", self.keys

    @property
    def written(self) -> list[Leaf]:
        """This leaf and those it overrides, without built-in defaults."""
        return [leaf for leaf in (self, *self.beaten) if leaf.keys]

    def over(self, loser: Leaf | None) -> Leaf:
        return replace(self, beaten=(*self.beaten, replace(loser, beaten=()), *loser.beaten)) if loser else self

    def setting(self) -> Setting:
        return Setting(self.value, self.origin, tuple(Setting(leaf.value, leaf.origin) for leaf in self.beaten))


Leaves = dict[Name, Leaf]


def leaves_of(document: Document, path: str) -> Leaves:
    return {
        keys: Leaf(value, Origin(path, document.line(keys)), keys) for keys, value in settings.leaves(document.data)
    }


def is_under(name: Name, prefix: Name) -> bool:
    return name[: len(prefix)] == prefix


def under(leaves: Leaves, *prefix: str) -> Leaves:
    """The leaves of one table, named from it."""
    return {name[len(prefix) :]: leaf for name, leaf in leaves.items() if is_under(name, prefix)}


def tables(leaves: Leaves, *prefix: str) -> dict[str, Leaves]:
    """The leaves of each member of one table."""
    found: dict[str, Leaves] = {}
    for name, leaf in under(leaves, *prefix).items():
        if name:
            found.setdefault(name[0], {})[name[1:]] = leaf
    return found


def value_of(leaves: Leaves, *name: str, default: Any = None) -> Any:
    return leaves[name].value if name in leaves else default


def differences(before: Leaves, after: Leaves) -> list[Name]:
    """The names whose value is not the same, empty tables aside."""
    old, new = ({name: leaf.value for name, leaf in side.items() if leaf.value != {}} for side in (before, after))
    return [name for name in {**old, **new} if not same(old.get(name), new.get(name))]


def write_value(snapshot: Snapshot, path: str, keys: Name, value: Any) -> None:
    text = snapshot.read_text(path) or ""
    _write(snapshot, path, toml_file.set_value(text, path, keys, value))


def erase(snapshot: Snapshot, path: str, keys: Name, *, prune: bool = False) -> None:
    """With `prune`, the tables that this leaves empty go too."""
    text = snapshot.read_text(path) or ""
    document = toml_file.parse(text, path)
    while prune and len(keys) > 1 and list(document.get(keys[:-1], ())) == [keys[-1]]:
        keys = keys[:-1]
    _write(snapshot, path, toml_file.remove(text, path, keys))


def _write(snapshot: Snapshot, path: str, text: str) -> None:
    if snapshot.is_vendor(path):
        raise Refusal(f"{path} belongs to the operating system; have the daemon read a copy under /etc instead")
    snapshot.write(path, text)
