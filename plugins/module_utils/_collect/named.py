"""Fetching whatever the daemons' settings name, without understanding them.

Each absolute path in a setting is looked at. The word before it tells whether there is more to fetch beneath it.
Like all prefetching this decides nothing: what it misses costs another round trip.
"""

from __future__ import annotations

import posixpath
import re
from contextlib import suppress
from typing import Iterable

from .._core.errors import NodereadyError
from .._fs.files import MAX_FILE_BYTES, Files
from .._fs.summary import OUTLINE, PEM, PROGRAM

MAX_NAMED = 5000
OUTLINES, PROGRAMS, REGISTRIES = "outlines", "programs", "registries"
# The end of a key or flag, and what the file or folder that it names holds.
HOLDS = (
    (r"kubeconfig|provider-config|runtime_spec|_policy|seccomp-profile", OUTLINES),
    (r"conf.dir|network.dir|cni-config-dir|PodPath|manifest-path", OUTLINES),
    (r"bin.dirs?|plugin.dirs?", PROGRAMS),
    (r"\bconfig_path", REGISTRIES),
)
_WORD = re.compile(r"""[^\s"'=:,\[\]{}]+""")
_COMMENT = re.compile(r"^[ \t]*#.*", re.MULTILINE)
_PROGRAM_KEYS = ("binaryname", "path", "--add-runtime")
_SHIM = re.compile(r"io\.containerd\.(?:[\w-]+\.)*([\w-]+)\.(v\d+)")
_NOT_ON_DISK = ("/proc/", "/sys/", "/dev/")


class Follower:
    def __init__(self, files: Files) -> None:
        self.files = files
        self.programs: set[str] = set()  # names that a daemon looks for on its PATH
        self.folders: set[str] = set()  # and folders that a unit adds to that
        self._seen: set[tuple[str, str]] = set()

    def scan(self, text: str) -> None:
        key = ""
        for word in _WORD.findall(_COMMENT.sub("", text)):
            if word.startswith("/"):
                if not word.startswith("//"):
                    self.visit(word, next((holds for keys, holds in HOLDS if re.search(f"(?:{keys})$", key)), ""))
                continue
            if key.lower() in _PROGRAM_KEYS:
                self.programs.add(word)
            elif key == "runtime_type":
                self.programs.add(_SHIM.sub(r"containerd-shim-\1-\2", word))
            elif word.startswith("crio.runtime.runtimes."):
                self.programs.add(word.rpartition(".")[2])
            key = word

    def visit(self, path: str, holds: str = "", depth: int = 0) -> None:
        if (path, holds) in self._seen or len(self._seen) > MAX_NAMED or path.startswith(_NOT_ON_DISK):
            return
        self._seen.add((path, holds))
        files = self.files
        with suppress(NodereadyError):
            entry = files.stat(path)
            if entry and entry.kind == "dir" and holds and depth <= (holds == REGISTRIES):
                for name in files.listdir(path):
                    self.visit(posixpath.join(path, name), holds, depth + 1)
            elif entry and entry.kind == "file" and entry.size <= MAX_FILE_BYTES and holds != PROGRAMS:
                if holds == OUTLINES:
                    self.scan(files.summary(OUTLINE, path) or "")
                elif holds == REGISTRIES and path.endswith("/hosts.toml"):
                    self.scan(files.read_text(path) or "")
                else:
                    files.summary(PEM, path)

    def seek_programs(self, usual: Iterable[str], folders: Iterable[str]) -> None:
        for folder in {*folders, *self.folders}:
            for name in {*usual, *self.programs}:
                self.visit(posixpath.join(folder, name), PROGRAMS, depth=1)

    def describe(self, program: str) -> None:
        """Its header, and whether the loader or interpreter that this names is there."""
        with suppress(NodereadyError):
            for word in (self.files.summary(PROGRAM, program) or "").split(" ")[1:]:
                if word.startswith("/"):
                    self.files.stat(word)
