"""Reading and editing files whose unit is a line."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ....module_utils._core.errors import Refusal, Unreadable
from ....module_utils._core.origin import Origin
from ....module_utils._fs.files import Files
from ....module_utils._fs.snapshot import Snapshot


def numbered_lines(files: Files, path: str) -> Iterator[tuple[Origin, str]]:
    """Those that are neither blank nor a comment, without their line ends."""
    for number, line in enumerate((files.read_text(path) or "").split("\n"), 1):
        if "\r" in line.strip():
            raise Unreadable(path, "it has a lone carriage return, which only some programs take as a line end", number)
        if line.strip() and not line.lstrip().startswith(("#", ";")):
            yield Origin(path, number), line.removesuffix("\r")


def line_at(files: Files, place: Origin) -> str:
    return (files.read_text(place.path or "") or "").split("\n")[(place.line or 1) - 1].removesuffix("\r")


def replace_line(files: Snapshot, place: Origin, replacements: Sequence[str]) -> None:
    """The new lines, which may be none, end as the old one did."""
    path, at = place.path or "", (place.line or 1) - 1
    if files.is_vendor(path):
        raise Refusal(f"{path} belongs to a package")
    lines = (files.read_text(path) or "").split("\n")
    ending = "\r" if lines[at].endswith("\r") else ""
    lines[at : at + 1] = [line + ending for line in replacements]
    files.write(path, "\n".join(lines))


def append_lines(files: Snapshot, path: str, lines: Sequence[str], header: str = "") -> None:
    """`header` opens a file that is new."""
    text = files.read_text(path) or header
    ending = "\r\n" if "\r\n" in text else "\n"
    unfinished = text and not text.endswith("\n")
    files.write(path, text + (ending if unfinished else "") + "".join(line + ending for line in lines))
