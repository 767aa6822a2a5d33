"""The kubelet's image credential providers: pkg/credentialprovider/plugin/config.go in kubernetes/kubernetes."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ....module_utils._core.origin import Origin
from ....module_utils._fs.summary import OUTLINE
from ..._formats import yaml_file
from ..._formats.document import Document, Keys
from .model import Kubelet

PROVIDERS_FLAG = "image-credential-provider-config"
# The first release that takes each version, of the file and of a provider's requests alike.
_VERSIONS_FROM = {"v1": (1, 26), "v1beta1": (1, 24), "v1alpha1": (1, 20)}
_REQUIRED = ("name", "matchImages", "defaultCacheDuration")


def provider_files(kubelet: Kubelet) -> dict[str, Document]:
    """Only their outlines, since a provider's arguments and variables may be secrets."""
    files = kubelet.files
    place = kubelet.flags.value(PROVIDERS_FLAG) if kubelet.unit.state == "loaded" else None
    if not place:
        return {}
    inside = (f"{place}/{name}" for name in files.listdir(place) if name.endswith((".json", ".yaml", ".yml")))
    paths = filter(files.is_file, (place, *inside))
    return {path: yaml_file.parse(files.summary(OUTLINE, path) or "", path) for path in paths}


def providers_in(document: Document) -> list[Any]:
    listed = document.data.get("providers")
    return listed if isinstance(listed, list) else []


def provider_faults(kubelet: Kubelet) -> Iterator[tuple[str, Origin]]:
    """Why the kubelet refuses these files. Only a folder may have a file without providers."""
    for path, document in provider_files(kubelet).items():
        for cause, keys in _faults(document, kubelet, is_alone=path == kubelet.flags.value(PROVIDERS_FLAG)):
            yield cause, Origin(path, document.line(keys) or document.line(keys[:-1]))


def _faults(document: Document, kubelet: Kubelet, *, is_alone: bool) -> Iterator[tuple[str, Keys]]:
    versions = [name for name, since in _VERSIONS_FROM.items() if kubelet.require_version() >= since]

    def version_of(group: str, *keys: str | int) -> Iterator[tuple[str, Keys]]:
        if versions and document.get((*keys, "apiVersion")) not in [f"{group}/{name}" for name in versions]:
            yield f"apiVersion must be one that this release has, such as {group}/{versions[0]}", (*keys, "apiVersion")

    yield from version_of("kubelet.config.k8s.io")
    if document.get(("kind",)) != "CredentialProviderConfig":
        yield "kind must be CredentialProviderConfig", ("kind",)
    if is_alone and not providers_in(document):
        yield "it lists no providers", ("providers",)
    for at, provider in enumerate(providers_in(document)):
        given = provider if isinstance(provider, dict) else {}
        yield from ((f"a provider has no {key}", ("providers", at, key)) for key in _REQUIRED if not given.get(key))
        yield from version_of("credentialprovider.kubelet.k8s.io", "providers", at)
