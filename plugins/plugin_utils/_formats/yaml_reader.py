"""YAML as sigs.k8s.io/yaml reads it: go-yaml v2's scalars and merges, with every key turned into a string."""

from __future__ import annotations

import re
from typing import Any

import yaml

from ...module_utils._core.errors import FileProblem, Unreadable
from .document import BOM, MAX_DEPTH, Document, Member, Span, line_of, too_deep

# How many values aliases may stand for, in all.
MAX_ALIASED_VALUES = 100_000

# go-yaml is a port of libyaml, which takes tabs in more places than PyYAML's own scanner does.
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_FORBIDDEN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]")
_TO_DASH = re.compile(r"(?:\s|#[^\n]*+|[&!]\S*+)*+(?=-)")

# From resolve.go in go-yaml v2. Unlike PyYAML: y and n are booleans, 1e3 is a number, 1:30 and dates are strings.
_WORDS = {
    spelling: value
    for value, words in (
        (True, "y yes true on"),
        (False, "n no false off"),
        (None, "~ null"),
        (float("inf"), ".inf +.inf"),
        (float("-inf"), "-.inf"),
    )
    for word in words.split()
    for spelling in (word, word.title(), word.upper())
} | {"": None, **dict.fromkeys((".nan", ".NaN", ".NAN"), float("nan"))}
_INTEGER = re.compile(
    r"[-+]?(?:0[xX][0-9a-fA-F]{1,16}|0[bB][01]{1,64}|0[oO][0-7]{1,22}|(0[0-7]{0,22})|[1-9][0-9]{0,19})"
)
_FLOAT = re.compile(r"[-+]?(?:\.[0-9]+|[0-9]++(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?")


def resolve(plain: str) -> Any:
    """The value of a scalar written without quotes."""
    if plain in _WORDS:
        return _WORDS[plain]
    digits = plain if plain[0] in "._" else plain.replace("_", "")
    if integer := _INTEGER.fullmatch(digits):
        return int(digits, 8 if integer[1] else 0)
    return float(digits) if _FLOAT.fullmatch(digits) else plain


def read(text: str, path: str) -> Document:
    if text.startswith(("\udcff\udcfe", "\udcfe\udcff")):
        raise Unreadable(path, "it is UTF-16; save it as UTF-8")
    if bad := _FORBIDDEN.search(text):
        cause = "invalid YAML: a control character, or a byte that is not UTF-8"
        raise FileProblem(path, cause, line_of(text, bad.start()))
    reader = _Reader(text, path)
    try:
        return reader.document()
    except yaml.MarkedYAMLError as error:
        if "nesting depth" in (error.problem or ""):
            raise too_deep(path) from None
        # PyYAML's own scanner quotes what it found, which may be part of a secret.
        cause = re.sub(
            r",? but (found|got) .*|'.*'(?= that)|(?<=character) '.*|(?<=handle) '.*", "", error.problem or ""
        )
        line = (
            line_of(text, min(error.problem_mark.index + reader.shift, len(text) - 1)) if error.problem_mark else None
        )
        raise FileProblem(path, f"invalid YAML: {' '.join(cause.split())}", line) from None
    except (yaml.YAMLError, ValueError):
        raise FileProblem(path, "invalid YAML: a bad escape or character") from None


