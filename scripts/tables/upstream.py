"""Upstream's files and programs, by URL or from a folder."""

from __future__ import annotations

import urllib.error
import urllib.request
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from lab import cache, programs

FILES_URL = "https://raw.githubusercontent.com"
PROGRAMS_URL = "https://dl.k8s.io/release"
_DEADLINE = 120


class File(NamedTuple):
    repository: str
    ref: str
    path: str

    def __str__(self) -> str:
        return "/".join(self)


@dataclass(frozen=True)
class Upstream:
    """A folder is laid out like the URLs: OWNER/REPOSITORY/REF/PATH and TAG/bin/linux/amd64/kubelet."""

    files: str = FILES_URL
    programs: str = PROGRAMS_URL

    def text(self, file: File) -> str | None:
        data = _read(self.files, str(file))
        return None if data is None else data.decode()

    def texts(self, *files: File) -> dict[File, str]:
        """Those that exist. Upstream moves its files, so a caller lists every place that they have had."""
        return {file: text for file in files if (text := self.text(file)) is not None}

    def kubelet(self, release: str, tag: str) -> Path | None:
        """The lab's, which the tests compare the table with, or else the one that Kubernetes publishes."""
        if release in programs.KUBERNETES:
            return programs.kubernetes(release) / "bin/kubelet"
        path = cache.home() / "published" / f"kubelet-{tag}"
        if not path.exists() and (data := _read(self.programs, f"{tag}/bin/linux/amd64/kubelet")):
            path.parent.mkdir(parents=True, exist_ok=True)
            partial = path.with_name(path.name + ".partial")
            partial.write_bytes(data)
            partial.chmod(0o755)
            partial.rename(path)
        return path if path.exists() else None


def _read(base: str, name: str) -> bytes | None:
    """None only when upstream has no such file. Any other failure must not pass for a removal."""
    if "://" not in base:
        return Path(base, name).read_bytes() if Path(base, name).is_file() else None
    try:
        with urllib.request.urlopen(f"{base}/{name}", timeout=_DEADLINE) as answer:
            return bytes(answer.read())
    except OSError as error:
        if isinstance(error, urllib.error.HTTPError) and error.code == 404:
            return None
        raise SystemExit(f"{base}/{name} cannot be read: {error}. To use a folder, give UPSTREAM=FOLDER.") from None
