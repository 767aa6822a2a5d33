"""The files that containerd loads, in its order."""

from __future__ import annotations

import posixpath
import re
from collections import deque
from dataclasses import dataclass
from functools import cached_property

from ....module_utils._core.errors import FileProblem, Unreadable
from ....module_utils._core.origin import Origin
from ....module_utils._fs.files import Files
from ..._formats import toml_file
from ..._formats.document import BOM, dotted, line_of
from ..._formats.toml_reader import NearlyToml
from ..base.leaves import ByteOrderMark, Leaf, Leaves, Name, leaves_of, tables, value_of
from .decoding import decode
from .releases import Release
from .schema import DAEMON

DEFAULT_PATH = "/etc/containerd/config.toml"
MAX_FILES = 256

_NOT_UTF_8 = re.compile(r"[\udc80-\udcff]")


@dataclass(frozen=True)
class Source:
    path: str
    leaves: Leaves
    unknown: list[Name]
    broken_inline_table: int | None

    @cached_property
    def plugins(self) -> dict[str, Leaves]:
        return tables(self.leaves, "plugins")

    @property
    def version(self) -> int:
        """0 when the file states none."""
        return int(value_of(self.leaves, "version", default=0))


def read_sources(
    files: Files, release: Release, path: str, *, required: bool, folder: str = "/"
) -> tuple[list[Source], FileProblem | None]:
    """Breadth first, each path once, up to any that is missing. `folder` is containerd's working directory.

    Raises FileProblem for a file that does not parse.
    """
    if not required and not files.exists(path):
        return [], None
    sources: dict[str, Source] = {}
    pending = deque([(path, Origin())])
    while pending:
        path, importer = pending.popleft()
        if path in sources:
            continue
        if len(sources) == MAX_FILES:
            raise Unreadable(path, f"containerd's configuration has more than {MAX_FILES} files")
        text = files.read_text(path)
        if text is None:
            cause = f"the import {path} does not exist" if importer.path else "the file that --config names is absent"
            return list(sources.values()), FileProblem(importer.path or path, cause, importer.line)
        source = sources[path] = _parse(release, text, path)
        if imports := source.leaves.get(("imports",)):
            for pattern in dict.fromkeys(imports.value):
                pending += [(found, imports.origin) for found in expand_import(files, release, path, pattern, folder)]
    return list(sources.values()), None


def expand_import(files: Files, release: Release, importer: str, pattern: str, folder: str = "/") -> list[str]:
    if "*" not in pattern or release.globs_beside_importer:
        folder = posixpath.dirname(importer)
    path = posixpath.normpath(posixpath.join(folder, pattern))
    return files.glob(path) if "*" in pattern else [path]


def _parse(release: Release, text: str, path: str) -> Source:
    if text.startswith(BOM) and not release.has_go_toml_1:
        raise ByteOrderMark(path, f"it starts with a byte order mark, which {release} does not skip", 1)
    if release.is_2 and (bad := _NOT_UTF_8.search(text)):
        raise FileProblem(path, "invalid TOML: there is a byte that is not UTF-8", line_of(text, bad.start()))
    try:
        document = toml_file.parse(text, path)
    except NearlyToml as problem:
        if problem.slip in release.tolerated_slips:
            cause = f"{problem.slip.value}, which is not valid TOML, although {release} may accept it; correct that"
            raise Unreadable(path, cause, problem.line) from None
        raise
    if document.broken_inline_table and release.has_toml_0_4:
        raise FileProblem(path, "invalid TOML: an inline table must stay on one line", document.broken_inline_table)
    if document.dotted_key and release.has_toml_0_4:
        raise FileProblem(path, f"{release} does not read a dotted key; use a table header", document.dotted_key)
    decoded = decode(release, leaves_of(document, path), DAEMON)
    for leaf, wanted in decoded.mistyped:
        raise mistyped(leaf, wanted)
    for name, leaf in decoded.leaves.items() if release.has_go_toml_1 else ():
        if len(name) == 2 and name[0] == "plugins" and leaf.value != {}:
            raise mistyped(leaf, "a table")
    return Source(path, decoded.leaves, decoded.unknown, document.broken_inline_table)


def mistyped(leaf: Leaf, wanted: str) -> FileProblem:
    return FileProblem(leaf.place[0], f"{dotted(leaf.keys)} must be {wanted}", leaf.origin.line)
