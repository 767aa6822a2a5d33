"""The edit as a whole: credentials, a config_path that is read, and the registry's own file."""

from __future__ import annotations

import posixpath
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ....module_utils._core.errors import Refusal
from ....module_utils._core.origin import Origin
from ....module_utils._fs.snapshot import Snapshot
from ..._components.base.leaves import under
from ..._components.base.references import Kind, Reference, follow
from ..._components.containerd.runtime import Containerd
from ..._components.containerd.schema import has_key
from ..._components.node import Node
from ..._components.registries import hosts_toml
from ..._components.registries.hosts_toml import FALLBACK, FILE_NAME, USUAL_FOLDER
from ..._plan.plan import Plan
from ..containerd_config import containerd_of, set_wishes
from ..wishes import Wishes, plan_for
from .hosts_file import HostsEditor, own_folder
from .legacy import REGISTRY, move_legacy
from .request import DOCKER_HUB, DOCKER_HUB_HOST, Endpoint, Request, full_url, host_of, request_of


def plan(node: Node, arguments: Mapping[str, Any]) -> Plan:
    request, containerd, files = request_of(arguments), _containerd(node), node.files.copy()
    is_empty = request.mirrors is None and not request.own.keys and not request.own.login
    if arguments["state"] == "absent":
        path, notes = _remove(containerd, files, request)
    elif is_empty:
        raise Refusal("give mirrors, a server, a certificate or credentials, or use state: absent")
    else:
        path, notes = _write(containerd, files, request)
        _require_certificates(node.on(files), path, request)
    return replace(plan_for(containerd, node, files), notes=tuple(notes), returns={"path": path})


def _containerd(node: Node) -> Containerd:
    runtime = node.known_runtime
    if runtime and not isinstance(runtime, Containerd):
        raise Refusal(
            f"this node's runtime is {runtime.name}, which does not read hosts.toml. For CRI-O, put a file into "
            "/etc/containers/registries.conf.d; for Docker, give registry-mirrors to docker_config"
        )
    containerd = containerd_of(node)
    if containerd.embedded:
        tool = node.provisioner
        raise Refusal(f"{tool.title} carries its own containerd; give the mirrors in {tool.registry_source}")
    if not has_key(containerd.loader.release, "config_path"):
        raise Refusal(f"{containerd.loader.release} does not read hosts.toml; that needs containerd 1.5")
    return containerd


def _write(containerd: Containerd, files: Snapshot, request: Request) -> tuple[str | None, list[str]]:
    if request.mirrors is None and not request.own.keys:
        _set_logins(containerd, files, request, _server(containerd, files, request.registry))
        return None, []
    # Credentials come first, since they decide how containerd 2.1 and later read config_path.
    _set_logins(containerd, files, request, request.own.url or _server(containerd, files, request.registry))
    notes = _make_folder_read(containerd, files, request.registry)
    config = containerd.on(files).config
    editor = HostsEditor(files, hosts_toml.registry_folders(config), request.registry, config.release)
    editor.set_own(request.own)
    if request.mirrors is not None:
        editor.set_mirrors(request.mirrors)
    editor.save()
    return editor.path, notes


def _server(containerd: Containerd, files: Snapshot, registry: str) -> str:
    """The address at which containerd asks for the registry itself."""
    config = containerd.on(files).config
    folder = hosts_toml.host_folder(files, hosts_toml.registry_folders(config), registry)
    written = hosts_toml.read_hosts(files, folder, config.release).hosts[-1].url if folder else ""
    return written or (DOCKER_HUB_HOST if registry == DOCKER_HUB else registry)


def _set_logins(containerd: Containerd, files: Snapshot, request: Request, server: str) -> None:
    """In config.toml, by host. Unlike a header in hosts.toml, that also works where a registry hands out tokens."""
    config, wishes = containerd.on(files).config, Wishes()
    for endpoint in (replace(request.own, url=server), *(request.mirrors or ())):
        table = (*REGISTRY, "configs", endpoint.host, "auth")
        if endpoint.login is None:
            continue
        for name, leaf in under(config.leaves, *REGISTRY, "auths").items():
            if name and host_of(name[0]) == endpoint.host:
                raise Refusal(
                    f"{leaf.origin} has credentials for this host under `auths`, which win; remove them first"
                )
        pairs = zip(("username", "password"), endpoint.login, strict=True)
        wishes += [((*table, key), value) for key, value in pairs] if endpoint.login[0] else [(table, None)]
    if wishes:
        set_wishes(containerd.on(files), files, wishes)


