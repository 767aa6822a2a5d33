"""Editing one registry's hosts.toml. What is not asked for stays, and so do the comments."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Mapping, Sequence
from typing import Any

from ....module_utils._core.errors import Refusal
from ....module_utils._fs.snapshot import Snapshot
from ..._components.containerd.releases import Release
from ..._components.registries.hosts_toml import FALLBACK, FILE_NAME, host_folder, parse_hosts, read_hosts
from ..._formats import toml_file
from ..._formats.toml_order import move_last
from .request import PEM_MARK, Endpoint, full_url

# hostPaths in remotes/docker/config/config_unix.go, and hostFileConfig in hosts.go beside it.
FALLBACK_FROM, OVERRIDE_PATH_FROM = (1, 6, 17), (1, 6)
# containerd's own default would let a mirror be pushed to.
_NEW_MIRROR = {"capabilities": ["pull", "resolve"]}


def own_folder(files: Snapshot, folders: list[str], registry: str) -> str:
    winner = host_folder(files, folders, registry)
    if winner and (posixpath.basename(winner) != FALLBACK or registry == FALLBACK):
        return winner
    return posixpath.join(folders[0], registry)


class HostsEditor:
    def __init__(self, files: Snapshot, folders: list[str], registry: str, release: Release) -> None:
        if registry == FALLBACK and release.version < FALLBACK_FROM:
            raise Refusal(f"{release} has no mirrors for every registry in hosts.toml; that needs containerd 1.6.17")
        self.files, self.release = files, release
        self.folder = own_folder(files, folders, registry)
        self.path = posixpath.join(self.folder, FILE_NAME)
        self.text = files.read_text(self.path) or ""
        if not self.text and (winner := host_folder(files, folders, registry)):
            self._start_from(winner)

    def _start_from(self, folder: str) -> None:
        """The new file takes the place of `_default`, or of the loose certificates in its own folder."""
        found = read_hosts(self.files, folder, self.release)
        self.text = "" if found.problem else self.files.read_text(found.path) or ""
        for host in found.hosts:
            place = ("host", host.url) if host is not found.hosts[-1] else ()
            paths = {"ca": [each.value for each in host.authorities], "client": [list(c.value) for c in host.clients]}
            self._set(place, {key: value for key, value in paths.items() if value})

    @property
    def mirrors(self) -> dict[str, str]:
        """Each URL as the file spells it, in order."""
        tables = toml_file.parse(self.text, self.path).data.get("host")
        return {full_url(url): url for url in (tables if isinstance(tables, dict) else ())}

    @property
    def server(self) -> str:
        return str(toml_file.parse(self.text, self.path).data.get("server", ""))

    def set_own(self, endpoint: Endpoint) -> None:
        self._set((), self._stored(endpoint))

    def set_mirrors(self, wanted: Sequence[Endpoint], *, keep_others: bool = False) -> None:
        for endpoint in wanted:
            spelt = self.mirrors.get(endpoint.url)
            self._set(("host", spelt or endpoint.url), ({} if spelt else _NEW_MIRROR) | self._stored(endpoint))
        order = [each.url for each in wanted]
        others = {url: spelt for url, spelt in self.mirrors.items() if url not in order}
        for spelt in () if keep_others else others.values():
            self.text = toml_file.remove(self.text, self.path, ("host", spelt))
        order += others if keep_others else ()
        for at, url in enumerate(order):
            if list(self.mirrors)[at] != url:
                for later in order[at:]:
                    self.text = move_last(self.text, self.path, ("host", self.mirrors[later]))
                break

    def _stored(self, endpoint: Endpoint) -> dict[str, Any]:
        """Its keys, with a certificate that was given as text put into a file."""
        keys = dict(endpoint.keys)
        if keys.get("override_path") and self.release.version < OVERRIDE_PATH_FROM:
            raise Refusal(f"{self.release} ignores override_path, which a mirror needs; it came in containerd 1.6")
        if PEM_MARK in (keys.get("ca") or ""):
            name = re.sub(r"[^\w.-]", "_", endpoint.host) or "registry"
            text, keys["ca"] = keys["ca"], posixpath.join(self.folder, f"{name}-ca.pem")
            self._write(keys["ca"], text.strip() + "\n")
        return keys

    def _set(self, place: tuple[str, ...], keys: Mapping[str, Any]) -> None:
        for key, value in keys.items():
            if value is None:
                self.text = toml_file.remove(self.text, self.path, (*place, key))
            else:
                self.text = toml_file.set_value(self.text, self.path, (*place, key), value)

    def save(self) -> None:
        """containerd 1.x passes over a file that has no `host` table."""
        document = toml_file.parse(self.text, self.path)
        if "host" not in document.data and (not self.release.is_2 or not self.text):
            self._set((), {"host": {}})
        headed = {each.keys[:2] for each in document.statements if each.is_header}
        for spelt in self.mirrors.values() if self.release.is_2 else ():
            if ("host", spelt) not in headed:
                line = document.line(("host", spelt))
                raise Refusal(f'{self.path}:{line}: {self.release} ignores a mirror that has no [host."URL"] line')
        parse_hosts(self.text, self.path, self.release)
        self._write(self.path, self.text)

    def _write(self, path: str, text: str) -> None:
        if self.files.is_vendor(path) and self.files.read_text(path) != text:
            raise Refusal(f"{path} belongs to the operating system; set config_path to a folder under /etc first")
        self.files.write(path, text)
