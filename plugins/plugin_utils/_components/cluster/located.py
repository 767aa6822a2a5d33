"""A parsed file of Kubernetes', which can name the line of any of its values."""

from __future__ import annotations

from dataclasses import dataclass

from ....module_utils._core.errors import FileProblem
from ....module_utils._core.origin import Origin
from ..._formats.document import Document

Place = tuple[str | int, ...]


@dataclass(frozen=True)
class Located:
    path: str
    document: Document

    def origin(self, keys: Place) -> Origin:
        return Origin(self.path, self.document.line(keys) or self.document.line(keys[:-1]))

    def problem(self, cause: str, keys: Place) -> FileProblem:
        return FileProblem(self.path, cause, self.origin(keys).line)
