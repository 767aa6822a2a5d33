"""A node's files, as far as sh has brought them."""

from __future__ import annotations

import io
import posixpath
from collections.abc import Sequence
from typing import BinaryIO

from ...module_utils._collect import backups
from ...module_utils._collect.packages import DPKG_STATUS
from ...module_utils._collect.recorder import STAYS_ON_THE_NODE
from ...module_utils._core.errors import Undecidable, Unreadable
from ...module_utils._core.process import Output
from ...module_utils._fs.files import Entry, to_bytes, to_text
from ...module_utils._fs.source import Source
from ...module_utils._fs.summary import OUTLINE, PROGRAM, summarise
from .answers import Answers

_DENIED = "permission denied; run with become"
_CHANGED = "it could not be read through sh, or changed meanwhile"
_NOT_FOUND, _KILLED = 127, 137


class ShellFiles(Source):
    """What has not come yet seems absent or empty, and is wished for. Any result is void until no wish is pending."""

    is_here = False

    def __init__(self, answers: Answers) -> None:
        super().__init__()
        self._answers = answers

    @property
    def is_live(self) -> bool:
        return ("live",) in self._answers.told

    @property
    def in_chroot(self) -> bool:
        return ("booted",) not in self._answers.told

    def run(self, *argv: str, timeout: float = 10) -> Output:
        if argv[:2] == ("systemctl", "show") and (shown := self._shown(argv[argv.index("--") + 1 :])):
            return shown
        answer = self._answers.to("run", f"{timeout:g}", *argv)
        if answer is None or answer.status == _NOT_FOUND:
            raise Undecidable(f"{argv[0]} cannot be run: No such file or directory")
        if answer.status == _KILLED:
            raise Undecidable(f"{argv[0]} did not finish in {timeout:g} s")
        return Output(answer.status, answer.body.decode("utf-8", "replace"), answer.error)

    def _shown(self, units: Sequence[str]) -> Output | None:
        """The script showed every daemon's unit at once, before we knew which of them the node has."""
        text = self._answers.told[("show",)].body.decode("utf-8", "replace")
        blocks = {line: block for block in text.strip("\n").split("\n\n") for line in block.split("\n")}
        found = [blocks.get(f"Id={unit}", "") for unit in units]
        return Output(0, "\n\n".join(found), "") if all(found) else None

    def _is_the_kernels(self, real: str) -> bool:
        return real.startswith(("/proc/", "/sys/")) and self.is_live

    def _is_known(self, real: str) -> bool:
        """Whether the listings tell what is at this path, if anything."""
        folder = posixpath.dirname(real)
        if ("closed", folder.rstrip("/")) in self._answers.told:
            raise Unreadable(real, _DENIED)
        if folder in self._answers.folders:
            return True
        if folder == "/" or not self._is_known(folder):
            return False
        above = self._listed(folder)
        return above is None or above.kind not in ("dir", "link")

    def _listed(self, real: str) -> Entry | None:
        folder, name = posixpath.split(real)
        return self._answers.folders.get(folder, {}).get(name)

    def entry(self, real: str) -> Entry | None:
        if real == "/":
            return self._answers.root
        if self._is_the_kernels(real):
            if (read := self._answers.told.get(("kernel", real))) and not read.status:
                return Entry("file")
            answer = self._answers.to("kind", real)
            return Entry(answer.body.decode().strip()) if answer and answer.body else None
        if not self._is_known(real):
            self._await("want_stat", real)
        return self._listed(real)

    def _await(self, action: str, real: str) -> None:
        if ("withheld", real) in self._answers.told:
            raise Unreadable(real, STAYS_ON_THE_NODE)
        if ("denied", real) in self._answers.told:
            raise Unreadable(real, _DENIED)
        if not self._answers.wish(action, real):
            raise Unreadable(real, _CHANGED)

    def wanted(self, operation: str, path: str) -> None:
        real = self.resolve(path)
        if self._is_the_kernels(real):
            if operation == "read" and ("kind", real) not in self._answers.told:
                self._answers.to("kernel", real)
        elif ("want_stat", real) in self._answers.pending:
            self._answers.wish(f"want_{operation}", real)

    def names(self, real: str) -> list[str]:
        if self._is_the_kernels(real + "/"):
            answer = self._answers.to("names", real)
            return sorted(to_text(answer.body).split("\0")[:-1], key=to_bytes) if answer else []
        if ("closed", real.rstrip("/")) in self._answers.told:
            raise Unreadable(real, _DENIED)
        if real not in self._answers.folders:
            self._await("want_list", real)
        return sorted(self._answers.folders.get(real, ()), key=to_bytes)

    def content(self, real: str) -> bytes:
        if self._is_the_kernels(real):
            answer = self._answers.to("kernel", real)
            if answer and answer.status:
                raise Unreadable(real, _DENIED if "denied" in answer.error else _CHANGED)
            return answer.body if answer else b""
        if ("masked", real) in self._answers.told:
            return self.excerpt("masked", real)
        if real not in self._answers.contents:
            self._await("want_read", real)
        return self._answers.contents.get(real, b"")

    def excerpt(self, kind: str, real: str) -> bytes:
        """What the script's ask_KIND lets out of a file that stays on the node."""
        answer = self._answers.told.get((kind, real))
        if answer is None:
            if ("denied", real) in self._answers.told or not self._answers.wish(f"want_{kind}", real):
                raise Unreadable(real, _DENIED if ("denied", real) in self._answers.told else _CHANGED)
            return b""
        if answer.status:
            raise Unreadable(real, _CHANGED)
        # awk ends every line, so the script gives it one more than the file has.
        return answer.body.removesuffix(b"\n") if kind in (OUTLINE, "masked") else answer.body

    def summarised(self, kind: str, real: str) -> str:
        entry, data = self.entry(real), self.excerpt(kind, real)
        data = data if kind == PROGRAM else data.replace(b"\0", b"\n")
        return summarise(kind, io.BytesIO(data), entry.size if entry else 0)

    def stream(self, real: str) -> BinaryIO:
        """Of a large file, only the part that the collector opens it for."""
        entry = self.entry(real)
        if real == self.resolve(DPKG_STATUS):
            return io.BytesIO(self.excerpt("packages", real))
        if real.endswith(".list"):
            return io.BytesIO(self.content(real))
        if real.endswith(".cfg"):
            return io.BytesIO(self.excerpt("cloud_cfg", real))
        if real.endswith(".log"):
            return io.BytesIO(self.excerpt("tail", real))
        if posixpath.dirname(real) == self.resolve(backups.FOLDER):
            return io.BytesIO(self.excerpt("backup", real))
        if entry and entry.mode & 0o111:
            return io.BytesIO(b"\0" + self.excerpt("stamps", real))
        raise Unreadable(real, "it is not fetched from a node without Python")

    def label(self, real: str) -> str | None:
        answer = self._answers.to("label", real)
        return answer.body.decode("latin-1").strip() if answer and not answer.status else None
