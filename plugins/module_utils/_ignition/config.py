"""Reading one config as the image's Ignition would, without following what it refers to."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

from .._core.errors import FileProblem
from .document import Document, Place
from .flatcar import TRANSLATED_TO, translate_at_boot
from .image import Image
from .limits import TooLarge
from .report import Report
from .rules import NOT_JSON, NOT_UTF8, UNCONFIRMED_VERSION, UNSUPPORTED_VERSION
from .section import Section
from .shape import Shaper
from .specs import BY_VERSION, FIRST_RELEASE, SPECS, Spec
from .validate import validate
from .validator import Validator

_LOOKS_LIKE_VERSION = re.compile(r"v?(\d{1,4})(?:\.(\d{1,4}))?(?:\.\d{1,4})?(-experimental)?", re.ASCII)
_STOPS = 'the boot stops with "unsupported config version"'


@dataclass(frozen=True)
class Config:
    spec: Spec
    root: Section
    is_valid: bool  # whether it keeps the rules of its own spec, whatever the image reads
    dropped: tuple[Place, ...]


def read_config(document: Document, image: Image, report: Report) -> Config | None:
    """None, with the reason in the report, when not even its spec can be told."""
    top = Place(document)
    try:
        value = document.parse()
    except TooLarge as error:
        report.skip("ignition.config", top, f"not checked, because {error}")
        return None
    except FileProblem as problem:
        report.add(NOT_JSON, top, f"the config {problem.cause}", problem.line)
        return None
    if not isinstance(value, dict):
        quoted = "; it may have been converted to JSON twice" if isinstance(value, str) else ""
        report.add(NOT_JSON, top, "the config is not a JSON object" + quoted)
        return None
    if line := document.first_bad_byte_line():
        report.add(NOT_UTF8, top, "Ignition replaces the bytes that are not UTF-8 with U+FFFD", line)
    place = top.at("ignition", "version")
    version = _member(_member(value, "ignition"), "version")
    spec = BY_VERSION.get(version) if isinstance(version, str) else None
    if spec is None:
        _unknown_version(value, version, place, image, report)
        return None
    _check_image_reads(spec, place, image, report)
    before = report.rejections
    shaper = Shaper(document, spec, report)
    root = shaper.section("root", value)
    # Values of the wrong type are left out, and the rules would report them again as missing.
    check = Validator(spec, image.release(spec), report, image.is_flatcar)
    if report.rejections == before:
        validate(check, root)
    if report.rejections == before and spec.major == 2 and image.translates:
        translate_at_boot(root, check)
        spec = TRANSLATED_TO
    return Config(spec, root, report.rejections == before, tuple(shaper.dropped))


def _member(value: Any, name: str) -> Any:
    found = [inner for key, inner in value.items() if key.lower() == name] if isinstance(value, dict) else []
    return found[-1] if found else None


def _range(specs: frozenset[Spec]) -> str:
    families = ([spec for spec in sorted(specs) if spec.major == major] for major in (2, 3))
    return " and ".join(f"{s[0]} to {s[-1]}" if s[1:] else str(s[0]) for s in families if s)


def _check_image_reads(spec: Spec, place: Place, image: Image, report: Report) -> None:
    if spec in image.reads:
        return
    if spec in image.may_read:
        message = (
            f"{image.name} is known to read spec {_range(image.reads)}; {spec} needs Ignition {FIRST_RELEASE[spec]}"
        )
        report.add(UNCONFIRMED_VERSION, place, message)
        report.skip("ignition.version", place, f"whether {image.name} reads spec {spec} is not known")
        return
    remedy = UNSUPPORTED_VERSION.remedy
    if max(image.reads).major < spec.major:
        remedy = f"Write the config for spec {max(image.reads)}, or boot a newer image."
    message = f"the config is spec {spec}, but {image.name} reads only {_range(image.reads)}, so {_STOPS}"
    report.add(UNSUPPORTED_VERSION, place, message, remedy=remedy)


def _unknown_version(value: dict[str, Any], version: Any, place: Place, image: Image, report: Report) -> None:
    numbers = _LOOKS_LIKE_VERSION.fullmatch(version) if isinstance(version, str) else None
    remedy = f"Set ignition.version to a full, stable version that the image reads, such as {max(image.reads)}."
    if version is None and "variant" in value:
        report.add(
            NOT_JSON, Place(place.document), "the config is a Butane config; run butane on it and use the output"
        )
    elif version is None and value.get("ignitionVersion") == 1 and min(image.reads).major == 2:
        report.skip("ignition.config", place, "spec 1 is not checked")
    elif numbers is None:
        problem = "there is no version" if version is None else 'the version is not a string such as "3.2.0"'
        report.add(UNSUPPORTED_VERSION, place, f"{problem}, so Ignition rejects the config", remedy=remedy)
    else:
        named = Spec(int(numbers.group(1)), int(numbers.group(2) or 0))
        upcoming = any(named == (spec.major, spec.minor + 1) for spec in image.reads | image.may_read)
        if version == f"{named}-experimental" and upcoming and named not in image.reads:
            message = f"{version} works only until that spec is stable, and its keys may change"
            report.add(UNCONFIRMED_VERSION, place, message, remedy=remedy)
            report.skip("ignition.config", place, "an experimental spec is not checked")
        elif version == str(named) and named > SPECS[-1] and image.open_ended:
            report.skip("ignition.config", place, f"spec {version} is newer than any that this collection knows")
        else:
            message = f"{image.name} reads spec {_range(image.reads)}, not {version}, so {_STOPS}"
            report.add(UNSUPPORTED_VERSION, place, message, remedy=remedy)
