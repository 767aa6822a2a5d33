"""An action's argument spec, taken from its module's documentation so that the two cannot differ."""

from __future__ import annotations

from typing import Any

import yaml

from ...doc_fragments.common import ModuleDocFragment

_SPEC_KEYS = ("type", "default", "required", "choices", "elements", "aliases")
_FRAGMENT = "nodeready.k8s.common."


def _load(text: str) -> dict[str, Any]:
    document: dict[str, Any] = yaml.load(text, Loader=getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    return document


def _spec(options: dict[str, Any]) -> dict[str, Any]:
    return {
        name: {key: option[key] for key in _SPEC_KEYS if key in option}
        | ({"options": _spec(option["suboptions"])} if "suboptions" in option else {})
        for name, option in options.items()
    }


def argument_spec(documentation: str) -> dict[str, Any]:
    document = _load(documentation)
    options: dict[str, Any] = {}
    for fragment in document.get("extends_documentation_fragment", ()):
        if fragment.startswith(_FRAGMENT):
            options |= _load(getattr(ModuleDocFragment, fragment.removeprefix(_FRAGMENT).upper()))["options"]
    spec = _spec(options | document.get("options", {}))
    if "root" in spec:
        spec["root"]["type"] = "str"  # A path on the node: `path` would expand ~ and $HOME on the controller.
    return spec
