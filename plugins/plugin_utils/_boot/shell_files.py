"""The scripts in shell/, made whole for a node.

There, `. ./name.sh` stands for that file's text and `@name@` for a value. Lines that begin with `##` or
`# shellcheck` are for us, and do not reach the node.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path
from shlex import quote

from ...module_utils._cri.probe import DISABLED_DETAIL

_FOLDER = Path(__file__).with_name("shell")


def _source(path: Path) -> str:
    text = re.sub(r"(?m)^ *(##|# shellcheck) .*\n", "", path.read_text(encoding="utf-8"))
    return re.sub(r"(?m)^\. \./(\w+\.sh)\n", lambda found: _source(path.with_name(found[1])), text)


def render(name: str, words: Mapping[str, str], code: Mapping[str, str] | None = None, folder: Path = _FOLDER) -> str:
    """Each of `words` is quoted, and so stays text. `code` goes in as it is."""
    values = {"cri_disabled": DISABLED_DETAIL, **(code or {}), **{key: quote(word) for key, word in words.items()}}
    return re.sub(r"@([a-z_]+)@", lambda found: values[found[1]], _source(folder / name))
