"""From evidence to causes. Pure: the module and the audit both call it."""

from __future__ import annotations

import re
from typing import Iterator, Sequence

from .._core.findings import Finding, Rule
from .._core.origin import Origin
from .._cri import probe
from .._logs.words import fatal_words, last_words, plain
from . import endpoints, rules
from .evidence import Evidence
from .progress import tidy
from .record import LOG_PATH
from .signatures import (
    DISCOVERY,
    FINAL_PULL_ANSWER,
    IMAGE_PULL,
    IN_KUBELET_JOURNAL,
    IN_LOG,
    KUBELET_PHASES,
    PREFLIGHT,
    Signature,
)

# kubeadm backdates certificates by five minutes, so less than that breaks nothing.
_HARMLESS_SKEW_SECONDS = 300
_LOG = Origin(LOG_PATH)
_ENDPOINT_RULES = {
    endpoints.UNRESOLVABLE: rules.ENDPOINT_UNRESOLVABLE,
    endpoints.REFUSED: rules.ENDPOINT_REFUSED,
    endpoints.UNREACHABLE: rules.ENDPOINT_UNREACHABLE,
    endpoints.SILENT: rules.ENDPOINT_UNREACHABLE,
}
_MAY_PASS = (
    rules.RUNTIME_NOT_READY,
    rules.IMAGE_PULL_STALLED,
    rules.IMAGE_PULL_REFUSED,
    *_ENDPOINT_RULES.values(),
)


def diagnose(evidence: Evidence) -> list[Finding]:
    """At least one finding, the likely cause first."""
    found = [*_runtime(evidence), *_kubelet(evidence), *_crashes(evidence)]
    found += _discovery(evidence) if evidence.progress.phase == DISCOVERY else _log(evidence)
    if not found and evidence.progress.phase in KUBELET_PHASES:
        # An API server that is slow for the probe's two seconds explains nothing this late.
        is_slow = evidence.api and evidence.api.state == endpoints.SILENT
        found += _unhealthy_kubelet(evidence) or ([] if is_slow or evidence.left_running else _api(evidence))
    if evidence.left_running:
        found.append(rules.ETCD_JOIN_OVERDUE.found(rules.ETCD_JOIN_OVERDUE.cause, _LOG))
    order = list(rules.CAUSES)
    return sorted(found, key=lambda finding: order.index(finding.id)) or [_unexplained(evidence)]


def may_pass(findings: Sequence[Finding]) -> bool:
    """Whether the same command could succeed a little later."""
    return all(
        any(finding.id == rule.id for rule in _MAY_PASS)
        and not (finding.id == rules.IMAGE_PULL_REFUSED.id and re.search(FINAL_PULL_ANSWER, finding.message))
        for finding in findings
    )


def _matches(signatures: Sequence[Signature], lines: Sequence[str]) -> dict[Rule, str]:
    """The newest line for each rule, newest first."""
    found: dict[Rule, str] = {}
    for line in reversed(lines):
        rule = next((each.rule for each in signatures if re.search(each.pattern, line)), None)
        if rule:
            found.setdefault(rule, line)
    return found


def _runtime(evidence: Evidence) -> Iterator[Finding]:
    answer = evidence.runtime
    if answer and not answer.ready:
        rule = rules.CRI_DISABLED if answer.state == probe.CRI_DISABLED else rules.RUNTIME_NOT_READY
        yield rule.found(f"The runtime is not ready: {answer}.")


def _log(evidence: Evidence) -> list[Finding]:
    phase, lines = evidence.progress.phase, evidence.progress.phase_lines
    matches = _matches(IN_LOG.get(phase, ()), lines)
    if evidence.runtime and not evidence.runtime.ready:
        return [] if phase != PREFLIGHT else [_quote(r, line) for r, line in matches.items() if r == rules.LEFTOVERS]
    if phase != IMAGE_PULL:
        return [_quote(rule, line) for rule, line in matches.items()]
    registry = f" Asked directly, {evidence.registry}." if evidence.registry else ""
    if matches:
        return [_quote(*next(iter(matches.items())), registry)]
    images = re.findall(r"^pulling:? (\S+)", "\n".join(lines), re.MULTILINE)
    message = f"The pull of {images[-1] if images else 'an image'} had not finished at the deadline.{registry}"
    return [rules.IMAGE_PULL_STALLED.found(message, _LOG)] if evidence.timed_out else []


