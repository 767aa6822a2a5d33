"""The cluster and user of a kubeconfig's current context. They hold keys, so they never leave the node."""

from __future__ import annotations

import base64
import json
import posixpath
import re
from typing import Any

from .._core.errors import Undecidable
from .._fs.files import Files

_PAIR = re.compile(r"""(?<![^\s{,])["']?([\w-]+)["']?:(?:[ \t]+(?:[|>]-?\s+)?["']?([^\s"',{}#]*)|(?=\s|$))""")


class Kubeconfig:
    def __init__(self, files: Files, path: str) -> None:
        self._files, self._folder = files, posixpath.dirname(path)
        text = (files.read_text(path) or "").lstrip("\ufeff")
        try:
            document = _flat_json(text) if text.lstrip().startswith("{") else _flat_yaml(text)
            context = _named(document["contexts"], document["current-context"])
            user = _named(document["users"], context["user"]) if context.get("user") else {}
            self.values: dict[str, Any] = {**_named(document["clusters"], context["cluster"]), **user}
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise Undecidable(f"{path} has no current context with a cluster and a user") from None

    def pem(self, key: str) -> bytes:
        """What the file holds under `key`-data, or names under `key`."""
        try:
            return base64.b64decode(self.values.get(f"{key}-data") or "") or self.named_file(key)
        except (ValueError, TypeError):
            raise Undecidable(f"{key}-data in the kubeconfig is not base64") from None

    def named_file(self, key: str) -> bytes:
        if not self.values.get(key):
            return b""
        data = self._files.read_bytes(posixpath.join(self._folder, str(self.values[key])))
        if not data:
            raise Undecidable(f"the file that the kubeconfig names as {key} is missing or empty")
        return data


def _named(items: list[dict[str, Any]], name: str) -> dict[str, Any]:
    return [item for item in items if item.get("name") == name][-1]


def _flat_json(text: str) -> dict[str, Any]:
    document = json.loads(text)
    for kind in ("cluster", "context", "user"):
        document[f"{kind}s"] = [{**item[kind], "name": item["name"]} for item in document.get(f"{kind}s") or ()]
    return dict(document)


def _flat_yaml(text: str) -> dict[str, Any]:
    """Enough YAML for what tools write: each item of a top-level list becomes all the keys beneath it."""
    document: dict[str, Any] = {"users": []}
    for block in re.split(r"\n(?=[\w\"'])", re.sub(r"(?m)^[ \t]*#.*|[ \t]#.*|\r", "", text)):
        head, dash = _PAIR.match(block), re.search(r"\n *- ", block)
        if head:
            document[head[1]] = [_flat_item(item) for item in block.split(dash[0])[1:]] if dash else head[2]
    return document


def _flat_item(item: str) -> dict[str, str]:
    """Deeper lines come first, so that the item's own name wins over that of an extension or a variable."""
    lines = re.split(r"(?<![|>])(?<![|>]-)\n", item)
    lines.sort(key=lambda line: len(line.lstrip(" ")) - len(line))
    return {key: value for line in lines for key, value in _PAIR.findall(line)}
