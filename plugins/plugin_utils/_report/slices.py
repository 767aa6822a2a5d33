"""Reports of parts of an inventory, and the one report that they make together."""

from __future__ import annotations

import base64
import glob
import hashlib
import json
import os
import zlib
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from typing import Any

from ...module_utils._core.errors import FileProblem, NodereadyError
from .command import Invocation
from .host import Host, host_from_dict
from .report import FORMAT, FORMAT_VERSION, Report
from .text import printable

VARIABLE_PREFIX = "nodeready_slice_"
MAX_BYTES = 256 * 2**20
UNCOVERED = "it is in the inventory, but none of the merged reports has it"


def as_variable(report: Report) -> dict[str, str]:
    """For `set_stats`. AWX joins the slices' artifacts by top-level name, so each slice needs a name of its own.

    Artifacts come back as extra variables, which Ansible templates. In base64, no node's text can be an expression.
    """
    name = hashlib.sha256("\n".join(host.name for host in report.hosts).encode()).hexdigest()[:16]
    return {VARIABLE_PREFIX + name: base64.b64encode(zlib.compress(json.dumps(report.as_dict()).encode())).decode()}


def from_variables(variables: Mapping[str, Any]) -> Iterator[Report]:
    for name in sorted(name for name in variables if name.startswith(VARIABLE_PREFIX)):
        try:
            data = zlib.decompressobj().decompress(base64.b64decode(str(variables[name])), MAX_BYTES + 1)
        except (ValueError, zlib.error):
            raise FileProblem(name, "it is not a report that an audit published") from None
        yield parse_report(data, name)


def from_files(patterns: Iterable[str]) -> Iterator[Report]:
    """Each pattern names report files or their folders, and must match."""
    for pattern in (os.path.expanduser(each.strip()) for each in patterns if each.strip()):
        paths = [pattern] if os.path.exists(pattern) else sorted(glob.glob(pattern))
        if not paths:
            raise FileProblem(pattern, "there is no such report")
        for path in (os.path.join(each, "report.json") if os.path.isdir(each) else each for each in paths):
            if not os.path.isfile(path):
                raise FileProblem(path, "there is no such report")
            try:
                with open(path, "rb") as stream:
                    data = stream.read(min(os.path.getsize(path), MAX_BYTES) + 1)
            except OSError as error:
                raise FileProblem(path, str(error.strerror)) from None
            yield parse_report(data, path)


def parse_report(data: bytes, source: str) -> Report:
    if len(data) > MAX_BYTES:
        raise FileProblem(source, f"it is larger than {MAX_BYTES // 2**20} MiB")
    try:
        stored = printable(json.loads(data))
    except json.JSONDecodeError as error:
        raise FileProblem(source, f"it is not JSON: {error.msg}", error.lineno) from None
    except (ValueError, RecursionError):
        raise FileProblem(source, "it is not UTF-8 text, or is nested too deeply") from None
    if not isinstance(stored, dict) or stored.get("format") != FORMAT:
        raise FileProblem(source, "it is not a report of nodeready.k8s")
    if stored.get("format_version") != FORMAT_VERSION:
        raise FileProblem(source, f"it has format version {stored.get('format_version')}; upgrade nodeready.k8s")
    try:
        datetime.strptime(stored["created"], "%Y-%m-%dT%H:%M:%SZ")
        started = stored["invocation"]
        variables = None if started["variables"] is None else dict(started["variables"])
        invocation = Invocation(tuple(map(str, started["inventory"])), variables)
        return Report(tuple(map(host_from_dict, stored["hosts"])), invocation=invocation, created=stored["created"])
    except NodereadyError as error:
        raise FileProblem(source, str(error)) from None
    except (KeyError, TypeError, ValueError):
        raise FileProblem(source, "its `created`, `invocation` or `hosts` is missing or malformed") from None


def merge_hosts(parts: Iterable[Report], expected: Iterable[str]) -> list[Host]:
    """The newest report of a host wins. An expected host that none has counts as failed, so a lost slice shows."""
    hosts = {name: Host(name, "failed", UNCOVERED) for name in expected}
    for part in sorted(parts, key=lambda each: each.created):
        hosts.update((host.name, host) for host in part.hosts)
    return list(hosts.values())


def merge_invocations(parts: Iterable[Report], own: Invocation) -> Invocation:
    """A slice's inventory is gone with its job, so the merge's own is preferred."""
    started = [part.invocation for part in parts]
    if any(each.variables != started[0].variables for each in started):
        # One command line cannot serve hosts that were audited with different variables.
        return Invocation(own.inventory, None)
    shared = started[0].inventory if all(each.inventory == started[0].inventory for each in started) else ()
    return Invocation(own.inventory or shared, started[0].variables)
