"""Files that a release wrote, under tests/stored/, and the nodes that it wrote them on."""

from pathlib import Path

import yaml

from .trees import write_tree

STORED = Path(__file__).parents[1] / "stored/0.1.0"
_LAYERS = yaml.safe_load((STORED / "trees.yml").read_text(encoding="utf-8"))


def stored(name):
    return (STORED / name).read_text(encoding="utf-8")


def stored_node(root, *layers, files=None):
    stacked = {path: value for layer in ("base", *layers) for path, value in _LAYERS[layer].items()}
    return write_tree(root, {**stacked, **(files or {})})
