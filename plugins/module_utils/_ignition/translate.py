"""A config in another spec, embedded children included, or the path of everything that stands in the way."""

from __future__ import annotations

import gzip
import json
from dataclasses import dataclass
from typing import Any

from .._core.errors import Refusal
from .config import Config, read_config
from .document import Document, Place
from .image import ANY_IMAGE
from .limits import MAX_CHAIN, MAX_CONFIGS, TooLarge
from .report import Report, shown
from .resources import Resources, digest
from .rules import REJECTIONS
from .section import Section
from .specs import Spec
from .upgrade import Remarks, upgrade
from .urls import encode_data, scheme_of, shown_url
from .validate_files import NODE_LISTS, SPECIAL_BITS

MAX_LISTED = 20
_UNREAD = ("ignition.config", "ignition.source")


@dataclass(frozen=True)
class Translation:
    data: bytes
    source_spec: Spec
    notes: tuple[str, ...]


def translate(name: str, data: bytes, spec: Spec, mount_points: dict[str, str] | None = None) -> Translation:
    """Raises Refusal. Nothing is fetched."""
    if not all(isinstance(path, str) and path.startswith("/") for path in (mount_points or {}).values()):
        raise Refusal("every mount point in `filesystems` must be an absolute path")
    translator = _Translator(spec, mount_points or {})
    try:
        document = Document(name, translator.resources.budget.spend(data))
    except TooLarge as error:
        raise Refusal(f"{name} cannot be translated: {error}") from None
    config = translator.read(document)
    translated = translator.convert(config, depth=0) if config else b""
    refusals = translator.refusals()
    if refusals or config is None:
        raise Refusal(f"{name} cannot be translated to spec {spec}:\n" + "\n".join(_first(refusals)))
    return Translation(translated, config.spec, tuple(_first(translator.remarks.notes)))


def serialize(config: dict[str, Any]) -> bytes:
    return json.dumps(config, indent=2, sort_keys=True, ensure_ascii=False).encode() + b"\n"


def _first(lines: list[str]) -> list[str]:
    return lines[:MAX_LISTED] + ([f"and {len(lines) - MAX_LISTED} more"] if lines[MAX_LISTED:] else [])


class _Translator:
    def __init__(self, spec: Spec, mount_points: dict[str, str]) -> None:
        self.spec = spec
        self.mount_points = mount_points
        self.remarks = Remarks()
        self.report = Report()
        self.resources = Resources(ANY_IMAGE, self.report)
        self.configs = 0
        self.spec_2_paths: dict[str, Document] = {}

    def refusals(self) -> list[str]:
        # What Ignition ignores is refused as `dropped`, whatever its severity.
        errors = [f for f in self.report.findings if f.severity == "error" and f.id != "ignition.ignored_key"]
        lines = [f"{finding.message} (line {finding.line})" for finding in errors]
        return (
            lines
            + [unknown.reason for unknown in self.report.unknown if unknown.check in _UNREAD]
            + self.remarks.refusals
        )

    def read(self, document: Document) -> Config | None:
        self.configs += 1
        if line := document.first_bad_byte_line():
            self.remarks.refuse(Place(document), f"line {line} is not UTF-8")
        config = read_config(document, ANY_IMAGE, self.report)
        if config is None:
            return None
        explained = {finding.subject: finding.message for finding in self.report.findings}
        self.remarks.refusals += [explained.get(str(p), f"{p}: Ignition ignores this key") for p in config.dropped]
        return config if config.is_valid else None

    def convert(self, config: Config, depth: int) -> bytes:
        root = config.root
        self._check_special_bits(config)
        if config.spec.major == 2:
            upgrade(root, self.mount_points, self.remarks)
            self._check_shared_paths(root)
        references = root.part("ignition", "config")
        for reference in (*references.entries("merge"), references.part("replace")):
            if scheme_of(reference.text("source")) == "data":
                self._embedded(reference, depth)
            elif reference.get("source") and (config.spec.major == 2 or config.spec > self.spec):
                pinned = ", and then this hash must change" if reference.part("verification").get("hash") else ""
                remote = f"{shown_url(reference['source'])} is not translated; translate it too if it needs it{pinned}"
                self.remarks.note(reference.place("source"), remote)
        root["ignition"]["version"] = str(self.spec)
        data = serialize(_pruned(root))
        if not self.remarks.refusals:
            self._check_result(Document(root.document.name, data, root.document.holder))
        return data

    def _embedded(self, reference: Section, depth: int) -> None:
        place = reference.place("source")
        if depth >= MAX_CHAIN or self.configs >= MAX_CONFIGS:
            self.remarks.refuse(place, f"the limits are {MAX_CHAIN} levels and {MAX_CONFIGS} configs")
            return
        old = self.resources.load(reference, reference.part("ignition"))
        child = None if old is None else self.read(Document(place.document.name, old, holder=place))
        if child is None:
            return
        data = self.convert(child, depth + 1)
        # Spec 3.0 cannot compress a config and has only sha512. Neither changes what the child says.
        if self.spec == (3, 0):
            reference.pop("compression", None)
        reference["source"] = encode_data(gzip.compress(data, mtime=0) if reference.get("compression") else data)
        if expected := reference.part("verification").get("hash"):
            reference["verification"]["hash"] = digest(
                "sha512" if self.spec == (3, 0) else expected.split("-")[0], data
            )

    def _check_special_bits(self, config: Config) -> None:
        """Spec 3.4 promised them and 3.6 applies them, so most moves change what such a mode means."""
        lowest, highest = sorted((config.spec, self.spec))
        if lowest == highest or (highest < (3, 6) and (lowest >= (3, 4) or (3, 0) <= config.spec < self.spec)):
            return
        for entry in (entry for name in NODE_LISTS for entry in config.root.entries("storage", name)):
            if entry.get("mode", 0) & SPECIAL_BITS:
                reason = f"it is {entry['mode']:04o}, and only spec 3.6.0 applies setuid, setgid and sticky bits"
                self.remarks.refuse(entry.place("mode"), reason)

    def _check_shared_paths(self, root: Section) -> None:
        """Spec 2 writes one entry after the other. Spec 3 merges their fields, which is the same only for an append."""
        for entry in (entry for name in NODE_LISTS for entry in root.entries("storage", name)):
            first = self.spec_2_paths.setdefault(entry["path"], root.document)
            if first is not root.document and "append" not in entry:
                self.remarks.refuse(entry.place("path"), f"another embedded config also writes {shown(entry['path'])}")

    def _check_result(self, document: Document) -> None:
        """The target spec's own rules decide what it cannot say."""
        report = Report()
        result = read_config(document, ANY_IMAGE, report)
        lost = {str(place) for place in result.dropped} if result else set()
        self.remarks.refusals += [f.message for f in report.findings if f.id in REJECTIONS]
        self.remarks.refusals += [f"{path}: spec {self.spec} has no such key" for path in sorted(lost)]
        self.remarks.refusals += [unknown.reason for unknown in report.unknown if unknown.check in _UNREAD]


def _pruned(value: Any) -> Any:
    """Plain JSON without the empty objects and lists, which say nothing in any spec. An empty string can."""
    if isinstance(value, list):
        return [_pruned(item) for item in value]
    if isinstance(value, dict):
        pairs = ((key, _pruned(inner)) for key, inner in value.items())
        return {key: inner for key, inner in pairs if inner not in ({}, [])}
    return value
