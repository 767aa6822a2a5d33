# GNU General Public License v3.0 or later (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

from dataclasses import replace
from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils._core.errors import NodereadyError
from ..modules._report import DOCUMENTATION
from ..plugin_utils._ansible.arguments import argument_spec
from ..plugin_utils._ansible.declared import as_file_variable
from ..plugin_utils._ansible.display import show
from ..plugin_utils._ansible.internals import extra_variables, untemplated_variables
from ..plugin_utils._ansible.playbook import invocation_of, plain
from ..plugin_utils._report.command import CARRIED_VARIABLES
from ..plugin_utils._report.files import write_report
from ..plugin_utils._report.host import Host, host_from_result
from ..plugin_utils._report.report import Report, in_natural_order
from ..plugin_utils._report.slices import as_variable, from_files, from_variables, merge_hosts, merge_invocations
from ..plugin_utils._report.summary import repair_lines, summary_lines


def _registered(name: str, task_vars: dict[str, Any]) -> list[Host]:
    """Reads each host's result once and untemplated, so the cost is linear and a node's text stays text."""
    hosts = plain(task_vars["ansible_play_hosts_all"])
    return [host_from_result(host, plain(untemplated_variables(task_vars, host).get(name))) for host in hosts]


class ActionModule(ActionBase):
    SPEC = argument_spec(DOCUMENTATION)
    _supports_check_mode = True
    _requires_connection = False

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        sources = [("results", "registered", "merge")]
        checked = self.validate_argument_spec(self.SPEC, mutually_exclusive=sources, required_one_of=sources)
        arguments = plain(checked[1])
        try:
            report = self._gather(arguments, task_vars or {})
            show(summary_lines(report))
            files = write_report(report, arguments["directory"], () if self._task.check_mode else arguments["formats"])
        except NodereadyError as error:
            return {"changed": False, "failed": True, "msg": str(error)}
        if files:
            commands = repair_lines(report, files["json"]) if "json" in files else ()
            show([*commands, ("", f"Report: {files.get('html') or ', '.join(files.values())}")])
        result = {"changed": False, "failing": report.failing, "summary": report.summary, "files": files}
        if arguments["publish"]:
            result["ansible_stats"] = {"data": as_variable(report), "per_host": False, "aggregate": False}
        return result

    def _gather(self, arguments: dict[str, Any], task_vars: dict[str, Any]) -> Report:
        invocation = invocation_of(self, task_vars, CARRIED_VARIABLES)
        if invocation.variables is not None:
            settings = plain(as_file_variable(extra_variables(self), self._loader))
            invocation = replace(invocation, variables={**invocation.variables, **settings})
        if arguments["merge"] is not None:
            parts = [*from_files(arguments["merge"]), *from_variables(task_vars)]
            if not parts:
                raise NodereadyError("nothing to merge: set nodeready_reports, or audit with nodeready_report_publish")
            hosts, invocation = merge_hosts(parts, arguments["expected"]), merge_invocations(parts, invocation)
        elif arguments["registered"]:
            hosts = _registered(arguments["registered"], task_vars)
        else:
            hosts = [host_from_result(*each) for each in (arguments["results"] or {}).items()]
        if not hosts:
            raise NodereadyError("there is no host to report on")
        return Report(in_natural_order(hosts), arguments["fail_on"], arguments["title"], invocation)