class _Reader:
    def __init__(self, text: str, path: str) -> None:
        self.text = text
        self.path = path
        self.shift = int(text.startswith(BOM))
        self.events = yaml.parse(text[self.shift :], _LOADER)
        self.repeats: list[tuple[tuple[str | int, ...], int]] = []
        # Each anchor's value, how many values it holds, and how deep they go.
        self.anchors: dict[str, tuple[Any, int, int]] = {}
        self.values = self.aliased = self.deepest = 0

    def document(self) -> Document:
        next(self.events)
        if isinstance(next(self.events), yaml.StreamEndEvent):
            return Document({}, self.text, Span(len(self.text), len(self.text)))
        data, root = self._value(next(self.events), ())
        next(self.events)
        if data is not None and not isinstance(data, dict):
            raise FileProblem(self.path, "the top level is not a YAML mapping", line_of(self.text, root.start))
        return Document(data or {}, self.text, root, self.repeats)

    def _problem(self, cause: str, span: Span) -> FileProblem:
        return FileProblem(self.path, f"invalid YAML: {cause}", line_of(self.text, span.start))

    def _value(self, event: Any, keys: tuple[str | int, ...]) -> tuple[Any, Span]:
        span = Span(event.start_mark.index + self.shift, event.end_mark.index + self.shift)
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event.anchor or "", span, len(keys)), span
        if len(keys) > MAX_DEPTH:
            raise too_deep(self.path, line_of(self.text, span.start))
        values, deepest = self.values, self.deepest
        self.values, self.deepest = values + 1, len(keys)
        if isinstance(event, yaml.ScalarEvent):
            data = self._scalar(event, span)
        else:
            span.bracketed = bool(event.flow_style)
            data = (self._mapping if isinstance(event, yaml.MappingStartEvent) else self._list)(span, keys)
        if event.anchor:
            self.anchors[event.anchor] = (data, self.values - values, self.deepest - len(keys))
        self.deepest = max(deepest, self.deepest)
        return data, span

    def _alias(self, name: str, span: Span, depth: int) -> Any:
        if name not in self.anchors:
            raise self._problem("an alias has no complete anchor before it", span)
        data, values, height = self.anchors[name]
        self.values += values
        self.aliased += values
        self.deepest = max(self.deepest, depth + height)
        if self.deepest > MAX_DEPTH:
            raise too_deep(self.path, line_of(self.text, span.start))
        if self.aliased > MAX_ALIASED_VALUES:
            cause = f"its aliases stand for more than {MAX_ALIASED_VALUES} values"
            raise Unreadable(self.path, cause, line_of(self.text, span.start))
        return data

    def _scalar(self, event: yaml.ScalarEvent, span: Span) -> Any:
        if event.style in ("|", ">"):
            span.end = span.start + len(self.text[span.start : span.end].rstrip())
        typed = (event.tag or "").removeprefix("tag:yaml.org,2002:") in ("bool", "int", "float", "null")
        return resolve(event.value) if typed or not (event.style or event.tag) else event.value

    def _close(self, span: Span, members: list[Member], event: Any) -> None:
        span.members = members
        span.end = event.end_mark.index + self.shift if span.bracketed else members[-1].value.end

    def _list(self, span: Span, keys: tuple[str | int, ...]) -> list[Any]:
        data: list[Any] = []
        members: list[Member] = []
        while not isinstance(event := next(self.events), yaml.SequenceEndEvent):
            item, item_span = self._value(event, (*keys, len(data)))
            after = members[-1].value.end if members else span.start
            dash = None if span.bracketed else _TO_DASH.match(self.text, after)
            members.append(Member(len(data), dash.end() if dash else item_span.start, item_span))
            data.append(item)
        self._close(span, members, event)
        return data

    def _mapping(self, span: Span, keys: tuple[str | int, ...]) -> dict[str, Any]:
        data: dict[str, Any] = {}
        members: list[Member] = []
        written: set[str] = set()
        while not isinstance(event := next(self.events), yaml.MappingEndEvent):
            name, key_span = self._value(event, (*keys, ""))
            if name is None or isinstance(name, dict | list):
                raise self._problem("a key is not a string, a number or a boolean", key_span)
            key = str(name).lower() if isinstance(name, bool) else str(name)
            item, item_span = self._value(next(self.events), (*keys, key))
            members.append(Member(key, key_span.start, item_span))
            if key == "<<" and not getattr(event, "style", None):
                self._merge(data, item, item_span)
                continue
            if key in written:
                self.repeats.append(((*keys, key), key_span.start))
            written.add(key)
            data[key] = item
        self._close(span, members, event)
        return data

    def _merge(self, data: dict[str, Any], merged: Any, span: Span) -> None:
        """go-yaml v2 merges where `<<` stands, so it overrides the keys above it."""
        for source in reversed(merged) if isinstance(merged, list) else [merged]:
            if not isinstance(source, dict):
                raise self._problem("<< needs a mapping or a list of mappings", span)
            data.update(source)
