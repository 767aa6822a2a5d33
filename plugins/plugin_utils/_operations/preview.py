"""The audit of a node as it will be: with other releases, or after its user data."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...module_utils._core.errors import FileProblem, NodereadyError
from ...module_utils._core.findings import Finding, Unknown
from ...module_utils._core.origin import Origin
from ...module_utils._fs.files import to_bytes
from ...module_utils._ignition.limits import MAX_BYTES
from .._checks import upgrade, user_data
from .._checks.host.presence import UNREADABLE
from .._checks.runner import Verdict, in_order, run_checks
from .._components.node import Node
from .._components.releases import upgraded, upgrades
from .._plan.plan import known
from .._plan.upgrade import labelled
from .._user_data.first_boot import CHECK, FirstBoot
from .._user_data.installs import may_install
from .._user_data.parts import LATER, is_open


def user_data_of(arguments: Mapping[str, Any]) -> bytes | None:
    """It stays on the controller, so it is not one of the Options, which go to the node."""
    given, path = arguments.get("user_data"), arguments.get("user_data_file")
    if given and path:
        raise NodereadyError("give user_data or user_data_file, not both")
    if path:
        return _read(Path(path))
    # Ansible turns a text that looks like JSON into a mapping.
    if isinstance(given, Mapping) and given:
        # YAML has dates, and does not take JSON's escapes for a character beyond U+FFFF.
        text = json.dumps(given, indent=1, default=str, ensure_ascii=False)
        given = text if "ignition" in given else f"#cloud-config\n{text}"
    if given and not isinstance(given, str):
        raise NodereadyError("user_data: give text or a mapping")
    try:
        return to_bytes(given) if given else None
    except UnicodeEncodeError as error:
        line = error.object.count("\n", 0, error.start) + 1
        raise FileProblem("user_data", "it holds half of a character, which UTF-8 cannot store", line) from None


def _read(path: Path) -> bytes:
    try:
        if not path.is_file() or path.stat().st_size > MAX_BYTES:
            raise FileProblem(
                str(path), f"user_data_file must be a file on the controller of at most {MAX_BYTES} bytes"
            )
        data = path.read_bytes()
    except OSError as error:
        raise FileProblem(str(path), f"it cannot be read: {error.strerror}") from None
    if data.startswith(b"$ANSIBLE_VAULT"):
        raise FileProblem(str(path), "it is encrypted; pass it as user_data with the `file` lookup, which decrypts")
    return data


def _joined(results: Iterable[Finding | Unknown]) -> Verdict:
    unique = dict.fromkeys(results)
    findings = tuple(each for each in unique if isinstance(each, Finding))
    return in_order(Verdict(findings, tuple(each for each in unique if isinstance(each, Unknown))))


def _only_running(verdict: Verdict, files: Verdict) -> list[Finding | Unknown]:
    """What `verdict` says about processes and the present, rather than about files."""
    keys = {finding.key for finding in files.findings}
    findings = [finding for finding in verdict.findings if finding.key not in keys]
    return [*findings, *(each for each in verdict.unknown if each not in files.unknown)]


def with_versions(node: Node) -> Verdict:
    """Files are judged by the releases in `versions`, and processes by those that run."""
    if not upgrades(node):
        return run_checks(node)
    later = upgraded(node)
    present, then = run_checks(node, running=False), run_checks(later, running=False)
    old = {(finding.key, finding.severity) for finding in present.findings}
    results = [
        labelled(node, each) if isinstance(each, Finding) and (each.key, each.severity) not in old else each
        for each in (*then.findings, *then.unknown, *upgrade.judge(node, later))
    ]
    return _joined([*results, *_only_running(run_checks(node), present)])


def after_user_data(node: Node, verdict: Verdict, data: bytes) -> tuple[Node, Verdict]:
    """A finding of `verdict` is kept as it is unless the user data mends it or writes its file."""
    boot = FirstBoot(node.seen("reboot"), data)
    files, later = run_checks(node, running=False), run_checks(boot.node, running=False)
    present = {finding.key: finding for finding in verdict.findings}
    results = [*user_data.judge(boot), *later.unknown, *_only_running(verdict, files)]
    for finding in later.findings:
        writer = boot.files.writer_of(finding.path)
        if writer and _stands_on_open_text(boot, finding):
            results.append(Unknown(CHECK, f"{finding.path}:{finding.line} holds text that is known only at boot"))
        elif may_install(boot, finding.id):
            results.append(Unknown(CHECK, f"whether the user data fixes {finding.id} is known only at boot"))
        elif finding.id == UNREADABLE.id and finding.key not in present:
            continue  # A file that only the boot can fill, which is unknown already.
        elif finding.key in present and not writer:
            results.append(present[finding.key])
        # What an image must not hold is just what user data is for.
        elif not finding.id.startswith("host.baked_"):
            results.append(_from_user_data(finding, writer))
    results += [finding for finding in verdict.findings if finding.id.startswith("host.baked_")]
    return boot.node, _joined(results)


def _stands_on_open_text(boot: FirstBoot, finding: Finding) -> bool:
    lines = (known(lambda: boot.files.read_text(finding.path or "")) or "").split("\n")
    line = "".join(lines[finding.line - 1 : finding.line]) if finding.line else ""
    # A flag that its release has dropped is a fault whatever its value.
    open_flag = finding.id.endswith(".bad_value") and re.search(rf"--{re.escape(finding.subject)}=\S*{LATER}", line)
    return bool(is_open(line) or open_flag or LATER in finding.message)


def _from_user_data(finding: Finding, writer: Origin | None) -> Finding:
    remedy = f"Change {writer}, which writes {finding.path}." if writer else f"Check the user data. {finding.remedy}"
    return replace(finding, message=f"After the user data: {finding.message}", remedy=remedy, fix=None)
