"""Static pods, as pkg/kubelet/config/file.go reads them. Only a manifest's outline leaves the node."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ....module_utils._collect.named import OUTLINES
from ....module_utils._collect.paths import Paths
from ....module_utils._core.errors import FileProblem, Unreadable
from ....module_utils._core.origin import Origin, Setting
from ....module_utils._fs.files import Files
from ....module_utils._fs.summary import OUTLINE
from ..._formats import yaml_file
from .located import Located, Place

MAX_MANIFESTS = 256
USUAL_FOLDER = "/etc/kubernetes/manifests"
PREFETCH = Paths(named=((OUTLINES, USUAL_FOLDER),))
CONTROL_PLANE = ("kube-apiserver", "kube-controller-manager", "kube-scheduler", "etcd")


@dataclass(frozen=True)
class HostPath:
    path: str
    type: str
    origin: Origin


@dataclass(frozen=True)
class Container:
    name: str
    image: Setting
    # By name, without dashes. A value is `x` unless it is the path of a file.
    flags: dict[str, Setting]
    # By the place in the container: the node's path, or None for another kind of volume.
    mounts: dict[str, str | None]

    @property
    def input_files(self) -> dict[str, Setting]:
        """The flags that name a file to read."""
        named = {name: given for name, given in self.flags.items() if given.value.startswith("/")}
        return {name: given for name, given in named.items() if not name.endswith(("dir", "path", "log-file"))}

    def _mount_of(self, path: str) -> str | None:
        covering = (place for place in self.mounts if f"{path}/".startswith(place.rstrip("/") + "/"))
        return max(covering, key=len, default=None)

    def is_mounted(self, path: str) -> bool:
        return self._mount_of(path) is not None

    def on_node(self, path: str) -> str | None:
        """None for a path that no hostPath gives."""
        place = self._mount_of(path)
        source = self.mounts[place] if place else None
        return posixpath.normpath(f"{source}/{path[len(place) :]}") if place and source else None


@dataclass(frozen=True)
class StaticPod:
    path: str
    name: str = ""
    namespace: str = "default"
    containers: tuple[Container, ...] = ()
    host_paths: tuple[HostPath, ...] = ()
    problem: FileProblem | None = None

    @property
    def is_control_plane(self) -> bool:
        return (self.name or posixpath.basename(self.path).partition(".")[0]) in CONTROL_PLANE


def read_static_pods(files: Files, place: str) -> list[StaticPod]:
    """Every file counts, whatever its ending, unless its name starts with a dot."""
    names = [name for name in files.listdir(place) if not name.startswith(".")]
    if len(names) > MAX_MANIFESTS:
        raise Unreadable(place, f"it has more than {MAX_MANIFESTS} manifests")
    return [_read(files, path) for path in filter(files.is_file, (place, *(posixpath.join(place, n) for n in names)))]


def _read(files: Files, path: str) -> StaticPod:
    try:
        return _Manifest(path, yaml_file.parse(files.summary(OUTLINE, path) or "", path)).pod()
    except Unreadable:
        raise
    except FileProblem as problem:
        return StaticPod(path, problem=problem)


class _Manifest(Located):
    def text(self, *keys: str | int) -> str:
        value = self.document.get(keys)
        if not value or not isinstance(value, str):
            raise self.problem(f"`{keys[-1]}` is missing or is not a text", keys)
        return value

    def items(self, kind: type, *keys: str | int) -> Iterator[tuple[Place, Any]]:
        listed = self.document.get(keys) or []
        if not isinstance(listed, list):
            raise self.problem(f"`{keys[-1]}` must be a list", keys)
        for at, item in enumerate(listed):
            if item is not None and not isinstance(item, kind):
                wanted = "a text; put it in quotes" if kind is str else "a mapping"
                raise self.problem(f"each item of `{keys[-1]}` must be {wanted}", (*keys, at))
            yield (*keys, at), item or kind()

    def pod(self) -> StaticPod:
        for key, wanted in (("apiVersion", "v1"), ("kind", "Pod")):
            if self.document.data.get(key) != wanted:
                raise self.problem(f"it needs the line `{key}: {wanted}`", (key,))
        volumes: dict[str, HostPath | None] = {}
        for keys, volume in self.items(dict, "spec", "volumes"):
            name, at = self.text(*keys, "name"), (*keys, "hostPath", "path")
            if name in volumes:
                raise self.problem("two volumes have this name", (*keys, "name"))
            kind = str(self.document.get((*keys, "hostPath", "type")) or "")
            volumes[name] = HostPath(self.text(*at), kind, self.origin(at)) if volume.get("hostPath") else None
        containers = [self.container(keys, volumes) for keys, _ in self.items(dict, "spec", "containers")]
        if not containers:
            raise self.problem("it has no containers", ("spec", "containers"))
        containers += [self.container(keys, volumes) for keys, _ in self.items(dict, "spec", "initContainers")]
        mounted = {source for container in containers for source in container.mounts.values()}
        return StaticPod(
            self.path,
            self.text("metadata", "name"),
            str(self.document.get(("metadata", "namespace")) or "default"),
            tuple(containers),
            tuple(volume for volume in volumes.values() if volume and volume.path in mounted),
        )

    def container(self, keys: Place, volumes: dict[str, HostPath | None]) -> Container:
        for at, variable in self.items(dict, *keys, "env"):
            if not isinstance(variable.get("value") or "", str) or variable.get("value") in (0, False):
                raise self.problem("a variable's `value` must be a text; put it in quotes", (*at, "value"))
        words = (each for key in ("command", "args") for each in self.items(str, *keys, key))
        pairs = ((at, word.lstrip("-").partition("=")) for at, word in words if word.startswith("--"))
        mounts: dict[str, str | None] = {}
        for at, mount in self.items(dict, *keys, "volumeMounts"):
            name, place = self.text(*at, "name"), self.text(*at, "mountPath")
            if name not in volumes or place in mounts:
                cause = "two volumes are mounted at one path" if name in volumes else "a mount names no volume"
                raise self.problem(cause, (*at, "name"))
            source, below = volumes[name], mount.get("subPath")
            mounts[place] = posixpath.join(source.path, str(below or "")).rstrip("/") or "/" if source else None
        image = Setting(self.text(*keys, "image"), self.origin((*keys, "image")))
        flags = {name: Setting(value, self.origin(at)) for at, (name, _, value) in pairs}
        return Container(self.text(*keys, "name"), image, flags, mounts)
