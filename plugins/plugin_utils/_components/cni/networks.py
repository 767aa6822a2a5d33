"""One CNI file, as libcni/conf.go in containernetworking/cni loads it. Only its outline leaves the node."""

from __future__ import annotations

import ipaddress
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ....module_utils._core.errors import FileProblem, Unreadable
from ....module_utils._core.origin import Origin
from ....module_utils._fs.files import Files
from ....module_utils._fs.summary import OUTLINE
from ..._formats import json_file
from ..._formats.document import BOM, Document
from ..base.cni_settings import CniSettings

SUFFIXES = (".conf", ".conflist", ".json")
SPECS = ("0.1.0", "0.2.0", "0.3.0", "0.3.1", "0.4.0", "1.0.0", "1.1.0")
_NAME = re.compile(r"[a-zA-Z0-9][a-zA-Z0-9_.-]*")
# Others, such as azure-vnet, give `ipam.type` a meaning of their own.
_RUN_THEIR_IPAM = ("bridge", "ptp", "macvlan", "ipvlan", "vlan", "host-device", "calico", "antrea")


@dataclass(frozen=True)
class Plugin:
    type: str
    origin: Origin
    # The plugin that runs this one; empty when the runtime does.
    caller: str = ""
    masquerades: bool = False


@dataclass(frozen=True)
class Network:
    path: str
    name: str = ""
    spec: str = ""
    spec_line: int | None = None
    plugins: tuple[Plugin, ...] = ()
    # Why it does not load.
    problem: FileProblem | None = None
    # Why it loads and then sets up no pod.
    refusal: FileProblem | None = None


def load_network(files: Files, path: str, settings: CniSettings) -> Network:
    try:
        return _load(files, path, settings)
    except Unreadable:
        raise
    except FileProblem as problem:
        return Network(path, problem=problem)


def _parse(files: Files, path: str) -> Document:
    text = files.summary(OUTLINE, path)
    if text is None or not text.strip():
        raise FileProblem(path, "it is a link to nothing" if text is None else "it is empty")
    if text.startswith(BOM):
        raise FileProblem(path, "it starts with a byte order mark", 1)
    return json_file.parse(text, path)


def _load(files: Files, path: str, settings: CniSettings) -> Network:
    document = _parse(files, path)
    data, is_list = document.data, path.endswith(".conflist")
    for key in ("name", "cniVersion"):
        if not isinstance(data.get(key, None if is_list and key == "name" else ""), str):
            raise FileProblem(path, f"it needs `{key}` with a text as its value", document.line((key,)))
    name, spec = data.get("name", ""), _spec(data, settings) if is_list else data.get("cniVersion", "")
    if not is_list and "plugins" in data and "type" not in data:
        raise FileProblem(
            path, "it has a list of plugins, so its name must end in .conflist", document.line(("plugins",))
        )
    parts = _listed(files, path, document, settings) if is_list else [(path, document, ())]
    plugins = tuple(plugin for part in parts for plugin in _plugins(*part))
    refusals = [problem for part in parts for problem in _address_problems(*part)]
    if not _NAME.fullmatch(name):
        cause = "the network needs a `name` of letters, digits, dots, dashes and underscores"
        refusals.append(FileProblem(path, cause, document.line(("name",))))
    return Network(path, name, spec, document.line(("cniVersion",)), plugins, refusal=next(iter(refusals), None))


def _spec(data: dict[str, Any], settings: CniSettings) -> str:
    """A library that knows `cniVersions` takes the newest that it speaks."""
    offered = data.get("cniVersions") if settings.newest_spec >= (1, 1) else None
    spoken = [each for each in SPECS if isinstance(offered, list) and each in (*offered, data.get("cniVersion"))]
    return spoken[-1] if spoken else str(data.get("cniVersion", ""))


_Keys = tuple[str | int, ...]
_Part = tuple[str, Document, _Keys]


def _listed(files: Files, path: str, document: Document, settings: CniSettings) -> list[_Part]:
    listed = document.data.get("plugins", [])
    parts: list[_Part] = (
        [(path, document, ("plugins", at)) for at in range(len(listed))] if isinstance(listed, list) else []
    )
    if settings.reads_plugin_files and not document.data.get("loadOnlyInlinedPlugins"):
        folder = posixpath.join(posixpath.dirname(path), document.data["name"])
        beside = [f"{folder}/{name}" for name in files.listdir(folder) if name.endswith(".conf")]
        parts += [(each, _parse(files, each), ()) for each in beside]
    if not parts:
        raise FileProblem(path, "a .conflist needs a list of one or more `plugins`", document.line(("plugins",)))
    return parts


def _place(document: Document, keys: _Keys, *below: str | int) -> _Keys:
    """As the file spells them: Go fills a struct from keys in any case, and the last one wins."""
    for name in below:
        table = document.get(keys)
        alike = [key for key in table if key.lower() == str(name).lower()] if isinstance(table, dict) else []
        keys = (*keys, alike[-1] if alike else name)
    return keys


def _plugins(path: str, document: Document, keys: _Keys, caller: str = "") -> Iterator[Plugin]:
    def named(*below: str) -> tuple[Any, Origin]:
        place = _place(document, keys, *below, "type")
        return document.get(place), Origin(path, document.line(place) or document.line(keys))

    kind, origin = named()
    if not kind or not isinstance(kind, str):
        raise FileProblem(path, "a plugin has no `type`", origin.line)
    yield Plugin(kind, origin, caller, document.get(_place(document, keys, "ipMasq")) is True)
    ipam, ipam_origin = named("ipam")
    if kind == "flannel":
        delegate, delegate_origin = named("delegate")
        yield Plugin(str(delegate or "bridge"), delegate_origin if delegate else origin, kind)
        yield Plugin(str(ipam or "host-local"), ipam_origin if ipam else origin, kind)
    elif ipam and kind in _RUN_THEIR_IPAM:
        yield Plugin(str(ipam), ipam_origin, kind)
    delegates = document.get((*keys, "delegates")) if kind == "multus" and not caller else None
    for at, delegate in enumerate(delegates if isinstance(delegates, list) else ()):
        listed = delegate.get("plugins") if isinstance(delegate, dict) else None
        for below in [("plugins", each) for each in range(len(listed))] if isinstance(listed, list) else [()]:
            yield from _plugins(path, document, (*keys, "delegates", at, *below), kind)


def _address_problems(path: str, document: Document, keys: _Keys) -> Iterator[FileProblem]:
    """LoadIPAMConfig of the host-local plugin, where no add-on fills in the range."""

    def value(*below: str) -> Any:
        return document.get(_place(document, keys, *below))

    if value("type") not in ("bridge", "ptp") or value("ipam", "type") != "host-local":
        return
    at, sets = _place(document, keys, "ipam"), value("ipam", "ranges")
    places = [_place(document, at, "subnet")] if "subnet" in map(str.lower, value("ipam")) else []
    for number, ranges in enumerate(sets if isinstance(sets, list) else ()):
        count = len(ranges) if isinstance(ranges, list) else 1
        places += [_place(document, at, "ranges", number, each, "subnet") for each in range(count)]
    if not places and not value("capabilities", "ipRanges"):
        yield FileProblem(path, "host-local has no `subnet` or `ranges` to take addresses from", document.line(at))
    for place in places:
        try:
            if ipaddress.ip_network(str(document.get(place))).num_addresses < 4:
                raise ValueError
        except ValueError:
            cause = "a `subnet` must be a network with room for pods, such as 10.244.1.0/24"
            yield FileProblem(path, cause, document.line(place) or document.line(at))
