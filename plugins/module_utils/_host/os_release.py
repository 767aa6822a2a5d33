"""Which operating system a root holds, by os-release(5)."""

from __future__ import annotations

import re

from .._fs.files import Files


def read_os_release(files: Files) -> dict[str, str]:
    text = files.read_text("/etc/os-release") or files.read_text("/usr/lib/os-release") or ""
    return {name: value.strip("\"' \r") for name, value in re.findall(r"(?m)^(\w+)=(.*)", text)}
