"""CRI-O's registries, as pkg/sysregistriesv2 in containers/image loads them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ....module_utils._collect.paths import Paths
from ....module_utils._core.errors import FileProblem, Unreadable
from ....module_utils._core.origin import Origin
from ....module_utils._fs.files import Files
from ..._formats import toml_file
from ..._formats.document import Document, Keys
from ..._formats.toml_reader import NearlyToml
from .images import is_registry_name

MAIN_FILE = "/etc/containers/registries.conf"
PREFETCH = Paths(read=(MAIN_FILE, f"{MAIN_FILE}.d/*.conf"))
_SEARCH = "unqualified-search-registries"
_VERSION_2_KEYS = ("registry", _SEARCH, "credential-helpers", "short-name-mode", "aliases")
_KINDS = {str: "a text", bool: "true or false, without quotes", list: "a list", dict: "a table"}


@dataclass(frozen=True)
class Registry:
    prefix: str
    location: str
    origin: Origin
    mirrors: tuple[str, ...] = ()
    blocked: bool = False
    insecure: bool = False

    def covers(self, image: str) -> bool:
        if self.prefix.startswith("*."):
            return image.partition("/")[0].endswith(self.prefix[1:])
        return image.startswith(self.prefix) and image[len(self.prefix) :][:1] in ("", "/", ":", "@")


def load_registries(files: Files) -> list[Registry]:
    """The longest prefix first. Raises FileProblem for a file that stops CRI-O."""
    found: dict[str, Registry] = {}
    for path in (MAIN_FILE, *filter(files.is_file, files.glob(f"{MAIN_FILE}.d/*.conf"))):
        found |= {each.prefix: each for each in reversed(parse_registries(files.read_text(path) or "", path))}
    return sorted(found.values(), key=lambda each: -len(each.prefix))


def parse_registries(text: str, path: str) -> list[Registry]:
    try:
        reader = _Reader(toml_file.parse(text, path), path)
    except NearlyToml as problem:
        raise Unreadable(path, f"{problem.slip.value}, which is not valid TOML; correct that", problem.line) from None
    found = [*reader.version_1(), *reader.version_2()]
    first: dict[str, Registry] = {}
    for each in found:
        other = first.setdefault(each.location or each.prefix, each)
        if (other.blocked, other.insecure) != (each.blocked, each.insecure):
            raise FileProblem(
                path, "one location is given twice, with another `insecure` or `blocked`", each.origin.line
            )
    return found


@dataclass(frozen=True)
class _Reader:
    document: Document
    path: str

    def problem(self, cause: str, keys: Keys) -> FileProblem:
        return FileProblem(self.path, cause, self.document.line(keys) or self.document.line(keys[:-1]))

    def get(self, kind: type, *keys: str | int) -> Any:
        value = self.document.get(keys, kind())
        if not isinstance(value, kind):
            name = next(key for key in reversed(keys) if isinstance(key, str))
            wanted = "in double brackets, as [[...]]" if name in ("registry", "mirror") else _KINDS[kind]
            raise self.problem(f"{name} must be {wanted}", keys)
        return value

    def location(self, *keys: str | int) -> str:
        text: str = self.get(str, *keys).rstrip("/")
        if text.startswith(("http://", "https://")):
            raise self.problem("a registry is written without http:// or https://", keys)
        return text

    def search_list(self, *keys: str) -> None:
        for at in range(len(self.get(list, *keys))):
            if not is_registry_name(self.location(*keys, at)):
                raise self.problem("a registry to search is a host name and perhaps a port, with no path", (*keys, at))

    def version_1(self) -> Iterator[Registry]:
        lists = [("registries", name, "registries") for name in ("search", "insecure", "block")]
        written = [keys for keys in lists if self.document.get(keys) is not None]
        if written and self.path != MAIN_FILE:
            raise self.problem("a drop-in may not use the old [registries.*] tables", written[0])
        if written and any(key in self.document.data for key in _VERSION_2_KEYS):
            raise self.problem("the old [registries.*] tables may not be mixed with the newer keys", written[0])
        self.search_list(*lists[0])
        insecure, blocked = (
            [self.location(*keys, at) for at in range(len(self.get(list, *keys)))] for keys in lists[1:]
        )
        for name in dict.fromkeys((*blocked, *insecure)):
            origin = Origin(self.path, self.document.line(lists[2 if name in blocked else 1]))
            yield Registry(name, name, origin, (), name in blocked, name in insecure)

    def version_2(self) -> Iterator[Registry]:
        self.search_list(_SEARCH)
        if self.get(str, "short-name-mode") not in ("", "enforcing", "permissive", "disabled"):
            raise self.problem("short-name-mode is none of enforcing, permissive and disabled", ("short-name-mode",))
        for keys in (("registry", at) for at in range(len(self.get(list, "registry")))):
            location = self.location(*keys, "location")
            prefix = self.location(*keys, "prefix") or location
            if not location and not prefix.startswith("*."):
                raise self.problem("a registry needs a `location`, unless its prefix starts with *.", keys)
            if prefix.startswith("*.") and set(prefix) & set("/@:"):
                raise self.problem("a prefix that starts with *. may hold only a host name", (*keys, "prefix"))
            if self.get(str, *keys, "pull-from-mirror"):
                raise self.problem("pull-from-mirror belongs in a [[registry.mirror]]", (*keys, "pull-from-mirror"))
            mirrors = tuple(self.mirror(*keys, "mirror", at) for at in range(len(self.get(list, *keys, "mirror"))))
            blocked, insecure = (self.get(bool, *keys, key) for key in ("blocked", "insecure"))
            yield Registry(prefix, location, Origin(self.path, self.document.line(keys)), mirrors, blocked, insecure)

    def mirror(self, *keys: str | int) -> str:
        self.get(bool, *keys, "insecure")
        when = self.get(str, *keys, "pull-from-mirror")
        if when not in ("", "all", "digest-only", "tag-only"):
            raise self.problem("pull-from-mirror is none of all, digest-only and tag-only", (*keys, "pull-from-mirror"))
        if when and self.get(bool, *keys[:2], "mirror-by-digest-only"):
            raise self.problem(
                "pull-from-mirror may not stand beside mirror-by-digest-only", (*keys, "pull-from-mirror")
            )
        if not (location := self.location(*keys, "location")):
            raise self.problem("a mirror needs a `location`", keys)
        return location