def _discovery(evidence: Evidence) -> list[Finding]:
    """Only the newest error counts: kubeadm polls, and has got past the earlier ones."""
    rule, line = next(iter(_matches(IN_LOG[DISCOVERY], evidence.progress.phase_lines).items()), (None, ""))
    ahead = evidence.api.clock_ahead if evidence.api else None
    if rule in (rules.CLOCK_SKEW, rules.CERTIFICATE_EXPIRED) and ahead and abs(ahead) > _HARMLESS_SKEW_SECONDS:
        side = "ahead of" if ahead > 0 else "behind"
        return [_quote(rules.CLOCK_SKEW, line, f" The clock is {abs(ahead):.0f} s {side} the API server's.")]
    if rule and rule not in (*_ENDPOINT_RULES.values(), rules.NO_PROXY_MISSING):
        return [_quote(rule, line)]
    return _api(evidence, f" kubeadm said: {line}" if line else "") or ([_quote(rule, line)] if rule else [])


def _api(evidence: Evidence, said: str = "") -> list[Finding]:
    api, found = evidence.api, []
    if api and api.state in _ENDPOINT_RULES:
        found.append(_ENDPOINT_RULES[api.state].found(f"The API endpoint {api}.{said}"))
    # A join that is past discovery has reached the cluster through its proxy.
    if api and evidence.proxy and (evidence.command == "init" or evidence.progress.phase == DISCOVERY):
        message = f"NO_PROXY does not cover {api.host}, so kubeadm asks the proxy {evidence.proxy}."
        found.append(rules.NO_PROXY_MISSING.found(f"{message} Asked directly, {api}.{said}"))
    return found


def _kubelet(evidence: Evidence) -> list[Finding]:
    if evidence.progress.phase not in KUBELET_PHASES:
        return []
    lines = [plain(line) for line in evidence.kubelet_journal if tidy(line)]
    matches = _matches(IN_KUBELET_JOURNAL, lines)
    symptom = matches.pop(rules.KUBELET_FAILING, None)
    # An exit that no signature knows counts only while it is the kubelet's last word.
    words = fatal_words(evidence.kubelet_journal if symptom else evidence.kubelet_journal[-2:]) or symptom
    found = matches or ({rules.KUBELET_FAILING: words} if words else {})
    return [rule.found(f"{rule.cause} The kubelet said: {line}", quote=line) for rule, line in found.items()]


def _unhealthy_kubelet(evidence: Evidence) -> list[Finding]:
    verdicts = [line for line in evidence.progress.phase_lines if re.search("kubelet is(n't| not) .*healthy", line)]
    return [_quote(rules.KUBELET_FAILING, line) for line in verdicts[-1:]]


def _crashes(evidence: Evidence) -> Iterator[Finding]:
    for crash in evidence.crashes[:1] if evidence.progress.phase in KUBELET_PHASES else ():
        words = last_words(crash.lines) or next(map(plain, reversed(crash.lines)), None)
        message = f"{crash.pod} keeps exiting (restart {crash.restarts}). It said: {words or 'nothing'}"
        yield rules.CONTROL_PLANE_CRASHING.found(message, Origin(crash.path), quote=words)


def _quote(rule: Rule, line: str, more: str = "") -> Finding:
    return rule.found(f"{rule.cause}{more} kubeadm said: {line}", _LOG)


def _unexplained(evidence: Evidence) -> Finding:
    lines = evidence.progress.last_lines(40) or ["nothing"]
    errors = [line for line in lines if line.startswith("error")]
    return _quote(rules.TIMED_OUT if evidence.timed_out else rules.FAILED, (errors or lines)[0 if errors else -1])
