"""A report as one HTML file that needs nothing else. The page's scripts draw it from the data that it carries."""

from __future__ import annotations

import base64
import hashlib
import json
from pathlib import Path
from string import Template
from typing import Any

from .._checks.links import LINKS
from .command import MAX_LIMIT, host_pattern
from .host import Host
from .report import Report
from .summary import LABELS

_PAGE = Path(__file__).parent / "page"
_SCRIPTS = "elements address search boot parts change readiness causes hosts main".split()


def _read(name: str) -> str:
    return (_PAGE / name).read_text(encoding="utf-8")


def _allowed(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _for_the_page(host: Host) -> dict[str, Any]:
    return {**host.as_dict(), "pattern": host_pattern(host.name), "checked": host.is_fully_checked}


def _page_data(report: Report) -> dict[str, Any]:
    """Hosts of a fleet mostly say the same, so each value of a host is an index into `pool`."""
    document = report.as_dict()
    pool: dict[str, int] = {}
    hosts = [
        {key: pool.setdefault(json.dumps(value), len(pool)) for key, value in _for_the_page(host).items()}
        for host in report.hosts
    ]
    constants = {"labels": LABELS, "links": LINKS, "max_limit": MAX_LIMIT}
    return {**document, "hosts": hosts, "pool": [json.loads(each) for each in pool], **constants}


def render_html(report: Report) -> str:
    style, script = _read("style.css"), "\n".join(['"use strict";', *(_read(f"{name}.js") for name in _SCRIPTS)])
    return Template(_read("index.html")).substitute(
        policy=f"default-src 'none'; style-src {_allowed(style)}; script-src {_allowed(script)}; base-uri 'none'",
        style=style,
        script=script,
        # Without a "<", no text can end its element or open a comment in it.
        data=json.dumps(_page_data(report), separators=(",", ":")).replace("<", "\\u003c"),
    )
