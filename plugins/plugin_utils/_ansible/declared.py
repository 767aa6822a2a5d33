"""Reading `nodeready_settings` in any of its forms, and checking each item as its module would."""

from __future__ import annotations

import importlib
import json
import os
from collections.abc import Mapping
from functools import cache
from typing import Any

import yaml
from ansible import context, template
from ansible.errors import AnsibleError, AnsibleUndefinedVariable
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible.parsing.dataloader import DataLoader

from ... import modules
from ...module_utils._core.errors import FileProblem, NodereadyError
from ...module_utils._fs.files import MAX_FILE_BYTES
from .._edits.declared import Item
from .._edits.kinds import KINDS
from .action import NodeAction
from .arguments import argument_spec

VARIABLE = "nodeready_settings"
MAX_ITEMS = 200
# One transaction has one of each, so they come from the role's variables.
_OF_THE_WHOLE_LIST = (
    "root",
    "versions",
    "runtime",
    "allow_disruption",
    "run",
    "daemon_reload",
    "backup_on",
    "keep_backups",
)
_EXAMPLE = "such as `- kubelet_config: {settings: {maxPods: 200}}`"


class DeclaringAction(NodeAction):
    """An action whose option `settings` is `nodeready_settings`."""

    def completed(self, arguments: dict[str, Any]) -> dict[str, Any]:
        # An undo needs no list, and a fault in the list must not stand in its way.
        given = None if arguments.get("rollback") else arguments["settings"]
        return with_declared(
            {**arguments, "settings": self._read(str(given).strip()) if is_file_name(given) else given}
        )

    def _read(self, name: str) -> Any:
        """As a file of variables is read, so that the same file can serve in group_vars."""
        path = _absolute(name)
        if not os.path.isfile(path):
            raise FileProblem(path, f"{VARIABLE} names this file, and the controller does not have it")
        if os.path.getsize(path) > MAX_FILE_BYTES:
            raise FileProblem(path, f"it is larger than the limit of {MAX_FILE_BYTES} bytes")
        trust = {"trusted_as_template": True} if hasattr(template, "trust_as_template") else {}  # ansible-core 2.19
        try:
            data = self._loader.load_from_file(path, cache="none", **trust)
            variables = data if isinstance(data, Mapping) else {VARIABLE: data}
            if variables.get(VARIABLE) is None:
                raise FileProblem(path, f"it must hold a list, or the variable {VARIABLE}")
            templar = self._templar.copy_with_new_env(available_variables={**variables, **self.task_vars})
            return json.loads(json.dumps(templar.template(variables[VARIABLE]), default=str))
        except (AnsibleError, RecursionError) as error:
            raise FileProblem(path, _cause(error), _line(error)) from None


def _cause(error: Exception) -> str:
    """Ansible's own text quotes the lines around the fault."""
    if isinstance(error, AnsibleUndefinedVariable):
        return "it uses a variable that is not defined"
    if "decrypt" in str(error).lower():
        return "it cannot be decrypted; give the password with --vault-password-file"
    return "it is not valid YAML, or a template in it fails"


def _line(error: Exception) -> int | None:
    place = getattr(error, "obj", None)
    if hasattr(place, "line_num"):
        return place.line_num  # type: ignore[no-any-return, union-attr]
    return getattr(place, "ansible_pos", (None, None))[1]


def is_file_name(value: Any) -> bool:
    text = value.strip() if isinstance(value, str) else ""
    return bool(text) and not text.startswith(("[", "{", "- ")) and "\n" not in text and ": " not in text


def as_file_variable(extra: Mapping[str, Any], loader: DataLoader) -> dict[str, str]:
    """A list that came with -e, for a later command. Only its file is named, since the list may hold secrets."""
    if is_file_name(extra.get(VARIABLE)):
        return {VARIABLE: _absolute(str(extra[VARIABLE]).strip())}
    typed = context.CLIARGS.get("extra_vars", ()) if VARIABLE in extra else ()
    # The last one wins.
    for each in reversed(typed):
        if each[:1] == "@" and os.path.isfile(path := _absolute(each)) and VARIABLE in loader.load_from_file(path):
            return {VARIABLE: path}
        if VARIABLE in each:
            break
    return {}


def _absolute(name: str) -> str:
    return os.path.abspath(os.path.expanduser(name.removeprefix("@")))


def with_declared(arguments: Mapping[str, Any]) -> dict[str, Any]:
    given = arguments["settings"]
    listed = _parsed(given) if isinstance(given, str) else given
    if isinstance(listed, Mapping) and VARIABLE in listed:
        listed = listed[VARIABLE]
    if not isinstance(listed, list | None):
        raise NodereadyError(f"{VARIABLE} must be a list of items {_EXAMPLE}, or the name of a file that holds one")
    if len(listed or ()) > MAX_ITEMS:
        raise NodereadyError(f"{VARIABLE} has more than the limit of {MAX_ITEMS} items")
    items = tuple(_item(number, each) for number, each in enumerate(listed or (), 1))
    return {name: value for name, value in arguments.items() if name != "settings"} | {"declared": items}


def _parsed(text: str) -> Any:
    try:
        return json.loads(json.dumps(yaml.safe_load(text), default=str))
    except (yaml.YAMLError, RecursionError, ValueError, TypeError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 1}, column {mark.column + 1}" if mark else ""
        raise NodereadyError(f"{VARIABLE} is not valid JSON or YAML{where}") from None


@cache
def _spec(module: str) -> dict[str, Any]:
    spec = argument_spec(importlib.import_module(f"{modules.__name__}.{module}").DOCUMENTATION)
    return {name: option for name, option in spec.items() if name not in _OF_THE_WHOLE_LIST}


def _item(number: int, given: Any) -> Item:
    """An item may have a `name`, as a task has."""
    where = f"item {number} of {VARIABLE}"
    keys = [key for key in given if key != "name"] if isinstance(given, Mapping) else []
    if len(keys) != 1:
        extra = f"; it has the keys {', '.join(keys)}" if keys else ""
        raise NodereadyError(f"{where} must be one module's name and its arguments, {_EXAMPLE}{extra}")
    module, arguments = keys[0].removeprefix("nodeready.k8s."), given[keys[0]] or {}
    if module not in KINDS:
        raise NodereadyError(f"{where}: {module} is not one of {', '.join(KINDS)}")
    item = Item(number, module, {})
    if not isinstance(arguments, Mapping):
        raise NodereadyError(f"{item}: the arguments must be a mapping")
    for name in (name for name in arguments if name not in _spec(module)):
        if name in _OF_THE_WHOLE_LIST:
            raise NodereadyError(f"{item}: leave out {name}; the role's variables give it for the whole list")
        raise NodereadyError(f"{item}: the module has no option {name}; it has {', '.join(_spec(module))}")
    validated = ArgumentSpecValidator(_spec(module)).validate(dict(arguments))
    if validated.error_messages:
        # What follows may quote the value.
        raise NodereadyError(f"{item}: {validated.error_messages[0].partition(' and we were unable')[0]}")
    return Item(number, module, json.loads(json.dumps(validated.validated_parameters, default=str)))
