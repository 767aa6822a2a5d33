"""A kubelet's settings as the node itself can tell them, without the controller's model."""

from __future__ import annotations

import re
from typing import Mapping, Sequence

from .._fs.files import Files


def flags_of(words: Sequence[str]) -> dict[str, str]:
    flags = {}
    for word, following in zip(words, [*words[1:], ""]):
        name, equals, value = word.partition("=")
        if name.startswith("--"):
            flags[name[2:].replace("_", "-")] = value if equals else following
    return flags


def guess_setting(files: Files, flags: Mapping[str, str], key: str, shape: str) -> str | None:
    """The last value of this shape that the configuration files give this key."""
    paths = [flags["config"]] if flags.get("config") else []
    if flags.get("config-dir"):
        paths += [path for path in files.walk(flags["config-dir"]) if path.endswith(".conf")]
    line = re.compile(rf"""^[^#\n]*?{key}"?[ \t]*:[ \t]*["']?({shape})(?![^\s"',#}}])""", re.MULTILINE)
    found = [value for path in paths for value in line.findall(files.read_text(path) or "")]
    return str(found[-1]) if found else None
