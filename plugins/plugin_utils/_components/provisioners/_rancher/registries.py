"""registries.yaml, from which the registries' hosts.toml files are written. See rancher/wharfie, pkg/registries."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from .....module_utils._core.errors import FileProblem, Unreadable
from .....module_utils._core.origin import Origin
from ...._formats import yaml_file
from ...._formats.document import Document, Keys, dotted
from ...._input.spelling import nearest
from ...base.steps import Fault, FaultKind
from .command import Command

# A mapping with the key "*" takes any names.
_AUTH = dict.fromkeys(("username", "password", "auth", "identity_token"), str)
_TLS_FILES = ("ca_file", "cert_file", "key_file")
_SHAPE = {
    "mirrors": {"*": {"endpoint": [str], "rewrite": {"*": str}}},
    "configs": {"*": {"auth": _AUTH, "tls": {**dict.fromkeys(_TLS_FILES, str), "insecure_skip_verify": bool}}},
    "auths": {"*": _AUTH},
}


def registries_path(command: Command) -> str:
    return command.value("private-registry") or f"/etc/rancher/{command.product}/registries.yaml"


def registry_faults(command: Command) -> Iterator[Fault]:
    path, title = registries_path(command), command.machine.provisioner.title
    try:
        document = yaml_file.parse(command.files.read_text(path) or "", path)
    except Unreadable:
        raise
    except FileProblem as problem:
        message = f"{title} does not start, because of {path}: {problem.cause}."
        yield Fault("refused_setting", message, Origin(path, problem.line), link="images")
        return
    misfits = list(_misfits(document.data, _SHAPE, ()))
    for keys, is_fatal, cause in misfits:
        message = f"{title} does not start: {cause}." if is_fatal else f"{title} ignores {cause}."
        kind: FaultKind = "refused_setting" if is_fatal else "ignored_setting"
        yield Fault(kind, message, Origin(path, document.line(keys)), dotted(keys), link="images")
    if not any(is_fatal for _, is_fatal, _ in misfits):
        yield from _unused_configs(command, document, path)


def _misfits(value: Any, shape: Any, keys: Keys) -> Iterator[tuple[Keys, bool, str]]:
    """Each with whether the decoder fails. It takes null for anything, and any plain value for a text."""
    wanted = type(shape) if isinstance(shape, dict | list) else shape
    if value is None:
        return
    if isinstance(value, dict | list) if wanted is str else not isinstance(value, wanted):
        names = {dict: "a mapping", list: "a list", bool: "true or false", str: "a text"}
        yield keys, True, f"{dotted(keys)[:200]} must be {names[wanted]}"
    elif wanted is list:
        for at, item in enumerate(value):
            yield from _misfits(item, shape[0], (*keys, at))
    elif wanted is dict:
        for key, item in value.items():
            if "*" in shape or key in shape:
                yield from _misfits(item, shape.get("*") or shape[key], (*keys, key))
            else:
                # A key that is like no known one may be a part of a password.
                meant = nearest(str(key), list(shape))
                cause = f"`{key}`; the key is `{meant}`" if meant else f"this key; it knows {', '.join(shape)} here"
                yield (*keys, key), False, cause


def _unused_configs(command: Command, document: Document, path: str) -> Iterator[Fault]:
    title = command.machine.provisioner.title
    for registry in document.data.get("configs") or ():
        keys, shown = ("configs", registry), dotted([registry])[:200]
        if "://" in str(registry):
            message = f"{title} never uses the settings for {shown}: a registry is named without `https://`."
            yield Fault("ignored_setting", message, Origin(path, document.line(keys)), shown, link="images")
        for key in _TLS_FILES if command.has_run else ():
            if (file := document.get((*keys, "tls", key))) and not command.files.exists(str(file)):
                message = f"Pulls from {shown} fail: its {key}, {str(file)[:200]}, does not exist."
                place = Origin(path, document.line((*keys, "tls", key)))
                yield Fault("missing_prerequisite", message, place, f"{shown}.{key}", link="images", severity="warning")
