"""Changing one of dockerd's options, which may stand as flags or in the file but not in both."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from ....module_utils._core.errors import Refusal
from ..._formats.document import same
from ..base.flag_edits import remove_flag
from ..base.flags import Flag, as_text
from ..base.settings import leaves
from .options import PROXIES, key_of_flag
from .runtime import Docker

# The mappings whose flags are plain `name=text`.
_MAPPINGS_OF_TEXT = ("log-opts", "cluster-store-opts")


def set_option(docker: Docker, key: str, value: Any) -> None:
    """Edits `docker.files`. A mapping is merged, and None removes."""
    if key == "proxies" and (value is None or isinstance(value, Mapping)):
        for name, each in (dict.fromkeys(PROXIES) if value is None else value).items():
            _set(docker, (key, name), each)
        if value is None:
            docker.edit((key,), None)
    elif key == "runtimes" and isinstance(value, Mapping):
        # Only these may be in both places, and the file wins.
        gone = [name for name, each in value.items() if each is None]
        _remove_flags(docker, lambda flag: flag.name == "add-runtime" and _item(flag)[0].strip().lower() in gone)
        _write(docker, (key,), value)
    else:
        _set(docker, (key,), value)


def _set(docker: Docker, keys: tuple[str, ...], value: Any) -> None:
    docker = docker.on(docker.files)
    flags = [flag for flag in docker.flags.flags if key_of_flag(flag.name) == keys[-1]]
    if flags and _say(flags, value) and not any(flag in flags for flag, _ in docker.conflicts):
        return
    if flags and isinstance(value, Mapping):
        if keys[-1] not in _MAPPINGS_OF_TEXT:
            raise Refusal(f"flags give {keys[-1]}, and they cannot be merged into the file; edit {docker.unit.name}")
        _write(docker, keys, dict(map(_item, flags)))
    _remove_flags(docker, lambda flag: key_of_flag(flag.name) == keys[-1])
    _write(docker, keys, value)


def _item(flag: Flag) -> tuple[str, str]:
    name, _, text = (flag.value or "").partition("=")
    return name, text


def _say(flags: list[Flag], value: Any) -> bool:
    if isinstance(value, Mapping):
        given = dict(map(_item, flags))
        return all(given.get(name) == (None if each is None else as_text(each)) for name, each in value.items())
    wanted = value if isinstance(value, list) else [value]
    return value is not None and [flag.value for flag in flags] == list(map(as_text, wanted))


def _remove_flags(docker: Docker, unwanted: Callable[[Flag], bool]) -> None:
    while flag := next(filter(unwanted, (current := docker.on(docker.files)).flags.flags), None):
        remove_flag(current, flag)


def _write(docker: Docker, keys: tuple[str, ...], value: Any) -> None:
    for leaf, each in leaves({keys[-1]: value}, keys[:-1]):
        if each != {} and not same(docker.on(docker.files).document.get(leaf), each):
            docker.edit(leaf, each)
