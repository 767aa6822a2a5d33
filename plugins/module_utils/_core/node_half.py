"""The whole of a private module: one request from its action plugin, one reply."""

from __future__ import annotations

from typing import Any, Callable

from ansible.module_utils.basic import AnsibleModule

from .wire import answer


def serve_request(handler: Callable[[dict[str, Any]], dict[str, Any]], *, check_mode: bool = True) -> None:
    module = AnsibleModule(
        {"request": {"type": "str", "required": True, "no_log": True}}, supports_check_mode=check_mode
    )
    module.exit_json(reply=answer(handler, module.params["request"]))
