"""An image as an OCI layout holds it, or as `podman save` and `docker save` write it."""

from __future__ import annotations

import json
from typing import Any

from ...module_utils._fs.source import Source
from .archives import read_layers
from .limits import MAX_NESTING, BadSource, Budget
from .streams import unpacked

MAX_LAYERS = 500


def is_container_image(files: Source) -> bool:
    return files.is_file("/oci-layout") or (files.is_file("/manifest.json") and not files.is_dir("/etc"))


def read_container_image(files: Source, budget: Budget) -> Source:
    if files.is_file("/manifest.json"):
        layers = _only(_document(files, "/manifest.json"))["Layers"]
    else:
        layers = _oci_layers(files)
    if len(layers) > MAX_LAYERS:
        raise BadSource(f"it has more than the limit of {MAX_LAYERS} layers")
    return read_layers(unpacked(files.open(_present(files, path)), budget) for path in layers)


def _oci_layers(files: Source) -> list[str]:
    document = _document(files, "/index.json")
    for _ in range(MAX_NESTING):
        if "manifests" not in document:
            if any(layer.get("mediaType", "").endswith("+encrypted") for layer in document["layers"]):
                raise BadSource("its layers are encrypted. Decrypt it with `skopeo copy --decryption-key` first.")
            return list(map(_blob, document["layers"]))
        # An index also lists attestations, and platforms that were not saved.
        images = (each for each in document["manifests"] if each.get("platform", {}).get("os") != "unknown")
        document = _document(files, _only(sorted(filter(files.is_file, set(map(_blob, images))))))
    raise BadSource(f"its indexes are nested more than {MAX_NESTING} deep")


def _blob(descriptor: dict[str, str]) -> str:
    return "/blobs/" + descriptor["digest"].replace(":", "/")


def _only(images: list[Any]) -> Any:
    if len(images) != 1:
        raise BadSource(f"it holds {len(images)} images. Save one image, for one platform, in each file.")
    return images[0]


def _present(files: Source, path: str) -> str:
    if not files.is_file(path):
        raise BadSource(f"the image lacks its part {path[:200]!r}. Save it again.")
    return path


def _document(files: Source, path: str) -> Any:
    try:
        return json.loads(files.read_bytes(_present(files, path)) or b"")
    except ValueError:
        raise BadSource(f"its {path[1:]} is not valid JSON. Save the image again.") from None
