"""One config's JSON, read as Go's encoding/json reads it, with the line of every value."""

from __future__ import annotations

import base64
import re
from dataclasses import dataclass
from typing import Any, Dict, Iterable, Tuple, Union

from .._core import go_json
from .._core.errors import FileProblem
from .._core.origin import Origin
from .limits import MAX_NESTING, MAX_VALUES, TooLarge, is_gzip

Steps = Tuple[Union[str, int], ...]

_INDEXED_DEPTH = 9  # deeper than any key of a spec
_PLAIN_KEY = re.compile(r"[\w-]{1,40}", re.ASCII)
_BASE64 = re.compile(rb"[A-Za-z0-9+/\r\n]{8,}={0,2}")
# What people hand to Ignition by mistake, by how it begins.
_OTHER_FORMATS = (
    (rb"\A\s*\Z", "is empty, so the machine boots unconfigured"),
    (rb"\A\xef\xbb\xbf", "starts with a byte order mark, which Ignition does not skip"),
    (rb"\A(\xff\xfe|\xfe\xff)", "is UTF-16 with a byte order mark, and Ignition reads only UTF-8"),
    (rb"\A\x1f\x8b", "is gzip data; unpack it, or declare the compression where it is delivered"),
    (rb"(?m)^#cloud-config", "is cloud-config, which is for cloud-init and not for Ignition"),
    (rb"(?i)\Acontent-type: *multipart", "is MIME user data, which is for cloud-init and not for Ignition"),
    (rb"\A#!", "is a script, which is for cloud-init and not for Ignition"),
    (rb"(?m)^variant *:", "is Butane YAML; run butane on it and use the output"),
    (rb"(?m)^(ignition|storage|systemd|passwd) *:", "is YAML, such as a Butane config; transpile it to JSON"),
    (rb"\A\s*<", "is HTML or XML, such as a server's error page"),
)


class Repeating(Dict[str, Any]):
    """A JSON object that has some key twice."""

    pairs: list[tuple[str, Any]]


class Document:
    """`name` is a file or a URL without its secrets. A config inside a data URL has a `holder` instead."""

    def __init__(self, name: str, data: bytes, holder: Place | None = None) -> None:
        self.name = name
        self.holder = holder
        self.text = data.decode("utf-8", "replace")
        self._data = data
        self._lines: dict[Steps, int] | None = None

    def parse(self) -> Any:
        """Raises FileProblem for what is not JSON, and TooLarge."""
        too_deep = TooLarge(f"it is nested deeper than the limit of {MAX_NESTING} levels")
        if self.text.count(",") > MAX_VALUES and _count_separators(self.text) > MAX_VALUES:
            raise TooLarge(f"it has more than the limit of {MAX_VALUES} JSON values")
        try:
            value = go_json.decode(self.text, object_pairs_hook=_object, parse_int=_integer)
        except go_json.Broken as error:
            other = _other_format(self._data)
            cause = other or f"is broken JSON: {error}, column {error.column}"
            raise FileProblem(self.name, cause, 1 if other else error.line) from None
        except RecursionError:
            raise too_deep from None
        if _is_too_deep(value):
            raise too_deep
        return value

    def first_bad_byte_line(self) -> int | None:
        try:
            self._data.decode("utf-8")
        except UnicodeDecodeError as error:
            return self._data.count(b"\n", 0, error.start) + 1
        return None

    def line(self, steps: Steps) -> int:
        """The line of a value, or of the nearest one around it that exists."""
        if self._lines is None:
            self._lines = _index_lines(self.text) if "\n" in self.text.rstrip() else {}
        steps = tuple(step.lower() if isinstance(step, str) else step for step in steps)
        while steps and steps not in self._lines:
            steps = steps[:-1]
        return self._lines.get(steps, 1)


@dataclass(frozen=True)
class Place:
    document: Document
    steps: Steps = ()

    def at(self, *steps: str | int) -> Place:
        return Place(self.document, self.steps + steps)

    def origin(self, line: int | None = None) -> Origin:
        """Inside a data URL this is the line of the URL, which is where the reader can look."""
        holder = self.document.holder
        return holder.origin() if holder else Origin(self.document.name, line or self.document.line(self.steps))

    def __str__(self) -> str:
        """A JSON path. `A > B` is B in the config embedded at A."""
        own = "$" + "".join(f"[{step}]" if isinstance(step, int) else "." + shown_key(step) for step in self.steps)
        return f"{self.document.holder} > {own}" if self.document.holder else own


def shown_key(key: str) -> str:
    """A key that does not look like one may be a value that slipped, and so a secret."""
    return key if _PLAIN_KEY.fullmatch(key) else "<hidden>"


def pairs_of(value: dict[str, Any]) -> Iterable[tuple[str, Any]]:
    return value.pairs if isinstance(value, Repeating) else value.items()


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    plain = dict(pairs)
    if len(plain) == len(pairs):
        return plain
    repeating = Repeating(plain)
    repeating.pairs = pairs
    return repeating


def _integer(digits: str) -> float:
    """Converting a long number takes quadratic time, and none fits Go's int."""
    return int(digits) if len(digits) <= 20 else float("inf")


def _count_separators(text: str) -> int:
    outside_strings = text.replace("\\\\", "").replace('\\"', "").split('"', 8 * MAX_VALUES)[::2]
    return sum(piece.count(",") for piece in outside_strings)


def _is_too_deep(value: Any) -> bool:
    level = [value] if isinstance(value, (dict, list)) else []
    for _ in range(MAX_NESTING):
        level = [
            inner
            for outer in level
            for inner in (outer if isinstance(outer, list) else [pair[1] for pair in pairs_of(outer)])
            if isinstance(inner, (dict, list))
        ]
    return bool(level)


def _other_format(data: bytes) -> str | None:
    head = data[:65536]
    if head.lstrip().startswith(b"{"):
        return None
    for pattern, description in _OTHER_FORMATS:
        if re.search(pattern, head):
            return description
    if _BASE64.fullmatch(head.strip()):
        start = base64.b64decode(b"".join(head.split())[:8].ljust(8, b"A") + b"==")
        if is_gzip(start) or start.lstrip().startswith((b"{", b"#")):
            wrapping = "base64 of gzip data" if is_gzip(start) else "base64"
            return f"is {wrapping}; decode it, or declare the encoding where it is delivered"
    return None


def _index_lines(text: str) -> dict[Steps, int]:
    """Lines by lower-cased steps. The text is known to be valid JSON."""
    lines: dict[Steps, int] = {}
    open_steps: list[Steps] = []
    line, position = 1, 0
    for key, key_start, start, _ in go_json.tokens(text):
        steps: Steps = ()
        if key is not None:
            line, position = line + text.count("\n", position, key_start), key_start
            steps = (*open_steps[-1], key.lower() if isinstance(key, str) else key)[:_INDEXED_DEPTH]
            lines[steps] = line
        if text[start] in "{[":
            open_steps.append(steps)
        elif text[start] in "}]":
            open_steps.pop()
    return lines
