"""Image names, as distribution/reference reads them."""

from __future__ import annotations

import re

_DOMAIN = r"(?:[a-zA-Z0-9](?:[a-zA-Z0-9.-]*[a-zA-Z0-9])?|\[[0-9a-fA-F:]+\])(?::[0-9]+)?"
_PART = r"[a-z0-9]++(?:(?:[._]|__|-++)[a-z0-9]++)*+"
_IMAGE = re.compile(rf"(?:{_DOMAIN}/)?{_PART}(?:/{_PART})*+(?::\w[\w.-]{{0,127}})?(?:@[a-z0-9]+:[0-9a-fA-F]{{32,}})?")
# The names under which Kubernetes publishes its own images.
PUBLIC_REGISTRIES = ("registry.k8s.io", "k8s.gcr.io", "gcr.io")


def is_registry_name(text: str) -> bool:
    return re.fullmatch(_DOMAIN, text) is not None


def registry_of(image: str) -> str | None:
    """None for a text that is no image name."""
    if len(image) > 500 or not _IMAGE.fullmatch(image):
        return None
    first, slash, _ = image.partition("/")
    return first if slash and (first == "localhost" or not first.islower() or re.search("[.:]", first)) else "docker.io"
