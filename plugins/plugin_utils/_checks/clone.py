"""What keeps a clone of an image from reading its own user data (cloud-init: tools/ds-identify, stages.py)."""

from __future__ import annotations

from collections.abc import Iterator

from ...module_utils._collect.first_boot import INSTANCE
from ...module_utils._collect.paths import Paths
from ...module_utils._core.findings import Finding, Rule
from ...module_utils._core.origin import Origin
from .._components.node import Node
from .._input.spelling import shown
from .host.identity import leftover_severity
from .user_data import USER_DATA_IGNORED

FAMILY = "boot"
DATASOURCE_PINNED = Rule(
    "boot.datasource_pinned",
    "warning",
    "An installer left cloud-init tied to its own source of user data, so a clone never asks its platform. On a build "
    "machine that has not been cleaned up yet, it is only advice.",
    "Take `ds=...` out of /etc/default/grub and run `update-grub`, or delete the installer's file under "
    "/etc/cloud/cloud.cfg.d. If clones do use NoCloud, say so with `datasource_list: [NoCloud, None]`.",
)
LEFTOVER_INSTANCE = Rule(
    "boot.leftover_instance",
    "warning",
    "The image holds the builder's cloud-init state and user data. A clone that gets the same instance id, or any "
    "clone with `manual_cache_clean`, assumes that it is the build machine, and skips its own user data. On a build "
    "machine that has not been cleaned up yet, it is only advice.",
    "Run `cloud-init clean --logs` as the build's last step.",
)
_INSTANCES = f"{INSTANCE}s"
PREFETCH = Paths(stat=(f"{_INSTANCES}/*",))


def _is_cloned(node: Node) -> bool:
    """Whether a first boot with cloud-init is still to come."""
    return (node.options.purpose == "image" or node.options.has_user_data) and node.cloud_init.installed


def switched_off(node: Node) -> Iterator[Finding]:
    """With user data it is an error, which `user_data.judge` reports."""
    if not _is_cloned(node) or node.options.has_user_data:
        return
    cloud_init = node.seen("reboot").cloud_init if node.booted else node.cloud_init
    if not cloud_init.enabled:
        why, origin = cloud_init.why_off
        message = f"A clone's cloud-init will not run its user data: {why}."
        yield USER_DATA_IGNORED.found(message, origin, severity=leftover_severity(node))


def pinned_datasource(node: Node) -> Iterator[Finding]:
    if not _is_cloned(node):
        return
    listed, origin = node.cloud_init.setting("datasource_list")
    wanted = {name.lower() for name in listed} - {"none"}
    line = node.seen("reboot").command_line
    given = next(filter(None, map(line.value, ("ci.datasource", "ci.ds", "ds"))), "") if line else ""
    name = given.partition(";")[0].rstrip("\\").lower()
    if line and name:
        source = name.removesuffix("-net")
        is_meant = wanted == {source} if source == "nocloud" else source in wanted or not wanted
        if not is_meant or line.value("autoinstall"):
            message = f"The kernel command line at {line.origin} has ds={shown(name)}, so cloud-init asks nothing else."
            yield DATASOURCE_PINNED.found(message, line.origin, severity=leftover_severity(node))
    elif listed and not wanted:
        message = f"The datasource_list at {origin} has only None, so cloud-init asks nothing for user data."
        yield DATASOURCE_PINNED.found(message, origin, severity=leftover_severity(node))


def leftover_instance(node: Node) -> Iterator[Finding]:
    if node.options.purpose != "image" or not _is_cloned(node):
        return
    if any(node.files.is_dir(path) for path in node.files.glob(f"{_INSTANCES}/*")):
        words, origin = node.cloud_init.setting("manual_cache_clean")
        is_trusted = "".join(words).lower() in ("true", "yes", "on")
        who = f"With manual_cache_clean at {origin}, every clone" if is_trusted else "A clone with the same instance id"
        message = f"{_INSTANCES} holds the builder's state. {who} skips its own user data."
        yield LEFTOVER_INSTANCE.found(message, Origin(_INSTANCES), severity=leftover_severity(node))


CHECKS = (switched_off, pinned_datasource, leftover_instance)
