"""Everything that can be said about a config before it boots."""

from __future__ import annotations

from datetime import datetime
from typing import Any

from .._core.errors import FileProblem
from .._core.findings import Unknown
from .._fs.files import Files
from .._host.certificates import find_certificates
from .existing import check_existing
from .fetch import Fetcher
from .image import ANY_IMAGE, Image
from .render import Renderer
from .report import Report, shown
from .resources import Resources
from .rules import EXPIRED_CERTIFICATE
from .section import Section
from .units import EmbeddedUnits
from .writes import NOTHING, Writes, contents_of, keeps_old_contents, links_removed, writes_of


def check(name: str, data: bytes, image: Image | None, **options: Any) -> Report:
    return examine(name, data, image, **options)[0]


def examine(
    name: str,
    data: bytes,
    image: Image | None,
    *,
    root: Files | None = None,
    sources: dict[str, str] | None = None,
    fetch_seconds: float | None = None,
    now: datetime | None = None,
) -> tuple[Report, Writes]:
    """What is wrong with a config, and what it writes. Uses the network only when given `fetch_seconds`."""
    report = Report()
    if image is None:
        reason = "the image's Ignition is not known; set ignition_version or os"
        report.unknown.append(Unknown("ignition.version", reason))
    image = image or ANY_IMAGE
    fetcher = None if fetch_seconds is None else Fetcher(fetch_seconds, max(image.reads))
    resources = Resources(image, report, sources or {}, fetcher, root)
    renderer = Renderer(resources, now)
    config = renderer.render(name, data)
    if config is None:
        return report, NOTHING
    units, loaded = EmbeddedUnits(config, report), {}
    for entry in config.entries("storage", "files"):
        contents = loaded[id(entry)] = contents_of(entry, config, resources)
        _check_dates(entry, contents or b"", renderer.now, report)
        if contents and not keeps_old_contents(entry):
            units.add_file(entry["path"], contents, entry.place("contents"))
    removed = _links_removed(config, image, root, report)
    units.check(root, removed)
    for volume in config.entries("storage", "luks"):
        if volume.part("keyFile").get("source"):
            resources.load(volume["keyFile"], config.part("ignition"))
    if root is not None:
        check_existing(config, root, report)
    return report, writes_of(config, loaded, removed)


def _links_removed(config: Section, image: Image, root: Files | None, report: Report) -> list[str]:
    try:
        return links_removed(config, image, root) if root else []
    except FileProblem as problem:
        report.skip("ignition.units", config.place("systemd"), shown(str(problem)))
        return []


def _check_dates(file: Section, data: bytes, now: datetime, report: Report) -> None:
    problems = [certificate.problem(now) for certificate in find_certificates(data)]
    if any(problems):
        # A bundle of authorities often keeps old ones; a kubeconfig needs all of its own.
        matters = all(problems) or b"client-certificate-data" in data
        message = f"a certificate in {shown(file['path'])} {next(filter(None, problems))}"
        report.add(EXPIRED_CERTIFICATE, file.place("contents"), message, severity="warning" if matters else "info")
