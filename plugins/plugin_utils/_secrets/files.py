"""Where a file may hold secrets. In a file that is not recognised, or does not parse, that is everywhere."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache

from ...module_utils._core.errors import NodereadyError
from ...module_utils._fs.masked import is_masked
from .documents import hidden_in_document, recognise
from .lines import hidden_in_fstab, hidden_in_other_file
from .unit_files import hidden_in_env_file, hidden_in_unit
from .values import Hidden, without

# Written whole by this collection, from nothing secret.
_OUR_SCRIPTS = re.compile(r"/etc/nodeready/(?:gate|kubeadm-guard)\.sh|/etc/systemd/system/nodeready-gate\.service")
_UNIT_SYNTAX = re.compile(
    r".*/systemd/.*\.conf|.*\.(?:service|socket|target|mount|automount|swap|timer|path|slice|network)(?:\.d/[^/]+)?"
)
_ENV_FILE = re.compile(r"/etc/(?:default|sysconfig)/[^/]+|.*[./]env|/etc/environment")
_FIRST_VARIABLE = re.compile(r"\ufeff?(?:[ \t]*(?:[#;][^\n]*)?\r?\n)*+[ \t]*(?:export )?[A-Z][A-Z0-9_]*=")


def _find(path: str, text: str) -> Iterable[Hidden]:
    if is_masked(path) or _OUR_SCRIPTS.fullmatch(path):
        return ()
    if path == "/etc/fstab":
        return hidden_in_fstab(text)
    if _UNIT_SYNTAX.fullmatch(path):
        return hidden_in_unit(text)
    if _ENV_FILE.fullmatch(path) or _FIRST_VARIABLE.match(text):
        return hidden_in_env_file(text)
    found = recognise(path, text)
    return hidden_in_document(*found, text) if found else hidden_in_other_file(path, text)


@lru_cache(maxsize=1024)
def hidden_in_file(path: str, text: str) -> tuple[Hidden, ...]:
    """For a file that the node masks, `text` is the masked copy."""
    try:
        return tuple(each for each in _find(path, text) if each.start < each.end)
    except NodereadyError:
        return tuple(hidden_in_other_file(path, text))


def shown_file(path: str, text: str) -> str:
    """With the same number of lines."""
    return without(text, hidden_in_file(path, text))
