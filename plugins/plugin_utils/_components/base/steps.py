"""What a provisioner is told about a node's user data, and what it answers: faults, files and restarts."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ....module_utils._core.origin import Origin
from ....module_utils._fs.files import Files
from ....module_utils._fs.snapshot import Snapshot

FaultKind = Literal[
    "refused_setting",
    "ignored_setting",
    "missing_prerequisite",
    "broken_template",
    "stale_template",
    "bad_user_data",
    "failed",
]


@dataclass(frozen=True)
class Fault:
    """It becomes the finding `provisioner.KIND`, whose remedy, link and severity it has unless it gives its own."""

    kind: FaultKind
    message: str
    origin: Origin
    subject: str = ""
    remedy: str = ""
    link: str | None = None
    severity: str = ""
    fix: Callable[[Snapshot], None] | None = None


class Write(NamedTuple):
    path: str
    text: str
    origin: Origin  # in the user data


class Restart(NamedTuple):
    unit: str


Step = Fault | Write | Restart


class UserDataPart(NamedTuple):
    kind: str  # its MIME type
    name: str
    text: str
    is_whole: bool


class Call(NamedTuple):
    """A program of the image, as a script in the user data runs it."""

    program: str
    arguments: Sequence[str]
    origin: Origin
    files: Files  # as they are by then
    unknown_word: str  # stands in an argument for text that only the boot knows
