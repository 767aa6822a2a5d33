"""What the filters share: Jinja's values in, and our errors out."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from ansible.errors import AnsibleError
from ansible.module_utils.parsing.convert_bool import boolean
from jinja2 import Undefined

from ...module_utils._core.errors import NodereadyError
from .internals import is_vaulted


@contextmanager
def reported(name: str) -> Iterator[None]:
    try:
        yield
    except NodereadyError as error:
        raise AnsibleError(f"nodeready.k8s.{name}: {error}") from None


def as_text(name: str, value: Any) -> str:
    # str() raises for an undefined variable, and reads a vaulted one.
    if isinstance(value, (str, Undefined)) or is_vaulted(value):
        return str(value)
    raise NodereadyError(f"{name} must be text")


def as_bytes(name: str, value: Any) -> bytes:
    return as_text(name, value).encode("utf-8", "surrogateescape")


def as_config(value: Any) -> bytes:
    if isinstance(value, Mapping):
        return json.dumps(value, separators=(",", ":"), default=str).encode()
    return as_bytes("a config that is not a mapping", value)


def as_text_mapping(name: str, value: Any) -> dict[str, str]:
    if not isinstance(value or {}, Mapping):
        raise NodereadyError(f"{name} must be a mapping")
    return {str(key): as_text(f"each value of {name}", text) for key, text in (value or {}).items()}


def as_bool(name: str, value: Any) -> bool:
    try:
        return bool(boolean(value))
    except TypeError:
        raise NodereadyError(f"{name} must be true or false") from None


def as_seconds(name: str, value: Any) -> int:
    if not str(value).isdecimal():
        raise NodereadyError(f"{name} must be a whole number of seconds")
    return int(value)


def as_words(name: str, value: Any) -> list[str]:
    items = value if isinstance(value, (list, tuple)) else [value]
    return [word for item in items for word in as_text(name, item).replace(",", " ").split()]
