"""kubeadm: the node runs the job, and after a failure the audit adds what the files say."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

from ...module_utils._core.errors import FileProblem, NodereadyError
from ...module_utils._core.findings import Unknown
from ...module_utils._core.origin import Origin
from ...module_utils._kubeadm import rules
from ...module_utils._kubeadm.membership import JOINED
from ...module_utils._kubeadm.signatures import KUBELET_PHASES
from .._checks.cgroup import DRIVER_MISMATCH
from .._checks.live.daemons import NOT_RUNNING
from .._checks.live.static_pods import FAILING
from .._checks.runner import Verdict, run_checks
from .._components.endpoints import kubelet_endpoints
from .._kubeadm.options import build_request
from .._session.session import Session

# Both quote the same words, and the audit has the model to find their line.
_SEEN_BY_THE_AUDIT = {rules.KUBELET_FAILING.id: NOT_RUNNING.id, rules.CONTROL_PLANE_CRASHING.id: FAILING.id}


def kubeadm(session: Session) -> dict[str, Any]:
    def read_config(path: str) -> str | None:
        text: str | None = session.call("_kubeadm", read=path)["text"]
        if text is None and not session.check_mode:
            raise FileProblem(path, "there is no such file on the node")
        return text

    request = build_request(session.arguments, read_config)
    if not request.socket and not session.check_mode:
        request = replace(request, runtimes=[*session.examine(kubelet_endpoints)])
    result = session.call("_kubeadm", request=asdict(request), check_mode=session.check_mode)
    before = result.pop("state_before")
    if result["findings"]:
        return _as_failure(request.command, with_audit(result, _audit(session) if result["phase"] else Verdict((), ())))
    if result["changed"] and session.diff_mode:
        result["diff"] = {"before": f"{before}\n", "after": f"{JOINED}\n"}
    return result


def _audit(session: Session) -> Verdict:
    try:
        return session.examine(run_checks, evidence=True)
    except NodereadyError as error:
        return Verdict((), (Unknown("audit", str(error)),))


def with_audit(result: Mapping[str, Any], verdict: Verdict) -> dict[str, Any]:
    """With containerd, a driver mismatch may show only as pods that die, so the audit is the one to know."""
    causes = {each["id"]: each for each in result["findings"]}
    errors = [each for each in verdict.errors() if each.family != "kubeadm"]
    mismatch = next((each for each in errors if each.id == DRIVER_MISMATCH.id), None)
    if mismatch and result["phase"] in KUBELET_PHASES:
        found = rules.DRIVER_MISMATCH.found(mismatch.message, Origin(mismatch.path, mismatch.line))
        causes = {name: each for name, each in causes.items() if name not in rules.VAGUE} | {found.id: found.as_dict()}
    for name, twin in _SEEN_BY_THE_AUDIT.items():
        located = next((each for each in errors if each.id == twin and each.line and each.quote), None)
        if name in causes and located and located.quote == causes[name].get("quote"):
            causes[name] = causes[name] | {"path": located.path, "line": located.line, "remedy": located.remedy}
    ranked = [causes[name] for name in rules.CAUSES if name in causes]
    unknown = [each.as_dict() for each in verdict.unknown]
    return {**result, "findings": ranked + [each.as_dict() for each in errors], "unknown": unknown}


def _as_failure(command: str, result: Mapping[str, Any]) -> dict[str, Any]:
    cause = result["findings"][0]
    if result["phase"] is None:
        what = f"kubeadm {command} was not run."
    else:
        ending = "is still running at its deadline" if result["left_running"] else "timed out"
        what = f"kubeadm {command} {ending if result['timed_out'] else 'failed'} in phase {result['phase']}."
    return {**result, "failed": True, "cause": cause["id"], "msg": f"{what} {cause['message']}\n{cause['remedy']}"}
