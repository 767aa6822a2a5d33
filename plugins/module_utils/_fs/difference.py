"""One path before and after a change, in JSON's types, for the controller to show."""

from __future__ import annotations

from typing import NamedTuple, TypedDict

from .change import Content
from .files import Entry, to_text
from .masked import mask_content
from .snapshot import Snapshot


class State(TypedDict):
    text: str  # the masked copy, for a file that masked.py covers
    link: str | None
    mode: int
    uid: int


class Difference(NamedTuple):
    path: str
    before: State | None
    after: State | None


def _state(path: str, content: Content | None, entry: Entry | None) -> State | None:
    masked = mask_content(path, content)
    if masked is None or entry is None:
        return None
    return State(text=to_text(masked.data), link=masked.link, mode=entry.mode, uid=entry.uid)


def differences_of(files: Snapshot) -> list[Difference]:
    return [
        Difference(
            change.path,
            _state(change.path, files.original(change.path), files.base.entry(change.path)),
            _state(change.path, change.content, files.entry(change.path)),
        )
        for change in files.changes()
    ]
