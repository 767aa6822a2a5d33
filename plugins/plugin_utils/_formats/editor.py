"""What every format's edit has in common: find the smallest steps, make them, and prove the result."""

from __future__ import annotations

import datetime
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from ...module_utils._core.errors import FileProblem, Refusal
from .document import MAX_DEPTH, MISSING, Document, Keys, dotted, lookup, same

# Each step parses the file again, so a larger change replaces the value whole.
MAX_STEPS = 32

Parsed = TypeVar("Parsed", bound=Document)


@dataclass(frozen=True)
class Editor(Generic[Parsed]):
    parse: Callable[[str, str], Parsed]
    # Replaces, adds or appends the last key. Its parent exists.
    put: Callable[[Parsed, Keys, Any], str]
    # Takes out one occurrence of a key that exists.
    drop: Callable[[Parsed, Keys], str]

    def set_value(self, text: str, path: str, keys: Keys, value: Any) -> str:
        document = self.parse(text, path)
        try:
            if not keys or len(keys) > MAX_DEPTH:
                raise ValueError(f"a setting has 1 to {MAX_DEPTH} keys")
            keys, value = _first_missing(document.data, tuple(map(_plain, keys)), _plain(value, len(keys)))
        except ValueError as error:
            raise Refusal(f"{path}: cannot set {dotted(keys)}: {error}") from None
        steps = list(_steps(keys, document.get(keys, MISSING), value))
        for step_keys, step_value in steps if len(steps) <= MAX_STEPS else [(keys, value)]:
            document = self._step(document, path, step_keys, step_value)
        return document.text

    def remove(self, text: str, path: str, keys: Keys) -> str:
        document = self.parse(text, path)
        if not keys or document.get(keys, MISSING) is MISSING:
            return text
        return self._step(document, path, tuple(keys), MISSING).text

    def _step(self, document: Parsed, path: str, keys: Keys, value: Any) -> Parsed:
        intended = changed(document.data, keys, value)
        repeats = sum(repeated == tuple(keys) for repeated, _ in document.repeats)
        edited = document
        try:
            if value is not MISSING:
                edited = self.parse(self.put(document, keys, value), path)
            elif repeats < MAX_STEPS:
                for _ in range(repeats + 1):
                    if edited.get(keys, MISSING) is not MISSING:
                        edited = self.parse(self.drop(edited, keys), path)
        except FileProblem:
            edited = document
        except ValueError as error:
            raise Refusal(f"{path}: cannot change {dotted(keys)}: {error}") from None
        if not same(edited.data, intended):
            raise Refusal(f"{path}: cannot change {dotted(keys)} without changing something else; edit it by hand")
        return edited


def _plain(value: Any, depth: int = 0) -> Any:
    """Built-in types only: Ansible hands over subclasses, which serialisers refuse or tag."""
    if depth > MAX_DEPTH:
        raise ValueError(f"the value is nested more than {MAX_DEPTH} deep")
    if isinstance(value, Mapping):
        return {_plain(str(key)): _plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item, depth + 1) for item in value]
    if isinstance(value, str):
        return "".join(value)
    if value is None or isinstance(value, bool | datetime.date | datetime.time):
        return value
    if isinstance(value, int | float):
        return int(value) if isinstance(value, int) else float(value)
    raise ValueError(f"a {type(value).__name__} cannot be written")


def _first_missing(data: Any, keys: Keys, value: Any) -> tuple[Keys, Any]:
    """The shortest keys to write to, with the parents that are absent or null folded into the value."""
    for depth, key in enumerate(keys):
        if not isinstance(data, list if isinstance(key, int) else dict):
            raise ValueError(
                f"{dotted(keys[:depth]) or 'the file'} is not a {'list' if isinstance(key, int) else 'mapping'}"
            )
        if isinstance(key, int) and not 0 <= key <= len(data):
            raise ValueError(f"the list has {len(data)} items")
        data = lookup(data, [key])
        if data is None:
            for inner in reversed(keys[depth + 1 :]):
                if isinstance(inner, int) and inner != 0:
                    raise ValueError("the list has 0 items")
                value = [value] if inner == 0 else {inner: value}
            return keys[: depth + 1], value
    return keys, value


def _steps(keys: Keys, old: Any, new: Any) -> Iterator[tuple[Keys, Any]]:
    """Leaves alone, with their comments, the parts of a mapping or list that stay."""
    if same(old, new):
        return
    if isinstance(old, dict) and isinstance(new, dict) and old.keys() & new.keys():
        for key, item in new.items():
            yield from _steps((*keys, key), old.get(key, MISSING), item)
        yield from (((*keys, key), MISSING) for key in old if key not in new)
    elif isinstance(old, list) and isinstance(new, list) and old and new:
        kept, spare = 0, len(old) - len(new)
        for item in old:
            if spare > 0 and (kept == len(new) or not same(item, new[kept])):
                spare -= 1
                yield (*keys, kept), MISSING
            else:
                yield from _steps((*keys, kept), item, new[kept])
                kept += 1
        yield from (((*keys, index), new[index]) for index in range(kept, len(new)))
    else:
        yield keys, new


def changed(data: Any, keys: Keys, value: Any) -> Any:
    copy, key = data.copy(), keys[0]
    if len(keys) > 1:
        copy[key] = changed(data[key], keys[1:], value)
    elif value is MISSING:
        del copy[key]
    elif isinstance(copy, list) and key == len(copy):
        copy.append(value)
    else:
        copy[key] = value
    return copy
