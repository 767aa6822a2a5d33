"""What an action reads from the playbook that runs it."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from typing import Any

from ansible.plugins.action import ActionBase

from .._report.command import Invocation
from .._report.text import printable
from .internals import extra_variables


def plain(value: Any) -> Any:
    """Without the tags that ansible-core 2.19 puts on strings and containers."""
    return printable(json.loads(json.dumps(value, default=str)))


def invocation_of(action: ActionBase, task_vars: Mapping[str, Any], carried: Iterable[str]) -> Invocation:
    extra = extra_variables(action)
    return Invocation(
        tuple(plain(task_vars.get("ansible_inventory_sources", []))),
        # No command repairs a source.
        None if "nodeready_source" in task_vars else plain({name: extra[name] for name in carried if name in extra}),
        plain(task_vars.get("ansible_limit") or ""),
    )
