"""Writing a report's files on the controller."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from ...module_utils._apply.atomic import save
from .html import render_html
from .junit import render_junit
from .report import Report


def render_json(report: Report) -> str:
    return json.dumps(report.as_dict(), indent=1) + "\n"


FORMATS: Mapping[str, tuple[str, Callable[[Report], str]]] = {
    "json": ("report.json", render_json),
    "junit": ("junit.xml", render_junit),
    "html": ("report.html", render_html),
}


def write_report(report: Report, directory: str, formats: Iterable[str] = FORMATS) -> dict[str, str]:
    """Gives the path for each format. A reader sees the old file or the new one, never a part."""
    folder = Path(directory).expanduser().absolute()
    written, formats = {}, list(formats)
    report = replace(report, saved_at=str(folder / FORMATS["json"][0]) if "json" in formats else None)
    for each in formats:
        name, render = FORMATS[each]
        written[each] = str(folder / name)
        save(written[each], render(report).encode())
    return written
