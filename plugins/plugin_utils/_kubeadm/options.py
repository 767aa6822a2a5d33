"""The kubeadm module's options."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from ...module_utils._core.errors import Refusal
from ...module_utils._kubeadm.request import Request
from .arguments import parse_arguments
from .configuration import Documents, check_documents, complete, parse_documents

MAX_TIMEOUT = 86400


def build_request(options: Mapping[str, Any], read_on_node: Callable[[str], str | None]) -> Request:
    """`read_on_node` may give None for a file that is absent, as in check mode before the task that writes it."""
    if not 1 <= options["timeout"] <= MAX_TIMEOUT:
        raise Refusal(f"timeout must be from 1 to {MAX_TIMEOUT} seconds")
    plain = ("command", "timeout", "executable", "wait_for_runtime", "reset")
    request = Request(**{name: options[name] for name in plain})
    arguments = parse_arguments(_words(options["args"]))
    config = options["config"] or None
    for each in [each for each in arguments if each.name == "config"]:
        if config is not None or not each.value.startswith("/"):
            raise Refusal("give the configuration once, and a file by its absolute path")
        config = each.value
        arguments.remove(each)
    documents: Documents = []
    if isinstance(config, str):
        is_path = config.startswith("/") and "\n" not in config
        text = read_on_node(config) if is_path else config
        documents = [] if text is None else parse_documents(text, config if is_path else "config")
        request = replace(request, config_text=text)
    elif config is not None:
        documents = check_documents(config if isinstance(config, list) else [config], "config")
    secrets = {flag: options[flag.replace("-", "_")] for flag in ("token", "certificate-key")}
    return complete(request, documents, arguments, {flag: str(v).strip() for flag, v in secrets.items() if v})


def _words(args: Any) -> list[str]:
    if isinstance(args, str):
        try:
            return shlex.split(args.replace("\\\n", " "))
        except ValueError as error:
            raise Refusal(f"args cannot be split into words: {error}") from None
    if args is not None and not (isinstance(args, list) and all(isinstance(each, str | int) for each in args)):
        raise Refusal("args must be a string or a list of strings")
    return [str(each) for each in args or []]
