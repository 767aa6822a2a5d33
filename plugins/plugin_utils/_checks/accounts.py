"""Whether systemd-sysusers will create the accounts that packages declare. Nothing else names these as its cause."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from ...module_utils._core.findings import Finding, Rule
from .._components.host.accounts import GSHADOW, SHADOW, Sysusers, remove_shadow_line, shadow_lines
from .._components.node import Node

ORPHAN_GROUP = Rule(
    "accounts.orphan_group",
    "warning",
    "A group that systemd-sysusers must create is in /etc/gshadow already, so it fails and creates no account at all.",
    "Remove the line from /etc/gshadow with `vigr -s` or with `node_repair`. Then run `systemd-sysusers`.",
)
ORPHAN_USER = Rule(
    "accounts.orphan_user",
    "warning",
    "A user that systemd-sysusers must create is in /etc/shadow already, and the new account gets that password.",
    "Remove the line from /etc/shadow with `node_repair` or `vipw -s`.",
)
MISSING_GROUP = Rule(
    "accounts.missing_group",
    "warning",
    "A user's primary group neither exists nor is declared, so systemd-sysusers skips the user.",
    "Declare the group with a `g` line in /etc/sysusers.d.",
)
# systemd/systemd#43269: from this release sysusers keeps the line and goes on.
_TOLERATES_ORPHANS_FROM = (262,)


def sysusers(node: Node) -> Iterator[Finding]:
    wanted = Sysusers(node)
    tolerant = (node.version("systemd") or (0,)) >= _TOLERATES_ORPHANS_FROM
    lines = shadow_lines(node.files, GSHADOW) if wanted.new_groups and not tolerant else {}
    for group in (group for group in wanted.new_groups if group.name in lines):
        message = (
            f'systemd-sysusers fails with `{GSHADOW}: Group "{group.name}" already exists.` and writes nothing: '
            f"{group.origin} declares the group, which is in {GSHADOW} but not in the group database."
        )
        fix = partial(remove_shadow_line, path=GSHADOW, name=group.name)
        yield ORPHAN_GROUP.found(message, lines[group.name].origin, subject=group.name, fix=fix)
    lines = shadow_lines(node.files, SHADOW) if wanted.new_users else {}
    for user in (user for user in wanted.new_users if user.name in lines):
        left = lines[user.name]
        message = (
            f"{user.origin} declares the user {user.name}, which is in {SHADOW} but not in the user database. "
            f"systemd-sysusers succeeds and keeps that line, whose password is {'' if left.locked else 'not '}locked."
        )
        fix = partial(remove_shadow_line, path=SHADOW, name=user.name)
        severity = "info" if left.locked else "warning"
        yield ORPHAN_USER.found(message, left.origin, subject=user.name, fix=fix, severity=severity)
    for user in wanted.users_without_group:
        message = f"systemd-sysusers does not create the user {user.name}: there is no group {user.group[:40]}."
        yield MISSING_GROUP.found(message, user.origin, subject=user.name)


CHECKS = (sysusers,)
