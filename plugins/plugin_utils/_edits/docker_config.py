"""Docker's settings, merged so that they take effect and nothing else changes."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ...module_utils._core.errors import Refusal
from .._components.docker import options as docker_options
from .._components.docker.edits import set_option
from .._components.docker.runtime import Docker
from .._components.node import Node
from .._plan.plan import Plan
from .wishes import plan_for, require_only, unknown_key


def _require_key(docker: Docker, name: str, value: Any) -> None:
    if name not in docker_options.KEYS and name not in docker.document.data:
        raise unknown_key((name,), docker_options.KEYS, "dockerd")
    if reason := docker_options.why_ignored(name):
        raise Refusal(f"settings: dockerd ignores {name}; {reason}")
    for inner, each in value.items() if name == "proxies" and isinstance(value, Mapping) else ():
        if each is not None and inner not in docker_options.PROXIES:
            raise unknown_key((name, inner), docker_options.PROXIES, "dockerd")


def plan(node: Node, arguments: Mapping[str, Any]) -> Plan:
    docker, files, settings = Docker(node), node.files.copy(), arguments["settings"]
    for name, value in settings.items():
        if value is not None:
            _require_key(docker, name, value)
        set_option(docker.on(files), name, value)
    asked = [*settings, *(docker_options.PROXIES if "proxies" in settings else ())]
    require_only(docker.settings, docker.on(files).settings, [(name,) for name in asked])
    return plan_for(docker, node, files)
