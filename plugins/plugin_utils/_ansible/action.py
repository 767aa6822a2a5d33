"""The base of the action plugins: the only controller code that knows Ansible."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any, ClassVar

from ansible.errors import AnsibleConnectionFailure
from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ...module_utils._core.errors import NodereadyError
from ...module_utils._core.wire import pack, unpack
from .._checks.catalog import usual_paths
from .._input.arguments import require_root, with_trimmed_lists
from .._report.text import printable
from .._session.session import Session
from .audience import for_role
from .internals import quiet_connection, run_script, temporary_files
from .without_python import NEED_NO_PYTHON, found_no_python, refusal

# Ansible imports an action once and then forks for each task and host. Each fork would import every check again.
usual_paths()


class NodeAction(ActionBase):
    """A subclass gives SPEC, from `argument_spec(DOCUMENTATION)`, and `perform`."""

    SPEC: ClassVar[dict[str, Any]]
    perform: Callable[[Session], dict[str, Any]]
    _supports_check_mode = True

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        self.task_vars = task_vars or {}
        self._discovered: dict[str, Any] = {}
        self._through_sh: Callable[[dict[str, Any]], dict[str, Any]] | None = None
        self._name = name = type(self).__module__.rpartition(".")[2]
        try:
            arguments = self.completed(self._validated())
            session = Session(self._transport, name, arguments, bool(self._task.check_mode), bool(self._task.diff))
            with temporary_files(self):
                result: dict[str, Any] = {"changed": False, **self.perform(session)}
        except NodereadyError as error:
            result = {"changed": False, "failed": True, "msg": str(error)}
        shown: dict[str, Any] = for_role(printable(result), str(self.task_vars.get("ansible_role_name", "")))
        for note in shown.get("notes", ()):
            Display().warning(f"{self.task_vars.get('inventory_hostname')}: {note}")
        return shown | ({"ansible_facts": self._discovered} if self._discovered else {})

    def _validated(self) -> Any:
        require_root(self._task.args)  # What Ansible makes of a null differs between its releases.
        # Plain strings and containers, without the tags that ansible-core 2.19 puts on them.
        arguments = json.loads(json.dumps(self.validate_argument_spec(self.SPEC)[1], default=str))
        return with_trimmed_lists(arguments, self.SPEC)

    def completed(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """For an option that names something on the controller."""
        return arguments

    def _transport(self, module: str, request: dict[str, Any]) -> dict[str, Any]:
        if self._through_sh and module != "_collect":
            raise NodereadyError("the node has no Python")
        if self._through_sh:
            return self._through_sh(request)
        result = self._run_module(module, request)
        if result is None:
            if self._name not in NEED_NO_PYTHON:
                raise refusal(self._name)
            from .._shell.collector import ShellCollector  # Every other task would pay for loading it.

            self._through_sh = ShellCollector(self._run_script)
            return self._through_sh(request)
        # Passing the interpreter on spares later tasks its discovery.
        self._discovered |= result.get("ansible_facts") or {}
        if "reply" not in result:
            # Standard output may hold part of a reply, so only the last line of the errors is passed on.
            errors = str(result.get("module_stderr") or "").strip().splitlines()[-1:]
            raise NodereadyError(" ".join([str(result.get("msg") or "the module failed on the node."), *errors]))
        return unpack(result["reply"])

    def _run_module(self, module: str, request: dict[str, Any]) -> dict[str, Any] | None:
        """None when the node has no Python."""
        try:
            with quiet_connection(self):
                result: dict[str, Any] = self._execute_module(
                    f"nodeready.k8s.{module}", {"request": pack(request)}, task_vars=self.task_vars
                )
        except AnsibleConnectionFailure as error:
            # With pipelining, the node may give up on the missing interpreter while ssh still sends the module.
            if "could not be sent" in str(error) and (self._name in NEED_NO_PYTHON or not self._has_python()):
                return None
            raise
        return None if found_no_python(result) else result

    def _has_python(self) -> bool:
        return "python" in self._run_script("command -v python3 /usr/libexec/platform-python; exit 0\n")

    def _run_script(self, script: str) -> str:
        with quiet_connection(self):
            result = run_script(self, script)
        if result["rc"]:
            errors = str(result["stderr"]).strip().splitlines()[-1:]
            raise NodereadyError(
                " ".join([f"the node has no Python, and sh ended with status {result['rc']}.", *errors])
            )
        return str(result["stdout"])
