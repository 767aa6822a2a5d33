"""Finding a unit's files as systemd does: search path, aliases, masks, drop-ins and .wants links."""

from __future__ import annotations

import posixpath
from dataclasses import dataclass
from functools import cached_property
from typing import Iterator

from .._core.errors import FileProblem, Unreadable
from .._core.origin import Origin
from .._fs.files import Files, to_bytes
from .names import dropin_names, is_unit_name, split_name, template_of
from .unit_file import Directive, UnitFile, parse_boolean, parse_unit_file

ADMIN_FOLDER = "/etc/systemd/system"
# Strongest first; systemd.unit(5).
SEARCH_PATH = (
    "/etc/systemd/system.control",
    "/run/systemd/system.control",
    "/run/systemd/transient",
    "/run/systemd/generator.early",
    ADMIN_FOLDER,
    "/etc/systemd/system.attached",
    "/run/systemd/system",
    "/run/systemd/system.attached",
    "/run/systemd/generator",
    "/usr/local/lib/systemd/system",
    "/lib/systemd/system",
    "/usr/lib/systemd/system",
    "/run/systemd/generator.late",
)
MAX_ALIAS_STEPS = 16
_GENERATED = "/run/systemd/generator"


@dataclass(frozen=True)
class Unit:
    name: str
    state: str  # loaded, masked or not-found
    path: str | None = None  # the unit file, or the link that masks it
    files: tuple[UnitFile, ...] = ()  # the unit file, then its drop-ins in the order they apply
    aliases: tuple[str, ...] = ()

    @property
    def kind(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def origin(self) -> Origin:
        return Origin(self.path)

    @cached_property
    def _by_key(self) -> dict[tuple[str, str], list[Directive]]:
        index: dict[tuple[str, str], list[Directive]] = {}
        for file in self.files:
            for directive in file.directives:
                index.setdefault((directive.section, directive.key), []).append(directive)
        return index

    def every(self, section: str, key: str) -> list[Directive]:
        return self._by_key.get((section, key), [])

    def last(self, section: str, key: str) -> Directive | None:
        found = self.every(section, key)
        return found[-1] if found else None

    def value(self, section: str, key: str, default: str = "") -> str:
        found = self.last(section, key)
        return found.value if found else default

    def flag(self, section: str, key: str, default: bool) -> bool:
        values = (parse_boolean(directive.value) for directive in reversed(self.every(section, key)))
        return next((value for value in values if value is not None), default)

    def listed(self, section: str, key: str) -> list[Directive]:
        """A list directive's lines since its last empty assignment."""
        found = self.every(section, key)
        resets = [at for at, directive in enumerate(found) if not directive.value]
        return found[resets[-1] + 1 :] if resets else found


def loses_units_at_reboot(files: Files) -> bool:
    """Whether /run holds unit files that no generator writes again. Sessions' and containers' scopes do not count."""
    folders = (each for each in SEARCH_PATH if each.startswith("/run/") and not each.startswith(_GENERATED))
    names = (name for folder in folders for name in files.listdir(folder))
    return any(not name.endswith((".scope", ".scope.d", ".slice", ".slice.d")) for name in names)


class Units:
    """`run` says how much of /run counts: "all" now, "generated" after a reboot, "none" on an unbooted disk."""

    def __init__(self, files: Files, run: str = "none") -> None:
        self.files = files
        self.booted = run != "none"
        kept = {"all": "/run/", "generated": _GENERATED, "none": "\0"}[run]
        wanted = (folder for folder in SEARCH_PATH if not folder.startswith("/run/") or folder.startswith(kept))
        self.folders = list(dict.fromkeys(files.resolve(folder) for folder in wanted if files.is_dir(folder)))
        self._listings = {folder: frozenset(files.listdir(folder)) for folder in self.folders}
        self._paths: dict[str, str] = {}
        self._alias_of: dict[str, str] = {}
        self._loaded: dict[str, Unit] = {}
        self._parsed: dict[str, UnitFile] = {}
        for folder in self.folders:
            for name in filter(is_unit_name, files.listdir(folder)):
                if name not in self._paths and name not in self._alias_of:
                    self._register(folder, name)
        self._aliases: dict[str, list[str]] = {}
        for alias in self._alias_of:
            self._aliases.setdefault(self.canonical(alias), []).append(alias)

    def _register(self, folder: str, name: str) -> None:
        path = f"{folder}/{name}"
        entry = self.files.entry(path)
        if entry is None or entry.kind not in ("file", "link"):
            return
        if entry.kind == "link":
            try:
                target = self.files.resolve(posixpath.join(folder, entry.target), follow=False)
            except FileProblem:
                return
            target_folder, target_name = posixpath.split(target)
            if target_folder in self.folders or target_folder in SEARCH_PATH:
                # A link to the same name lower in the search path changes nothing.
                if target_name != name and is_unit_name(target_name):
                    self._alias_of[name] = target_name
                return
        self._paths[name] = path

    @property
    def file_names(self) -> list[str]:
        """The units and templates that have a file of their own; no aliases."""
        return list(self._paths)

    def canonical(self, name: str) -> str:
        for _ in range(MAX_ALIAS_STEPS):
            target = self._alias_of.get(name)
            if target is None and "@" in name and name not in self._paths:
                target = self._alias_of.get(template_of(name) or "")
            if target is not None and "@." in target:
                target = target.replace("@.", f"@{split_name(name)[1] or ''}.")
            if target is None or target == name:
                break
            name = target
        return name

    def exists(self, name: str) -> bool:
        return self.get(name).state != "not-found"

    def get(self, name: str) -> Unit:
        name = self.canonical(name)
        if name not in self._loaded:
            self._loaded[name] = self._load(name)
        return self._loaded[name]

    def _load(self, name: str) -> Unit:
        path = self._paths.get(name) or self._paths.get(template_of(name) or "")
        aliases = tuple(self._aliases.get(name, ()))
        if path is not None and self._masks(path):
            return Unit(name, "masked", path)
        if path is None or not self.files.exists(path):
            return Unit(name, "not-found")
        paths = [path, *self.dropins(name)]
        return Unit(name, "loaded", path, tuple(self.parse(each) for each in paths), aliases)

    def _masks(self, path: str) -> bool:
        entry = self.files.stat(path)
        if entry is not None and entry.kind == "file":
            return entry.size == 0
        try:
            return self.files.resolve(path) == "/dev/null"
        except FileProblem:
            return False

    def parse(self, path: str) -> UnitFile:
        if path not in self._parsed:
            try:
                self._parsed[path] = parse_unit_file(self.files.read_text(path) or "", path)
            except Unreadable:
                raise
            except FileProblem as problem:
                self._parsed[path] = UnitFile(path, (), fatal=problem)
        return self._parsed[path]

    def folders_of(self, name: str, suffix: str = ".d") -> Iterator[str]:
        """The directories with this suffix that exist for a unit, strongest first."""
        name = self.canonical(name)
        groups = [list(dropin_names(each)) for each in (name, *self._aliases.get(name, ()))]
        for group in (*groups, [name.rpartition(".")[2]]):
            for folder in self.folders:
                yield from (f"{folder}/{each}{suffix}" for each in group if each + suffix in self._listings[folder])

    def _merged(self, name: str, suffix: str) -> dict[str, str]:
        """Path by file name: of two files with one name, the stronger directory's hides the other."""
        found: dict[str, str] = {}
        for folder in self.folders_of(name, suffix):
            for entry in self.files.listdir(folder):
                if not entry.startswith("."):
                    found.setdefault(entry, f"{folder}/{entry}")
        return found

    def dropins(self, name: str) -> list[str]:
        found = self._merged(name, ".d")
        return [found[entry] for entry in sorted(found, key=to_bytes) if entry.endswith(".conf")]

    def linked(self, name: str, suffix: str) -> list[tuple[str, str]]:
        """(unit, link) for each link in this unit's `.wants`, `.requires` or `.upholds` directories."""
        prefix, instance, _ = split_name(name)
        return [
            (entry.replace("@.", f"@{instance or prefix}."), path)
            for entry, path in self._merged(name, suffix).items()
            if is_unit_name(entry) and self.files.readlink(path) is not None and not self._masks(path)
        ]
