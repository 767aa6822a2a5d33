"""The base of the action plugins: the only controller code that knows Ansible."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, ClassVar

from ansible.errors import AnsibleAuthenticationFailure, AnsibleConnectionFailure
from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ...module_utils._core.errors import NodereadyError
from ...module_utils._core.wire import pack, unpack
from .._report.text import printable
from .._session.session import Session


class NodeAction(ActionBase):
    """A subclass gives SPEC, from `argument_spec(DOCUMENTATION)`, and `perform`."""

    SPEC: ClassVar[dict[str, Any]]
    perform: Callable[[Session], dict[str, Any]]
    _supports_check_mode = True

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        self.task_vars = task_vars or {}
        self._discovered: dict[str, Any] = {}
        # Plain strings and containers, without the tags that ansible-core 2.19 puts on them.
        arguments = json.loads(json.dumps(self.validate_argument_spec(self.SPEC)[1], default=str))
        name = type(self).__module__.rpartition(".")[2]
        try:
            arguments = self.completed(arguments)
            session = Session(self._transport, name, arguments, bool(self._task.check_mode), bool(self._task.diff))
            result = {"changed": False, **self.perform(session)}
        except NodereadyError as error:
            result = {"changed": False, "failed": True, "msg": str(error)}
        finally:
            self._remove_tmp_path(self._connection._shell.tmpdir)
        shown: dict[str, Any] = printable(result)
        for note in shown.get("notes", ()):
            Display().warning(f"{self.task_vars.get('inventory_hostname')}: {note}")
        return shown | ({"ansible_facts": self._discovered} if self._discovered else {})

    def completed(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """For an option that names something on the controller."""
        return arguments

    @contextmanager
    def quiet_connection(self) -> Iterator[None]:
        """Without this, the ssh plugin prints a module's raw output at -vvv."""
        context = self._connection._play_context
        previous, context.no_log = context.no_log, True
        try:
            yield
        except AnsibleConnectionFailure as error:
            # It hides ssh's own error too. A command with no output fails again and says why; a wrong password
            # is not sent twice, since that could lock the account.
            if "censored" in str(error) and not previous and not isinstance(error, AnsibleAuthenticationFailure):
                context.no_log = previous
                self._connection.exec_command("true", sudoable=False)
            raise
        finally:
            context.no_log = previous

    def _transport(self, module: str, request: dict[str, Any]) -> dict[str, Any]:
        with self.quiet_connection():
            result = self._execute_module(
                f"nodeready.k8s.{module}", {"request": pack(request)}, task_vars=self.task_vars
            )
        # Passing the interpreter on spares later tasks its discovery.
        self._discovered |= result.get("ansible_facts") or {}
        if "reply" not in result:
            # Standard output may hold part of a reply, so only the last line of the errors is passed on.
            errors = str(result.get("module_stderr") or "").strip().splitlines()[-1:]
            raise NodereadyError(" ".join([str(result.get("msg") or "the module failed on the node."), *errors]))
        return unpack(result["reply"])
