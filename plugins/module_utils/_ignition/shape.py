"""From JSON to Sections: the types of values, and the keys that Ignition would ignore."""

from __future__ import annotations

import difflib
import re
from functools import lru_cache
from typing import Any

from .document import Document, Place, Steps, pairs_of
from .report import Report
from .rules import IGNORED_KEY, REPEATED_KEY, WRONG_TYPE
from .schema import FIELDS, SCALARS, Field, fields_of
from .section import Section, is_empty
from .specs import Spec

_TYPE_NAMES = {
    str: "a string",
    int: "a whole number",
    float: "a fraction or a number out of range",
    bool: "true or false",
    list: "a list",
}
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_ALL_KEYS = {field.name.lower() for fields in FIELDS.values() for field in fields}
_BUTANE_KEYS = (
    "inline",
    "local",
    "contents_local",
    "ssh_authorized_keys_local",
    "trees",
    "with_mount_unit",
    "boot_device",
    "grub",
)
_SPEC_3_NAMES = {
    ("config", "append"): "merge",
    ("unit", "enable"): "enabled",
    ("partition", "size"): "sizeMiB",
    ("partition", "start"): "startMiB",
}


class Shaper:
    def __init__(self, document: Document, spec: Spec, report: Report) -> None:
        self.document = document
        self.spec = spec
        self.report = report
        # Settings that do not reach the Section, and that a translation would therefore lose.
        self.dropped: list[Place] = []

    def section(self, kind: str, value: dict[str, Any], steps: Steps = (), into: Section | None = None) -> Section:
        section = Section(kind, self.document, steps) if into is None else into
        fields = fields_of(kind, self.spec)
        for key, inner in pairs_of(value):
            field = fields.get(key.lower())
            if field is None:
                self._ignored(section, key, inner)
                continue
            if field.name in section:
                self.report.add(REPEATED_KEY, section.place(key), "this key appears twice, and the later value wins")
                self.dropped.append(section.place(key))
            if inner is None:
                section.pop(field.name, None)
            elif (shaped := self._field(field, inner, (*steps, field.name), section.get(field.name))) is not None:
                section[field.name] = shaped
        return section

    def _field(self, field: Field, value: Any, steps: Steps, earlier: Any) -> Any:
        if not field.is_list:
            return self._value(field.kind, value, steps, earlier)
        if not isinstance(value, list):
            self._wrong_type(steps, value, "a list")
            return None
        # Go reads a null in a list as an empty entry.
        blank = SCALARS.get(field.kind, dict)()
        # It also decodes a repeated list over the entries of the earlier one.
        olds = dict(enumerate(earlier or ()))
        items = enumerate(blank if item is None else item for item in value)
        shaped = (self._value(field.kind, item, (*steps, n), olds.get(n)) for n, item in items)
        return [item for item in shaped if item is not None]

    def _value(self, kind: str, value: Any, steps: Steps, earlier: Section | None = None) -> Any:
        expected = SCALARS.get(kind)
        if expected is None and isinstance(value, dict):
            return self.section(kind, value, steps, earlier)
        if type(value) is int and not -(2**63) <= value < 2**63:
            value = float(value)
        if type(value) is not expected:
            self._wrong_type(steps, value, _TYPE_NAMES[expected] if expected else "an object")
            return None
        return _LONE_SURROGATE.sub("\ufffd", value) if isinstance(value, str) and not value.isascii() else value

    def _wrong_type(self, steps: Steps, value: Any, expected: str) -> None:
        message = f"spec {self.spec} needs {expected} here, not {_TYPE_NAMES.get(type(value), 'an object')}"
        hint = "; a mode is a decimal number, such as 420 for 0644" if steps[-1] == "mode" else ""
        self.report.add(WRONG_TYPE, Place(self.document, steps), message + hint)

    def _ignored(self, section: Section, key: str, value: Any) -> None:
        harmless = is_empty(value) or (key, value) in (("filesystem", "root"), ("enable", False))
        if not harmless:
            self.dropped.append(section.place(key))
        if self.report.is_full(IGNORED_KEY.id, "error") or (
            self.report.is_full(IGNORED_KEY.id, "warning") and harmless
        ):
            return
        # Guessing at a misspelling is slow, so a flood of unknown keys gets none.
        guess = not self.report.is_full(IGNORED_KEY.id, "warning")
        reason = _why_ignored(section.kind, key[:64], self.spec, guess)
        lost = reason is not None and not harmless
        message = f"Ignition ignores this key{' and boots without its setting' if lost else ''}"
        message += f": {reason or f'spec {self.spec} has no such key'}"
        self.report.add(IGNORED_KEY, section.place(key), message, severity="error" if lost else "warning")


@lru_cache(maxsize=1024)
def _why_ignored(kind: str, key: str, spec: Spec, guess: bool) -> str | None:
    """None for a key that does not look meant for Ignition, such as a comment."""
    elsewhere = [field for field in FIELDS[kind] if field.name.lower() == key.lower()]
    if elsewhere:
        field = elsewhere[-1]
        if field.first > spec:
            return f"`{field.name}` needs spec {field.first}, and this config is {spec}"
        successor = _SPEC_3_NAMES.get((kind, field.name))
        return f"`{field.name}` belongs to spec 2" + (f", and spec 3 has `{successor}`" if successor else "")
    if key in _BUTANE_KEYS:
        return f"`{key}` is Butane's; run butane on the config"
    fields = fields_of(kind, spec)
    close = difflib.get_close_matches(re.sub("[-_]", "", key.lower()), fields, 1, 0.8) if guess else []
    if close:
        return f"it looks like a misspelling of `{fields[close[0]].name}`"
    if key.lower() in _ALL_KEYS - {"name", "version", "source"} or (kind, key) == ("file", "source"):
        return f"`{key}` belongs in another place"
    return None
