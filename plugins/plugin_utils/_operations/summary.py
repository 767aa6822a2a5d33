"""A node as results describe it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ...module_utils._core.errors import NodereadyError
from ...module_utils._core.origin import Origin, Setting
from ...module_utils._host.resolv_conf import HOST_FILE
from .._components.base.daemon import Daemon
from .._components.base.runtime import DRIVERS
from .._components.dns.resolver import Resolver
from .._components.node import Node
from .._plan.plan import known
from .._secrets.values import shown

_DRIVER_OF: dict[str, Callable[[Node], Setting]] = {
    "runtime": lambda node: node.runtime.cgroup_driver,
    "kubelet": lambda node: node.kubelet_driver,
}


def _described(setting: Callable[[], Setting]) -> dict[str, Any]:
    """When it cannot be known, the value is null and the origin says why."""
    try:
        return setting().as_dict()
    except NodereadyError as error:
        return Setting(None, Origin(note=f"unknown: {error}")).as_dict()


def _without_login(image: dict[str, Any]) -> dict[str, Any]:
    for each in (image, *image["overridden"]):
        each["value"] = each["value"] and shown(str(each["value"]))
    return image


def _side(node: Node, side: str, daemon: Daemon | None) -> dict[str, Any]:
    driver = _described(lambda: _DRIVER_OF[side](node))
    for each in (driver, *driver["overridden"]):
        each["value"] = each["value"] if each["value"] in (None, *DRIVERS) else "invalid"
    if node.booted:
        running = known(lambda: daemon.running) if daemon else None
        driver["running"] = running.cgroup_driver if running else None
        for name, view in (("after_restart", node.seen("restart")), ("after_reboot", node.seen("reboot"))):
            driver[name] = known(lambda view=view: _DRIVER_OF[side](view).value)  # type: ignore[misc]
    present = daemon if daemon and known(lambda: daemon.installed) else None
    return {
        "version": str(present.version) if present and present.version else None,
        "unit": present.unit.name if present else None,
        "state": present.running.state if present and present.running else None,
        "cgroup_driver": driver,
    }


def describe_sides(node: Node) -> dict[str, Any]:
    runtime = node.known_runtime
    details = {
        "name": runtime.name if runtime else None,
        "socket": known(lambda: node.runtime.socket),
        "sandbox_image": _without_login(image.as_dict())
        if (image := known(lambda: node.runtime.sandbox_image))
        else None,
        "protocol": runtime.protocol if runtime else None,
    }
    return {
        "runtime": details | _side(node, "runtime", runtime),
        "kubelet": _side(node, "kubelet", known(lambda: node.kubelet if node.kubelet.unit else None)),
    }


def _describe_dns(resolver: Resolver) -> dict[str, Any]:
    return {
        "writer": known(lambda: resolver.writer_of(HOST_FILE).name),
        "pod_resolv_conf": known(lambda: resolver.pod_file and resolver.pod_file.value),
        "nameservers": known(lambda: list(resolver.servers)),
        "offered": known(lambda: list(resolver.offered)),
    }


def describe_node(node: Node) -> dict[str, Any]:
    return {
        **describe_sides(node),
        "os": known(lambda: " ".join(filter(None, map(node.os_release.get, ("ID", "VERSION_ID"))))),
        "layout": known(lambda: node.provisioner.name),
        "joined": known(lambda: node.kubelet.joined),
        "booted": node.booted,
        "runs_pods": node.runs_pods,
        "cgroup_mode": _described(lambda: node.cgroup_mode),
        "dns": _describe_dns(Resolver(node)),
    }
