"""Moving `registry.mirrors` and `configs.*.tls` into hosts.toml files, since the CRI refuses them beside config_path.

What they mean is in registryHosts and registryEndpoints, in the CRI's image_pull.go.
"""

from __future__ import annotations

import posixpath
import re
from typing import Any

from ....module_utils._core.errors import Refusal
from ....module_utils._fs.snapshot import Snapshot
from ..._components.base.leaves import under, value_of
from ..._components.containerd.config import Config
from ..._components.registries.hosts_toml import FALLBACK
from ..._components.registries.images import is_registry_name
from ..wishes import Wishes
from .hosts_file import HostsEditor
from .request import DOCKER_HUB, DOCKER_HUB_HOST, Endpoint, host_of

REGISTRY = ("cri", "registry")
_LOCAL = re.compile(r"(?:localhost|127\.[\d.]+|\[::1\])(?::\d+)?(?:/.*)?")


def _mirrors(config: Config) -> dict[str, list[str]]:
    leaves, found = under(config.leaves, *REGISTRY, "mirrors"), {}
    for name, leaf in ((name, leaf) for name, leaf in leaves.items() if name):
        if name[0] != "*" and not is_registry_name(name[0]):
            raise Refusal(f"{leaf.origin}: this mirror is not for a registry's name; correct or remove it first")
        if name[1:] not in ((), ("endpoint",)):
            raise Refusal(f"{leaf.origin}: hosts.toml has no place for {name[1]}; remove it first")
        found[name[0]] = list(leaf.value)
    return found


def _tls(config: Config) -> dict[str, dict[str, Any]]:
    """By host, as keys of hosts.toml. containerd 2 ignores these tables, so there they are left alone."""
    found = {}
    for name, leaf in under(config.leaves, *REGISTRY, "configs").items() if not config.release.is_2 else ():
        if name[1:2] != ("tls",):
            continue
        if not is_registry_name(name[0]):
            raise Refusal(f"{leaf.origin}: these TLS settings are not for a host's name; correct or remove them first")
        table = under(config.leaves, *REGISTRY, "configs", *name[:2])
        ca, cert, key = (_absolute(config, value_of(table, f"{each}_file")) for each in ("ca", "cert", "key"))
        keys = {"ca": ca, "client": cert and [[cert, key]], "skip_verify": value_of(table, "insecure_skip_verify")}
        found[name[0]] = {key: value for key, value in keys.items() if value}
    return found


def _absolute(config: Config, path: str | None) -> str:
    return posixpath.join(config.loader.folder, path) if path else ""


def _endpoint(text: str, tls: dict[str, dict[str, Any]]) -> Endpoint:
    url = (text if "://" in text else f"{'http' if _LOCAL.fullmatch(text) else 'https'}://{text}").rstrip("/")
    # The old form takes a path as the root of the API; hosts.toml would add /v2 to it.
    is_root = url.count("/") > 2 and not url.endswith("/v2")
    return Endpoint(url, {**({"override_path": True} if is_root else {}), **tls.get(host_of(url), {})})


def move_legacy(files: Snapshot, config: Config, folders: list[str]) -> tuple[list[str], Wishes]:
    """Writes the files. Gives their paths, and the removals that config.toml needs."""
    mirrors, tls = _mirrors(config), _tls(config)
    own_tls = {
        DOCKER_HUB if host == DOCKER_HUB_HOST else host: keys for host, keys in tls.items() if host != DOCKER_HUB
    }
    paths = []
    # `*` comes last, or the others' files would start as copies of its own.
    for name in sorted({*mirrors, *(name for name, keys in own_tls.items() if keys)}, key=lambda n: (n == "*", n)):
        editor = HostsEditor(files, folders, FALLBACK if name == "*" else name, config.release)
        endpoints = {each.url: each for each in (_endpoint(e, tls) for e in mirrors.get(name, mirrors.get("*", [])))}
        editor.set_own(Endpoint("", own_tls.get(name, {})))
        editor.set_mirrors(list(endpoints.values()), keep_others=True)
        editor.save()
        paths.append(editor.path)
    removals: Wishes = [((*REGISTRY, "configs", host, "tls"), None) for host in tls]
    return paths, removals + ([((*REGISTRY, "mirrors"), None)] if mirrors else [])
