"""What systemd will make of the units that a config writes, alone and laid over the image."""

from __future__ import annotations

from .._core.errors import NodereadyError
from .._core.findings import Rule
from .._fs.files import Entry, Files, to_text
from .._fs.snapshot import Snapshot
from .._systemd.cycles import describe_cycle, new_cycle
from .._systemd.directives import SECTIONS
from .._systemd.graph import BootGraph
from .._systemd.lint import lint_unit_file
from .._systemd.names import is_unit_name
from .._systemd.presets import install_links
from .._systemd.service import resolve_service
from .._systemd.unit_file import parse_unit_file
from .._systemd.units import Units
from .document import Place
from .limits import MAX_UNIT_BYTES, MAX_UNIT_FILES, MAX_UNKNOWN_DIRECTIVES, MIB
from .report import Report, shown
from .rules import ORDERING_CYCLE, UNIT_REFUSED
from .section import Section
from .validate_files import UNIT_FOLDER, unit_files
from .writes import PRESET_FILE, disabling_preset, links_of


class _NoImage(Files):
    def entry(self, real: str) -> Entry | None:
        return Entry("dir") if real == "/" else None

    def names(self, real: str) -> list[str]:
        return []

    def content(self, real: str) -> bytes:
        return b""


class EmbeddedUnits:
    """Those of `systemd.units`, and those that `storage.files` puts in systemd's folder."""

    def __init__(self, config: Section, report: Report) -> None:
        self.config = config
        self.report = report
        self.unknown_keys = 0
        self.texts = {path: entry["contents"] for path, entry in unit_files(config)}
        self.places = {path: entry.place("contents") for path, entry in unit_files(config)}

    def add_file(self, path: str, data: bytes, place: Place) -> None:
        if path.startswith(UNIT_FOLDER) and is_unit_name(_unit_of(path)) and path not in self.texts:
            self.texts[path], self.places[path] = to_text(data), place

    def check(self, image: Files | None, removed: list[str]) -> None:
        """`removed` are the image's links that the config deletes."""
        top = self.config.place("systemd")
        if len(self.texts) > MAX_UNIT_FILES or sum(map(len, self.texts.values())) > MAX_UNIT_BYTES:
            limits = f"{MAX_UNIT_FILES} files and {MAX_UNIT_BYTES // MIB} MiB"
            self.report.skip("ignition.units", top, f"the units were not checked, because the limits are {limits}")
            return
        for path in self.texts:
            self._lint(path)
        try:
            if self.texts or self.config.entries("systemd", "units") or self.config.entries("storage", "links"):
                self._check_together(image or _NoImage(), removed)
        except NodereadyError as error:
            self.report.skip("ignition.units", top, f"the units were not checked together: {shown(str(error))}")

    def _lint(self, path: str) -> None:
        file = parse_unit_file(self.texts[path], shown(path))
        # Looking for the directive that an unknown key resembles is slow.
        unknown_keys = sum(each.key not in SECTIONS.get(each.section, ()) for each in file.directives)
        if self.unknown_keys + unknown_keys > MAX_UNKNOWN_DIRECTIVES:
            reason = f"not checked, because the limit is {MAX_UNKNOWN_DIRECTIVES} unknown directives"
            self.report.skip("ignition.units", self.places[path], reason)
            return
        self.unknown_keys += unknown_keys
        for found in lint_unit_file(file, _unit_of(path)):
            rule = Rule(found.id, found.severity, "", "Correct that line of the unit in the config.")
            self.report.add(rule, self.places[path], f"{shown(path)}:{found.line}: {found.message}")

    def _check_together(self, image: Files, removed: list[str]) -> None:
        files = Snapshot(image)
        entries = [entry for entry in self.config.entries("systemd", "units") if is_unit_name(entry["name"])]
        for path, text in self.texts.items():
            files.remove(path)  # Ignition replaces a link; it does not write through it
            files.write(path, text)
        links = [link for link in links_of(self.config) if link.path.startswith(UNIT_FOLDER)]
        if len(links) > MAX_UNIT_FILES:
            raise NodereadyError(f"there are more than {MAX_UNIT_FILES} links among them")
        for link in links:
            files.symlink(link.path, link.target)
        for path in removed:
            files.remove(path)
        enabled = tuple(entry["name"] for entry in entries if entry.get("enabled", entry.get("enable")))
        _enable(files, enabled)
        if preset := disabling_preset(self.config):
            files.write(PRESET_FILE, preset)
        units = Units(files)
        for name in dict.fromkeys(map(_unit_of, self.texts)):
            self._check_service(units, name)
        if cycle := new_cycle(BootGraph(Units(image)), BootGraph(units, also=enabled)):
            ours = (self.places[edge.origin.path] for edge in cycle if edge.origin.path in self.places)
            message = f"systemd drops a start job to break this cycle: {describe_cycle(cycle)}"
            self.report.add(ORDERING_CYCLE, next(ours, self.config.place("systemd")), message)

    def _check_service(self, units: Units, name: str) -> None:
        unit = units.get(name)
        if unit.state != "loaded" or unit.kind != "service" or "@." in name:
            return
        # Without the image's files, because an environment file may yet be written before the service starts.
        service = resolve_service(unit, _NoImage())
        faults = [(fault.path, fault.line, fault.cause) for fault in (*service.faults, *service.cut_short)]
        if extra := service.extra_command:
            cause = "a second ExecStart= needs Type=oneshot; to replace the first, put an empty ExecStart= before it"
            faults.append((extra.directive.path, extra.directive.line, cause))
        already_said = {(file.path, file.fatal.line) for file in unit.files if file.fatal}
        for path, line, cause in faults:
            if path in self.places and (path, line) not in already_said:
                self.report.add(UNIT_REFUSED, self.places[path], f"{shown(path)}:{line}: {cause}")


def _unit_of(path: str) -> str:
    """The unit that a file in systemd's folder belongs to, or nothing."""
    name, _, dropin = path[len(UNIT_FOLDER) :].partition("/")
    if not dropin:
        return name
    return name[: -len(".d")] if name.endswith(".d") and dropin.endswith(".conf") and "/" not in dropin else ""


def _enable(files: Snapshot, names: tuple[str, ...]) -> None:
    """The links that systemd makes from Ignition's preset on the first boot."""
    units = Units(files)
    links = {link: unit.path for unit in map(units.get, names) for _, link in install_links(unit) if unit.path}
    if len(links) > MAX_UNIT_FILES:
        raise NodereadyError(f"enabling them makes more than {MAX_UNIT_FILES} links")
    for link, target in links.items():
        files.symlink(link, target)
