"""containerd's folders of registries (core/remotes/docker/config/hosts.go)."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ....module_utils._collect.named import REGISTRIES
from ....module_utils._collect.paths import Paths
from ....module_utils._core.errors import FileProblem, Unreadable
from ....module_utils._core.origin import Origin, Setting
from ....module_utils._fs.files import Files
from ..._formats import toml_file
from ..._formats.document import BOM, Document
from ..._formats.toml_reader import NearlyToml
from ..base.leaves import under, value_of
from ..containerd.config import Config
from ..containerd.releases import Release
from ..containerd.schema import has_key

USUAL_FOLDER = "/etc/containerd/certs.d"
FILE_NAME, FALLBACK = "hosts.toml", "_default"
PREFETCH = Paths(named=((REGISTRIES, USUAL_FOLDER), (REGISTRIES, "/etc/docker/certs.d")))
CAPABILITIES = ("pull", "resolve", "push")
_TYPES: dict[str, tuple[type | tuple[type, ...], str]] = {
    "capabilities": (list, "a list"),
    "ca": ((str, list), "a path or a list of paths"),
    "client": ((str, list), "a path or a list"),
    "skip_verify": (bool, "true or false, without quotes"),
    "override_path": (bool, "true or false, without quotes"),
    "header": (dict, "a table"),
    "dial_timeout": (str, "a text"),
}
_URL = re.compile(r"(?:[a-z]+://)?+(?:[^/\s]*@)?(?:\[[^\]\s]*\]|[^/:\s{}]*)(?::\d*)?(?:[/?#].*)?")


@dataclass(frozen=True)
class Host:
    url: str  # as written; empty for the registry itself
    origin: Origin
    authorities: tuple[Setting, ...] = ()
    # Each value is the path of a certificate and that of its key.
    clients: tuple[Setting, ...] = ()


@dataclass(frozen=True)
class HostsFile:
    path: str
    # In the order in which they are tried: the mirrors, then the server.
    hosts: tuple[Host, ...]
    # Why containerd goes on without the file.
    problem: FileProblem | None = None
    unknown_keys: tuple[Setting, ...] = ()

    @property
    def redirects(self) -> bool:
        return any(host.url for host in self.hosts)


def config_path(config: Config) -> Setting:
    """As written or by default: plugins/cri/images/plugin.go."""
    registry, release = under(config.leaves, "cri", "registry"), config.release
    written = registry.get(("config_path",)) if has_key(release, "config_path") else None
    if written and written.value:
        return written.setting()
    has_default = release.default_registry_path or (release.version >= (2, 2) and not under(registry, "mirrors"))
    default = f"{USUAL_FOLDER}:/etc/docker/certs.d" if has_default else ""
    return Setting(default, written.origin if written else Origin(config.loader.path, note=f"the default of {release}"))


def pulls_by_transfer(config: Config) -> bool:
    """CheckLocalImagePullConfigs in internal/cri/config/config.go: some settings bring back the older way."""
    cri = under(config.leaves, "cri")
    older = (
        value_of(cri, "use_local_image_pull"),
        value_of(cri, "image_pull_with_sync_fs"),
        value_of(cri, "containerd", "discard_unpacked_layers"),
        not value_of(cri, "containerd", "disable_snapshot_annotations", default=True),
        value_of(cri, "max_concurrent_downloads", default=3) != 3,
        *(any(under(cri, "registry", table)) for table in ("mirrors", "configs", "auths")),
    )
    return config.release.version >= (2, 1) and not any(older)


def registry_folders(config: Config) -> list[str]:
    """Those that a pull reads. The transfer service takes the whole value as one folder, colons included."""
    value = str(config_path(config).value)
    folders = [value] if pulls_by_transfer(config) else value.split(":")
    return [posixpath.join(config.loader.folder, folder) for folder in folders if folder]


def host_folder(files: Files, folders: list[str], registry: str) -> str | None:
    """The one that wins for a registry such as `docker.io` or `host:5000`; it may be `_default`."""
    name, colon, port = registry.rpartition(":")
    names = (*([f"{name}_{port}_"] if colon else ()), registry, FALLBACK)
    return next(filter(files.exists, (posixpath.join(folder, each) for folder in folders for each in names)), None)


def read_hosts(files: Files, folder: str, release: Release) -> HostsFile:
    """Without a hosts.toml that it can use, containerd takes the folder's certificates, as Docker does."""
    path, problem = posixpath.join(folder, FILE_NAME), None
    try:
        if text := files.read_text(path):
            return parse_hosts(text, path, release)
    except Unreadable:
        raise
    except FileProblem as found:
        problem = found
    paths = [posixpath.join(folder, name) for name in files.listdir(folder)]
    authorities = tuple(Setting(each, Origin(each)) for each in paths if each.endswith(".crt"))
    pairs = ((each, each.removesuffix("cert") + "key") for each in paths if each.endswith(".cert"))
    clients = tuple(Setting((cert, key if key in paths else cert), Origin(cert)) for cert, key in pairs)
    return HostsFile(path, (Host("", Origin(folder), authorities=authorities, clients=clients),), problem)


