"""From the module's options to a request, with secrets in a configuration file and off the command line."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import yaml

from ...module_utils._core.errors import FileProblem, Refusal
from ...module_utils._kubeadm.request import Request
from .arguments import ENDPOINT, FIELDS, INIT, JOIN, SECRET_FLAGS, Argument, Field, is_true

MAX_CONFIG_CHARACTERS = 1024 * 1024
_SECRET_KEYS = ("token", "tlsBootstrapToken", "certificateKey")
_CONTROL_PLANE = Field(JOIN, ("controlPlane",))

Documents = list[dict[str, Any]]


class _Loader(yaml.SafeLoader):
    """To kubeadm a date is a string."""


_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _loader, node: node.value)


def parse_documents(text: str, name: str) -> Documents:
    if len(text) > MAX_CONFIG_CHARACTERS:
        raise FileProblem(name, f"it is longer than the limit of {MAX_CONFIG_CHARACTERS} characters")
    try:
        return check_documents([each for each in yaml.load_all(text, _Loader) if each is not None], name)
    except yaml.MarkedYAMLError as error:
        # Its own text would quote the line, which may hold a token.
        line = error.problem_mark.line + 1 if error.problem_mark else None
        raise FileProblem(name, f"it is not YAML: {error.problem}", line) from None
    except (yaml.YAMLError, RecursionError, ValueError):
        raise FileProblem(name, "it is not YAML, or is nested too deeply") from None


def check_documents(documents: Sequence[Any], name: str) -> Documents:
    """A copy that holds only JSON's types."""
    if not documents or not all(isinstance(each, Mapping) and isinstance(each.get("kind"), str) for each in documents):
        raise FileProblem(name, "each of its documents must be a mapping with a kind (a path must be absolute)")
    size, pieces = 0, []
    try:
        # Piece by piece, because a few aliases can stand for gigabytes.
        for piece in json.JSONEncoder().iterencode(list(documents)):
            size += len(piece)
            pieces.append(piece)
            if size > 2 * MAX_CONFIG_CHARACTERS:
                raise FileProblem(name, f"it expands to more than {2 * MAX_CONFIG_CHARACTERS} characters")
    except (TypeError, ValueError, RecursionError):
        raise FileProblem(name, "it holds a value that JSON cannot express; quote dates") from None
    copy: Documents = json.loads("".join(pieces))
    return copy


def complete(
    request: Request, documents: Documents, arguments: Sequence[Argument], secret_options: Mapping[str, str]
) -> Request:
    """`documents` are changed in place. `secret_options` are by flag name, and win over flags, as those over fields."""
    before = json.dumps(documents)
    secrets = [*_secrets(documents), *(each.value for each in arguments if each.name in SECRET_FLAGS)]
    secrets += secret_options.values()
    options = [Argument(name, value, ()) for name, value in secret_options.items()]
    needs_config = bool(documents or secrets)
    left = _fold(request.command, documents, [*arguments, *options])
    fields = FIELDS[request.command]
    registry = str(_get(documents, FIELDS["init"]["image-repository"]) or "").partition("/")[0]
    request = replace(
        request,
        args=[word for each in (left if needs_config else arguments) for word in each.words],
        secrets=sorted({part for secret in secrets for part in (secret, secret.rpartition(".")[2]) if part}),
        socket=_text(_get(documents, fields["cri-socket"])),
        endpoint=_text(_get(documents, fields.get(ENDPOINT) or fields["control-plane-endpoint"])),
        registry=registry if "." in registry or ":" in registry else None,
    )
    is_complete = json.dumps(documents) == before and all("apiVersion" in each for each in documents)
    if needs_config and not (is_complete and request.config_text is not None):
        return replace(request, config_text=None, documents=documents)
    return request


def _fold(command: str, documents: Documents, arguments: Sequence[Argument]) -> list[Argument]:
    """Returns the arguments that have no field."""
    fields, left = dict(FIELDS[command]), []
    values: dict[str, Any] = {}
    for each in arguments:
        if each.name in fields:
            try:
                value = fields[each.name].convert(each.value)
            except ValueError as wanted:
                raise Refusal(f"--{each.name} must be {wanted}") from None
            values[each.name] = _together(values.get(each.name), value)
        elif command == "join" and each.name in ("token", "control-plane"):
            values[each.name] = each.value
        else:
            left.append(each)
    if command == "join":
        _settle_join(documents, values)
    elif _first_token_expires(documents):
        values.pop("token-ttl", None)
    for name, value in values.items():
        field = fields[name]
        _put(documents, field, _together(_get(documents, field), value) if field.adds else value)
    return left


def _together(old: Any, new: Any) -> Any:
    if isinstance(old, list) and isinstance(new, list):
        return old + [each for each in new if each not in old]
    return old | new if isinstance(old, dict) and isinstance(new, dict) else new


def _first_token_expires(documents: Documents) -> bool:
    tokens = _get(documents, Field(INIT, ("bootstrapTokens",)))
    first = tokens[0] if isinstance(tokens, list) and tokens else None
    return isinstance(first, dict) and ("ttl" in first or "expires" in first)


def _settle_join(documents: Documents, values: dict[str, Any]) -> None:
    fields = FIELDS["join"]
    if is_true(values.pop("control-plane", "")) and _get(documents, _CONTROL_PLANE) is None:
        _put(documents, _CONTROL_PLANE, {})
    if _get(documents, _CONTROL_PLANE) is None:
        # kubeadm ignores these on a worker. In the configuration they would make it a control plane.
        for name in [name for name in values if name in fields and fields[name].keys[0] == "controlPlane"]:
            del values[name]
    if "token" in values:
        token = values.pop("token")
        by_file = "discovery-file" in values or _get(documents, fields["discovery-file"])
        if not by_file:
            values.setdefault("discovery-token", token)
        if by_file or _get(documents, fields["tls-bootstrap-token"]) or values["discovery-token"] != token:
            values.setdefault("tls-bootstrap-token", token)


def _get(documents: Documents, field: Field) -> Any:
    value: Any = next((each for each in documents if each["kind"] == field.kind), None)
    for key in field.keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _put(documents: Documents, field: Field, value: Any) -> None:
    if not any(each["kind"] == field.kind for each in documents):
        documents.append({"kind": field.kind})
    parent: Any = next(each for each in documents if each["kind"] == field.kind)
    for key, following in zip(field.keys, field.keys[1:], strict=False):
        empty: Any = [{}] if following == 0 else {}
        if not (parent[key] if key == 0 else parent.get(key)):
            parent[key] = empty
        if type(parent[key]) is not type(empty):
            raise Refusal(f"config: {key} in the {field.kind} must be a {'list' if following == 0 else 'mapping'}")
        parent = parent[key]
    parent[field.keys[-1]] = value


def _secrets(value: Any) -> Iterator[str]:
    pairs = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, item in pairs:
        yield from [str(item)] if key in _SECRET_KEYS and item else _secrets(item)


def _text(value: Any) -> str | None:
    return value if isinstance(value, str) and value else None
