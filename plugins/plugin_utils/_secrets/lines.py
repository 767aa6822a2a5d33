"""Text that no parser accounts for is hidden line by line, but for the few shapes that hold no secret."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .values import Hidden, Why

_LINE = re.compile(r"[^\s\ufeff](?:[^\n\r]*\S)?")
_OUR_COMMENT = re.compile(
    r"# Managed by nodeready\.k8s\.?(?: Its next run replaces any edit\.)?|# Made the link /etc/systemd/system/\S+"
)
_RESOLVER = re.compile(
    r"nameserver\s+[0-9a-fA-F:.]+(?:%\w+)?|(?:search|domain)(?:\s+[a-z0-9.-]+)+|options(?:\s+[a-z0-9-]+(?::\d+)?)+"
)
MODULE_NAME = re.compile(r"[a-z][a-z0-9_-]{0,23}")
# Numbers, or a word for one of the parameters that name an algorithm.
SYSCTL_LINE = re.compile(r"-?[a-z]+[./][\w./*-]+\s*(?:=[-,\d\s]*)?|[\w./-]+(?:qdisc|congestion_control)\s*=\s*\w+")
_SHOWN_LINES = {
    r".*/modules-load\.d/[^/]+|/etc/modules": MODULE_NAME,
    r"/etc/sysctl\.conf|.*/sysctl\.d/[^/]+": SYSCTL_LINE,
    # The resolver's file may be a link to any place.
    r".*": _RESOLVER,
}
_MOUNT = re.compile(r"(\S+)\s+(?:/\S*|none|swap)\s+[\w.,]+(?:\s+([^\s#]+))?(?:\s+\d){0,2}")
_MOUNT_SECRET = re.compile(r"(?<==)[^,]+|(?<=,)(?![a-z_-]+(?:[,=]|$))[^,=]+")


def hidden_lines(text: str, start: int, end: int, shown: re.Pattern[str] | None = None) -> Iterator[Hidden]:
    """A comment keeps its mark. People leave old passwords in comments."""
    for line in _LINE.finditer(text, start, end):
        if not (_OUR_COMMENT.fullmatch(line[0]) or (shown and shown.fullmatch(line[0]))):
            mark = re.match(r"[#;]\s*|", line[0])
            yield Hidden(line.start() + (mark.end() if mark else 0), line.end())


def hidden_in_fstab(text: str) -> Iterator[Hidden]:
    for line in _LINE.finditer(text):
        mount = None if line[0].startswith("#") else _MOUNT.fullmatch(text, *line.span())
        if mount is None:
            yield from hidden_lines(text, *line.span())
            continue
        if "@" in mount[1]:
            yield Hidden(mount.start(1), mount.start(1) + mount[1].rindex("@"), Why.SECRET)
        if mount[2]:
            yield from (Hidden(*each.span()) for each in _MOUNT_SECRET.finditer(text, *mount.span(2)))


def hidden_in_other_file(path: str, text: str) -> Iterator[Hidden]:
    shown = next(shape for name, shape in _SHOWN_LINES.items() if re.fullmatch(name, path, re.DOTALL))
    return hidden_lines(text, 0, len(text), shown)
