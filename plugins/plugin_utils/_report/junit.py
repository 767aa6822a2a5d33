"""A report as JUnit XML: a suite for each host, and a case for each finding, unchecked item and link."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree import ElementTree

from .._checks.host.coverage import fails_nothing
from .host import Host, Row
from .report import Report
from .terminal import place_of

# XML 1.0 has no way to write these, not even as references.
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_TOTALS = {"failure": "failures", "error": "errors", "skipped": "skipped"}


class _Case(NamedTuple):
    name: str
    outcome: str | None  # failure, error or skipped; None passes
    message: str = ""
    text: str = ""


def _finding(finding: Row, outcome: str | None, message: str) -> _Case:
    text = f"{finding['severity'].upper()}: {finding['message']}\nTo do: {finding['remedy']}"
    return _Case(f"{finding['id']} {place_of(finding)}".rstrip(), outcome, message, text)


def _cases(host: Host, strict: bool) -> Iterator[_Case]:
    """An error is a failure even under `fail_on: never`, which is for leaving the verdict to the CI system."""
    if not host.audited:
        yield _Case("audit", "error", f"{host.status}: {host.reason}")
    elif host.status == "healthy":
        yield _Case("audit", None)
    for finding in host.findings:
        fails = finding["severity"] == "error" or (strict and finding["severity"] == "warning")
        yield _finding(finding, "failure" if fails else None, finding["message"])
    for finding in host.waived:
        yield _finding(finding, "skipped", f"waived until {finding.get('expires')}: {finding.get('reason')}")
    for unknown in host.unknown:
        fails = strict and not fails_nothing(unknown["check"])
        yield _Case(unknown["check"], "failure" if fails else "skipped", f"not checked: {unknown['reason']}")


def _links(host: Host, strict: bool) -> Iterator[_Case]:
    outcomes = {"failed": "failure", "unknown": "failure" if strict else "skipped"}
    for link in host.readiness:
        text = f"{link['state']}: {link['evidence']}"
        yield _Case(f"readiness.{link['link']}", outcomes.get(link["state"]), text, text)


def _set_totals(element: ElementTree.Element, outcomes: Counter[str | None]) -> None:
    element.set("tests", str(outcomes.total()))
    for outcome, attribute in _TOTALS.items():
        element.set(attribute, str(outcomes[outcome]))


def _add_suite(root: ElementTree.Element, host: Host, report: Report) -> Counter[str | None]:
    suite = ElementTree.SubElement(root, "testsuite", name=host.name, timestamp=report.created.rstrip("Z"), time="0")
    outcomes: Counter[str | None] = Counter()
    names: Counter[str] = Counter()
    strict = report.fail_on == "warning"
    for case in (*_cases(host, strict), *_links(host, strict)):
        # CI systems keep only one of two cases with the same name.
        names[case.name] += 1
        name = case.name + (f" ({names[case.name]})" if names[case.name] > 1 else "")
        element = ElementTree.SubElement(suite, "testcase", classname=host.name, name=name, time="0")
        if case.outcome:
            ElementTree.SubElement(element, case.outcome, message=case.message).text = case.text or case.message
        elif case.text:
            ElementTree.SubElement(element, "system-out").text = case.text
        outcomes[case.outcome] += 1
    _set_totals(suite, outcomes)
    return outcomes


def render_junit(report: Report) -> str:
    root = ElementTree.Element("testsuites", name=report.title)
    outcomes: Counter[str | None] = Counter()
    for host in report.hosts:
        outcomes += _add_suite(root, host, report)
    _set_totals(root, outcomes)
    ElementTree.indent(root)
    text = _NOT_XML.sub("\ufffd", ElementTree.tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'