def _make_folder_read(containerd: Containerd, files: Snapshot, registry: str) -> list[str]:
    config = containerd.on(files).config
    read, value = hosts_toml.registry_folders(config), str(hosts_toml.config_path(config).value)
    named = [posixpath.join(config.loader.folder, each) for each in value.split(":") if each] or [USUAL_FOLDER]
    moved, removals = move_legacy(files, config, named)
    if removals:
        set_wishes(containerd.on(files), files, removals)
        config = containerd.on(files).config
    # The transfer service takes a list of folders for the name of one.
    folders = named[:1] if hosts_toml.pulls_by_transfer(config) else named
    if hosts_toml.registry_folders(config) != folders:
        set_wishes(containerd.on(files), files, [((*REGISTRY, "config_path"), ":".join(folders))])
    for path in (path for path in moved if not path.startswith(tuple(folders))):
        raise Refusal(f"a mirror in config.toml belongs in {path}, which {config.release} would not read")
    notes = [f"Mirrors and TLS settings in config.toml were moved to {', '.join(moved)}."] if moved else []
    ours = {posixpath.join(own_folder(files, folders, registry), FILE_NAME), *moved}
    found = (path for folder in folders if folder not in read for path in files.glob(f"{folder}/*/{FILE_NAME}"))
    woken = [path for path in found if path not in ours]
    return notes + ([f"containerd will now also read {', '.join(woken)}."] if woken else [])


def _remove(containerd: Containerd, files: Snapshot, request: Request) -> tuple[str | None, list[str]]:
    config, registry = containerd.config, request.registry
    folders = hosts_toml.registry_folders(config) or [USUAL_FOLDER]
    folder, server = own_folder(files, folders, registry), _server(containerd, files, registry)
    path = posixpath.join(folder, FILE_NAME)
    if files.is_vendor(path) and files.exists(path):
        raise Refusal(f"{path} belongs to the operating system")
    hides_fallback = files.exists(path) and registry != FALLBACK and hosts_toml.host_folder(files, folders, FALLBACK)
    # Those of another server may be in use for other registries.
    if host_of(server) in (registry, DOCKER_HUB_HOST):
        _set_logins(containerd, files, Request(registry, Endpoint("", login=("", "")), None), server)
    if under(config.leaves, *REGISTRY, "mirrors", name := "*" if registry == FALLBACK else registry):
        set_wishes(containerd.on(files), files, [((*REGISTRY, "mirrors", name), None)])
    files.remove(path)
    return path, [f"While the folder {folder} exists, {FALLBACK} is not used for this registry."] * bool(hides_fallback)


def _require_certificates(node: Node, path: str | None, request: Request) -> None:
    """One that cannot be loaded fails every pull from the registry. An image may get its files at its first boot."""
    if path is None:
        return
    asked = {each.url: each.keys for each in request.mirrors or ()}
    hosts = hosts_toml.parse_hosts(node.files.read_text(path) or "", path, containerd_of(node).loader.release).hosts
    for host in hosts:
        keys = request.own.keys if host is hosts[-1] else asked.get(full_url(host.url), {})
        named: list[tuple[Kind, str]] = [("certificate", each.value) for each in host.authorities if "ca" in keys]
        for cert, key in (each.value for each in host.clients if "client" in keys):
            named += [("certificate", cert), ("key", key)]
        for kind, name in named:
            target = follow(node, Reference(kind, name, "", Origin(), ""))
            if target.flaw or (target.path is None and node.kubelet.joined):
                raise Refusal(f"{name} {target.flaw or 'does not exist on the node'}, so no pull could succeed")
