"""cloud-config parts: their merging (cloudinit/mergers/), `write_files`, `bootcmd` and `runcmd`."""

from __future__ import annotations

import base64
import posixpath
import re
import shlex
from dataclasses import dataclass, field
from typing import Any

import yaml

from ...module_utils._core.errors import FileProblem
from ...module_utils._core.origin import Origin
from ...module_utils._fs.files import to_bytes
from ...module_utils._ignition.limits import Budget
from .._formats import yaml_file
from .harmless import is_harmless_key
from .parts import LATER, Part, gunzip

LISTS = ("bootcmd", "write_files", "runcmd")
_MAKE_ACCOUNTS = ("user", "users", "groups", "bootcmd", "packages", "snap")
_GZIP, _BASE64 = ("gz", "gzip"), ("b64", "base64")


@dataclass(frozen=True)
class Item:
    value: Any
    origin: Origin


@dataclass(frozen=True)
class WrittenFile:
    path: str
    data: bytes | None  # None when only the first boot knows it
    append: bool
    origin: Origin


@dataclass
class CloudConfig:
    """Filled part by part with `merge`."""

    lists: dict[str, list[Item]] = field(default_factory=dict)
    # A key whose items are lost in a merge, where they stand, and the part that wins.
    lost: list[tuple[str, Origin, str]] = field(default_factory=list)
    uninterpreted: list[tuple[str, Origin]] = field(default_factory=list)

    # The words under the keys that make accounts or install packages, by key.
    words: dict[str, set[str]] = field(default_factory=dict)

    def merge(self, part: Part) -> None:
        # This reader bounds depth and aliases and knows the lines; the values are PyYAML's, as in cloud-init.
        document = yaml_file.parse(part.text, part.name)
        try:
            data = yaml.safe_load(part.text) or {}
        except (yaml.YAMLError, ValueError) as error:
            mark = getattr(error, "problem_mark", None)
            raise FileProblem(part.name, "invalid YAML", mark.line + 1 if mark else None) from None
        how = _merge_rule(data.get("merge_how") or data.get("merge_type"), part.merge_type)
        for key, value in data.items():
            place = Origin(part.name, document.line([str(key)]))
            if key in _MAKE_ACCOUNTS and value:
                self.words.setdefault(key, set()).update(re.findall(r"[\w.-]+", str(value)))
            if key in LISTS and value is not None:
                if not isinstance(value, list):
                    raise FileProblem(part.name, f"{key} is not a list", place.line)
                items = [Item(each, Origin(part.name, document.line([key, at]))) for at, each in enumerate(value)]
                self._merge_list(key, items, how)
            elif value and not is_harmless_key(str(key), value):
                shown = f"`{key}`" if re.fullmatch(r"[a-z_-]{1,32}", str(key)) else "a key"
                self.uninterpreted.append((shown, place))

    def _merge_list(self, key: str, new: list[Item], how: str) -> None:
        old = self.lists.get(key)
        if old is None:
            self.lists[key] = new
            return
        rules = {
            "append": old + new,
            "prepend": new + old,
            "keep": old,
            "by index": (new + old[len(new) :])[: len(old)],
        }
        merged = self.lists[key] = rules.get(how, new)
        kept = {id(item) for item in merged}
        if dropped := [item for item in old + new if id(item) not in kept]:
            self.lost.append((key, dropped[0].origin, str(merged[0].origin.path) if merged else "a later part"))


def _merge_rule(written: Any, header: str) -> str:
    """What happens when two parts have the same list. Of two mergers with one name the first counts."""
    text = "+".join(map(_merger_text, written)) if isinstance(written, list) else str(written or "")
    found = re.findall(r"(\w{1,9})\(([^()]*)\)", f"{text}+{header}".lower())
    mergers = {name: re.findall(r"\w+", options) for name, options in reversed(found)}
    for_mappings, for_lists = mergers.get("dict", []), mergers.get("list")
    if not mergers or "replace" in for_mappings:
        return "replace"
    if for_lists is None or not {"recurse_array", "recurse_list"} & set(for_mappings):
        return "keep"
    chosen = next((name for name in ("append", "prepend", "replace", "no_replace") if name in for_lists), "replace")
    return {"replace": "by index", "no_replace": "keep"}.get(chosen, chosen)


def _merger_text(merger: Any) -> str:
    if isinstance(merger, dict):
        return f"{merger.get('name')}({merger.get('settings')})"
    return f"{merger[0]}({merger[1:]})" if isinstance(merger, list) and merger else ""


def written_file(item: Item, budget: Budget) -> WrittenFile | None:
    """None for an entry without a path, which cloud-init skips."""
    entry, place = item.value, item.origin
    if not isinstance(entry, dict):
        raise FileProblem(str(place.path), "an item of write_files is not a mapping", place.line)
    if not entry.get("path"):
        return None
    path = posixpath.normpath("/" + str(entry["path"]).lstrip("/"))
    data = None if entry.get("source") else _contents(entry, place, budget)
    return WrittenFile(path, data, _is_true(entry.get("append")), place)


def _contents(entry: dict[str, Any], place: Origin, budget: Budget) -> bytes | None:
    content, steps = entry.get("content"), str(entry.get("encoding") or "").strip().lower().split("+")
    if content is None:
        return b""
    if not isinstance(content, str | bytes):
        raise FileProblem(str(place.path), "the content of a file is not text", place.line)
    data = content if isinstance(content, bytes) else to_bytes(content)
    if steps[-1] in _BASE64:
        if LATER.encode() in data:
            return None
        try:
            data = base64.b64decode(data)
        except ValueError:
            raise FileProblem(str(place.path), "the content of a file is not base64", place.line) from None
    try:
        return gunzip(data, str(place.path), budget) if steps[0] in _GZIP else data
    except FileProblem as problem:
        raise type(problem)(problem.path, f"the content of a file: {problem.cause}", place.line) from None


def is_deferred(item: Item) -> bool:
    return isinstance(item.value, dict) and _is_true(item.value.get("defer"))


def _is_true(value: Any) -> bool:
    return str(value).strip().lower() in ("true", "1", "on", "yes")


def script_of(key: str, items: list[Item]) -> tuple[str, list[Origin]]:
    """The one script that cloud-init makes of the items, and where each of its lines comes from."""
    lines: list[str] = []
    origins: list[Origin] = []
    for item in (item for item in items if item.value is not None):
        if not isinstance(item.value, str | list):
            cause = f"an item of {key} is neither text nor a list, so none of them runs; quote an item that holds `: `"
            raise FileProblem(str(item.origin.path), cause, item.origin.line)
        lines.append(item.value if isinstance(item.value, str) else shlex.join(map(str, item.value)))
        origins += [item.origin] * (lines[-1].count("\n") + 1)
    return "\n".join(lines), origins
