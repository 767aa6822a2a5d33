"""The module's arguments, checked. No message quotes a URL, since one may hold a token."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ....module_utils._core.errors import Refusal
from ..._components.registries.hosts_toml import CAPABILITIES, FALLBACK
from ..._components.registries.images import is_registry_name

DOCKER_HUB, DOCKER_HUB_HOST = "docker.io", "registry-1.docker.io"
PEM_MARK = "-----BEGIN "
_TEXTS = ("ca", "client_cert", "client_key", "username", "password")
_MIRROR_KEYS: dict[str, type] = {
    **dict.fromkeys(("url", *_TEXTS), str),
    "capabilities": list,
    "skip_verify": bool,
    "override_path": bool,
    "header": dict,
}
_KINDS = {str: "text, in quotes", list: "a list", bool: "true or false", dict: "a mapping"}
# Given to the wrong host, these would leak a secret or drop a check.
_OF_ONE_HOST = ("skip_verify", "client_cert", "username")
_URL = re.compile(r"(https?)://([^/]+)((?:/[\w.~%+=:,-]*)*)", re.ASCII)
_MAX_MIRRORS = 32


@dataclass(frozen=True)
class Endpoint:
    """A mirror, or the registry itself."""

    url: str
    # Keys of hosts.toml. One that is absent stays as it is, and None removes one.
    keys: Mapping[str, Any] = field(default_factory=dict)
    # A name and a password; both are empty to remove them.
    login: tuple[str, str] | None = field(default=None, repr=False)

    @property
    def host(self) -> str:
        return host_of(self.url)


@dataclass(frozen=True)
class Request:
    registry: str
    own: Endpoint  # its URL is empty unless `server` is given
    mirrors: tuple[Endpoint, ...] | None


def full_url(url: str) -> str:
    """Equal for two spellings of one address."""
    return (url if "://" in url else f"https://{url}").rstrip("/")


def host_of(url: str) -> str:
    return full_url(url).split("/")[2] if url else ""


def request_of(arguments: Mapping[str, Any]) -> Request:
    registry, given = _registry(arguments["registry"]), arguments["mirrors"]
    own = _endpoint("", {**arguments, "url": arguments["server"] or "", "capabilities": None})
    if arguments["server"] is not None:
        own = Endpoint(own.url, {"server": own.url or None, **own.keys}, own.login)
    if registry == FALLBACK and own.login and not own.url:
        raise Refusal(f"username: {FALLBACK} is no host to log in to; put the credentials in a mirror's entry")
    if given is None:
        if arguments["capabilities"]:
            raise Refusal("capabilities: they are the mirrors', so give `mirrors` too")
        return Request(registry, own, None)
    if len(given) > _MAX_MIRRORS:
        raise Refusal(f"mirrors: there are more than the limit of {_MAX_MIRRORS}")
    for option in (each for each in _OF_ONE_HOST if arguments[each] and any(isinstance(m, str) for m in given)):
        raise Refusal(
            f"{option}: say whose it is. For a mirror, write its entry as {{url: ..., {option}: ...}}. "
            "For the registry itself, keep it here and write each mirror as {url: ...}"
        )
    shared = {name: arguments[name] for name in ("capabilities", "ca") if arguments[name] is not None}
    mirrors = tuple(_mirror(number, each, shared) for number, each in enumerate(given, 1))
    if len({each.url for each in mirrors}) < len(mirrors):
        raise Refusal("mirrors: one URL is given twice")
    return Request(registry, own, mirrors)


def _registry(text: str) -> str:
    name = re.sub(r"^https?://", "", text.strip()).rstrip("/")
    if name in ("*", FALLBACK):
        return FALLBACK
    if not is_registry_name(name) or not (name == "localhost" or re.search("[.:]", name)):
        raise Refusal(
            f"registry: give the start of its images' names, such as docker.io or registry.example:5000, or {FALLBACK}"
        )
    return DOCKER_HUB if name == "index.docker.io" else name


def _mirror(number: int, given: Any, shared: Mapping[str, Any]) -> Endpoint:
    where, entry = f"mirror {number}: ", {"url": given} if isinstance(given, str) else given
    if not isinstance(entry, Mapping) or not entry.get("url"):
        raise Refusal(f"{where}give a URL, or a mapping with `url`")
    for key, value in entry.items():
        if key not in _MIRROR_KEYS:
            raise Refusal(f"{where}its keys are {', '.join(_MIRROR_KEYS)}; one is none of these")
        if value is not None and not isinstance(value, _MIRROR_KEYS[key]):
            raise Refusal(f"{where}{key} must be {_KINDS[_MIRROR_KEYS[key]]}")
    return _endpoint(where, {**shared, **{key: value for key, value in entry.items() if value is not None}})


def _endpoint(where: str, given: Mapping[str, Any]) -> Endpoint:
    keys = {
        key: given[key] or None for key in _MIRROR_KEYS if key not in ("url", *_TEXTS) and given.get(key) is not None
    }
    if any(each not in CAPABILITIES for each in keys.get("capabilities") or ()) or given.get("capabilities") == []:
        raise Refusal(f"{where}capabilities are one or more of {', '.join(CAPABILITIES)}")
    if not all(isinstance(each, str) and each.isprintable() for each in (keys.get("header") or {}).values()):
        raise Refusal(f"{where}each value of header must be one line of text")
    ca, cert, key, username, password = map(given.get, _TEXTS)
    if ca and "PRIVATE KEY" in ca:
        raise Refusal(f"{where}ca holds a private key; give only the certificate")
    for option, path in (("client_cert", cert), ("client_key", key), ("ca", None if PEM_MARK in (ca or "") else ca)):
        if path and not (path.startswith("/") and path.isprintable()):
            raise Refusal(f"{where}{option} must be a file's absolute path on the node")
    if key and not cert:
        raise Refusal(f"{where}client_key needs client_cert")
    if bool(username) != bool(password):
        raise Refusal(f"{where}give both username and password, and neither of them empty")
    keys |= {} if ca is None else {"ca": ca or None}
    keys |= {} if cert is None else {"client": [[cert, key]] if key else cert or None}
    return Endpoint(
        _url(where or "server: ", given["url"]), keys, None if username is None else (username, password or "")
    )


def _url(where: str, text: str) -> str:
    if not text:
        return ""
    match = _URL.fullmatch(full_url(text.strip()))
    if "@" in text:
        raise Refusal(f"{where}containerd ignores a name and password in a URL; give them as username and password")
    if not match or not is_registry_name(match[2]):
        raise Refusal(f"{where}the URL must be like https://mirror.example or http://mirror.example:5000/path")
    return match.group()
