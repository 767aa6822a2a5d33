"""One host's audit as lines for a terminal."""

from __future__ import annotations

import textwrap
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

WIDTH = 110
# (tone, text), where the tone is a severity, "ok", "unknown" or nothing.
Line = tuple[str, str]
_TONE_OF_STATE = {"failed": "error", "unknown": "unknown", "proved": "ok", "predicted": "", "later": ""}


def place_of(finding: Mapping[str, Any]) -> str:
    return ":".join(str(part) for part in (finding["path"], finding["line"]) if part)


def wrapped(text: str, indent: int) -> str:
    margin = " " * indent
    return textwrap.fill(
        text, WIDTH, initial_indent=margin, subsequent_indent=margin, break_long_words=False, break_on_hyphens=False
    )


def _links(audit: Mapping[str, Any], *states: str) -> list[str]:
    return [each["link"] for each in audit.get("readiness", ()) if each["state"] in states]


def _chain(audit: Mapping[str, Any]) -> Iterator[Line]:
    for state, tone in _TONE_OF_STATE.items():
        if links := _links(audit, state):
            yield tone, wrapped(f"{state.capitalize()}: {', '.join(links)}", 2)


def _headline(audit: Mapping[str, Any]) -> str:
    counts = Counter(finding["severity"] for finding in audit["findings"])
    parts = [f"{counts[name]} {name}{'s' * (counts[name] > 1)}" for name in ("error", "warning") if counts[name]]
    if audit["unknown"]:
        parts.append(f"{len(audit['unknown'])} not checked")
    elif not parts and (unproved := _links(audit, "failed", "unknown")):
        parts.append(f"{', '.join(unproved)} not proved")
    is_prediction = audit["node"].get("booted") is False
    parts = parts or ["no problem found" + " (a prediction from its files)" * is_prediction]
    return ", ".join(parts + ([f"{len(audit['waived'])} waived"] if audit.get("waived") else []))


def _side(name: str | None, side: Mapping[str, Any]) -> str:
    driver = side["cgroup_driver"]
    now = f" (running now with {driver['running']})" if driver.get("running") not in (None, driver["value"]) else ""
    return f"{name or 'no known runtime'} {side['version'] or ''}".rstrip() + f": {driver['value'] or 'unknown'}{now}"


def _finding(finding: Mapping[str, Any]) -> Iterator[Line]:
    indent = 6 if finding.get("caused_by") else 2
    place = place_of(finding)
    yield finding["severity"], f"{' ' * indent}{finding['severity'].upper()} {finding['id']}  {place}".rstrip()
    yield "", wrapped(finding["message"], indent + 2)
    means = f" [repairable; disruption: {finding['disruption']}]" if finding["repairable"] else ""
    yield "", wrapped(f"To do: {finding['remedy']}{means}", indent + 2)


def audit_lines(host: str, audit: Mapping[str, Any]) -> Iterator[Line]:
    severities = {finding["severity"] for finding in audit["findings"]}
    is_open = audit["unknown"] or _links(audit, "failed", "unknown")
    tone = next((name for name in ("error", "warning") if name in severities), "unknown" if is_open else "ok")
    yield tone, f"{host}: {_headline(audit)}"
    runtime, kubelet = audit["node"]["runtime"], audit["node"]["kubelet"]
    yield "", f"  {_side(runtime['name'], runtime)}; {_side('kubelet', kubelet)}"
    yield from _chain(audit)
    for finding in audit["findings"]:
        yield from _finding(finding)
    for unknown in audit["unknown"]:
        yield "unknown", wrapped(f"NOT CHECKED {unknown['check']}: {unknown['reason']}", 2)