def parse_hosts(text: str, path: str, release: Release) -> HostsFile:
    """Raises FileProblem for a text that containerd refuses."""
    if text.startswith(BOM) and not release.has_go_toml_1:
        raise FileProblem(path, "it starts with a byte order mark", 1)
    try:
        document = toml_file.parse(text, path)
    except NearlyToml as problem:
        if problem.slip in release.tolerated_slips:
            raise Unreadable(
                path, f"{problem.slip.value}, which is not valid TOML; correct that", problem.line
            ) from None
        raise
    mirrors = document.data.get("host", {} if release.is_2 else None)
    if not isinstance(mirrors, dict):
        raise FileProblem(
            path, f'{release} needs a [host."URL"] table in it, or an empty [host]', document.line(("host",))
        )
    places = [*(("host", url) for url in mirrors), ()]
    unknown = [
        Setting(key, Origin(path, document.line((*place, key))))
        for place in places
        if isinstance(document.get(place), dict)
        for key in document.get(place)
        if key.lower() not in (*_TYPES, *(() if place else ("server", "host")))
    ]
    return HostsFile(path, tuple(_host(document, path, place) for place in places), unknown_keys=tuple(unknown))


def _host(document: Document, path: str, place: tuple[str, ...]) -> Host:
    def origin(*keys: str) -> Origin:
        return Origin(path, document.line((*place, *keys)) or document.line(place))

    table, url = document.get(place), place[1] if place else document.data.get("server", "")
    if not isinstance(table, dict) or not isinstance(url, str) or not _URL.fullmatch(url):
        raise FileProblem(path, 'a host needs a URL in quotes, such as "https://mirror.example"', origin("server").line)
    for key, (kind, wanted) in _TYPES.items():
        if key in table and not isinstance(table[key], kind):
            raise FileProblem(path, f"{key} must be {wanted}", origin(key).line)
    if any(str(each).lower() not in CAPABILITIES for each in table.get("capabilities") or ()):
        raise FileProblem(path, "a capability is none of pull, resolve and push", origin("capabilities").line)
    if not all(isinstance(each, str) for value in table.get("header", {}).values() for each in _items(value)):
        raise FileProblem(path, "a header must be a text or a list of texts", origin("header").line)
    pairs = [each if isinstance(each, list) else [each, ""] for each in _items(table.get("client"))]
    if any(len(pair) != 2 for pair in pairs):
        raise FileProblem(path, "a client needs two paths: a certificate and its key", origin("client").line)
    return Host(
        url,
        origin("server"),
        tuple(Setting(each, origin("ca")) for each in _beside(path, _items(table.get("ca")))),
        tuple(Setting(tuple(_beside(path, [cert, key or cert])), origin("client")) for cert, key in pairs),
    )


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _beside(path: str, names: list[Any]) -> Iterator[str]:
    return (posixpath.join(posixpath.dirname(path), str(name)) for name in names)
