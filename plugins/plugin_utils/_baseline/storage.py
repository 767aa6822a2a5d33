"""A baseline as a file on the controller."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

from ...module_utils._apply.atomic import save
from ...module_utils._core.errors import FileProblem
from .model import FORMAT, Baseline, BootUnit, Program, Value

T = TypeVar("T")

KIND = "nodeready.k8s baseline"
MAX_BYTES = 16 * 1024 * 1024


def dumps(baseline: Baseline) -> str:
    def stored(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        return {name: value for name, value in pairs if name not in ("line", "unknown")}

    data = {"kind": KIND, **asdict(baseline, dict_factory=stored)}
    return json.dumps(data, indent=2, sort_keys=True) + "\n"


def read(path: Path) -> Baseline | None:
    """None when there is no such file."""
    try:
        if not path.exists():
            return None
        if not path.is_file() or path.stat().st_size > MAX_BYTES:
            raise FileProblem(str(path), f"it is not a regular file of at most {MAX_BYTES} bytes")
        return loads(path.read_bytes(), str(path))
    except OSError as error:
        raise FileProblem(str(path), f"it cannot be read: {error.strerror}") from None


def loads(text: bytes, path: str) -> Baseline:
    try:
        data = json.loads(text)
    except json.JSONDecodeError as error:
        raise FileProblem(path, f"it is not JSON: {error.msg}", error.lineno) from None
    except (ValueError, RecursionError):
        raise FileProblem(path, "it is not JSON that can be read") from None
    if not isinstance(data, dict) or data.get("kind") != KIND:
        raise FileProblem(path, "it is not a baseline")
    if isinstance(data.get("format"), int) and data["format"] > FORMAT:
        raise FileProblem(path, f"it has format {data['format']}, and this release reads {FORMAT}; upgrade")
    try:
        return _baseline(data)
    except (KeyError, TypeError):
        raise FileProblem(path, "the baseline is damaged; restore it, or delete it and record it again") from None


def write(path: Path, text: str) -> None:
    save(str(path), text.encode())


def _typed(value: Any, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise TypeError
    return value


def _text(value: Any) -> str:
    return _typed(value, str)


def _texts(value: Any) -> list[str]:
    return [_text(each) for each in _typed(value, list)]


def _optional(read: Callable[[Any], T], value: Any) -> T | None:
    return None if value is None else read(value)


def _each(read: Callable[[Any], T]) -> Callable[[Any], Mapping[str, T]]:
    return lambda values: {name: read(value) for name, value in _typed(values, dict).items()}


def _value(data: Any) -> Value:
    return Value(data["value"], _text(data["origin"]))


def _program(data: Any) -> Program:
    settings = _optional(_each(_value), data["settings"])
    return Program(_optional(_texts, data["reads"]), settings, _optional(_value, data["cgroup_driver"]))


def _baseline(data: Mapping[str, Any]) -> Baseline:
    return Baseline(
        _each(lambda version: _optional(_text, version))(data["versions"]),
        _optional(_text, data["runtime"]),
        _optional(_value, data["cgroup_mode"]),
        _each(_program)(data["programs"]),
        _optional(_each(lambda unit: BootUnit(_typed(unit["starts"], bool), _texts(unit["after"]))), data["boot"]),
        _each(lambda section: _optional(_each(_value), section))(data.get("sections", {})),
        _typed(data["format"], int),
    )
