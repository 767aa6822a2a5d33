"""What Docker's log drivers refuse. From moby: daemon/logger/factory.go, and each driver's own file."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ....module_utils._core.origin import Origin, Setting
from ..._formats.go_values import FALSE, TRUE
from .runtime import Docker

_ROTATION = ("max-size", "max-file", "compress")
_ATTRIBUTES = ("labels", "labels-regex", "env", "env-regex", "tag")
_OF_EVERY_DRIVER = ("mode", "max-buffer-size")
_OPTIONS = {"json-file": (*_ROTATION, *_ATTRIBUTES), "local": (*_ROTATION, *_ATTRIBUTES), "journald": _ATTRIBUTES}
_LOCAL_TAKES_ATTRIBUTES_AFTER = (28, 0)
# These have many options of their own, and none for rotation. Any other name may be a plugin's.
_SENDERS = ("syslog", "gelf", "fluentd", "awslogs", "splunk", "gcplogs")
_SIZE = re.compile(r"(\d++\.?\d*+|\.\d++) ?(?:[kmgtp]i?b?|b)?", re.IGNORECASE)


class LogFault(NamedTuple):
    subject: str
    cause: str
    origin: Origin
    stops_daemon: bool  # otherwise it runs, and starts no container


def _given(docker: Docker) -> dict[str, Setting]:
    written = docker.document.data.get("log-opts")
    items = written.items() if isinstance(written, dict) else ()
    found = {name: Setting(text, docker.origin("log-opts", name)) for name, text in items if isinstance(text, str)}
    for flag in docker.flags.every("log-opt"):
        name, _, text = (flag.value or "").partition("=")
        found[name] = Setting(text, flag.origin)
    return found


def log_faults(docker: Docker) -> Iterator[LogFault]:
    chosen, given = docker.text_option("log-driver"), _given(docker)
    driver = chosen.value if chosen else "json-file"
    if driver == "none":
        return
    built_in = (*_OPTIONS, *_SENDERS)
    meant = difflib.get_close_matches(driver[:40].lower(), built_in, 1, 0.85) or ["json-file"] * (driver == "json")
    if chosen and driver not in built_in and meant:
        yield LogFault("log-driver", f"its log driver is spelt {meant[0]}", chosen.origin, bool(given))
    values = {name: each.value for name, each in given.items()}
    for name, each in given.items():
        if cause := _why_not_taken(docker, driver, name) or _why_not_buffered(name, values):
            yield LogFault(name, cause, each.origin, True)
        elif driver in _OPTIONS and (cause := _why_not_rotated(driver, name, values)):
            yield LogFault(name, cause, each.origin, False)


def _why_not_taken(docker: Docker, driver: str, name: str) -> str | None:
    if driver not in _OPTIONS:
        taken = not (driver in _SENDERS and name in _ROTATION)
    elif driver == "local" and name in _ATTRIBUTES:
        taken = docker.version is None or docker.version[:2] > _LOCAL_TAKES_ATTRIBUTES_AFTER
    else:
        taken = name in (*_OPTIONS[driver], *_OF_EVERY_DRIVER) or name.startswith("cache-")
    return None if taken else f"the log driver {driver} has no option {name[:60]}"


def _why_not_buffered(name: str, values: Mapping[str, str]) -> str | None:
    if name == "mode" and values[name] not in ("", "blocking", "non-blocking"):
        return "the log option mode must be blocking or non-blocking"
    if name == "max-buffer-size" and not (values.get("mode") == "non-blocking" and _SIZE.fullmatch(values[name])):
        return "the log option max-buffer-size must be a size such as 4m, beside the mode non-blocking"
    return None


def _why_not_rotated(driver: str, name: str, values: Mapping[str, str]) -> str | None:
    text, is_json = values[name], driver == "json-file"
    if name == "max-size" and not ((size := _SIZE.fullmatch(text)) and (float(size[1]) or not is_json)):
        return "the log option max-size must be a size such as 10m"
    if name == "max-file" and not re.fullmatch(r"\+?0*[1-9]\d*" if is_json else r"\+?\d+", text):
        return "the log option max-file must be a whole number above 0"
    if name == "compress" and text not in TRUE + FALSE:
        return "the log option compress must be true or false"
    rotates = values.get("max-file", "1" if is_json else "5") != "1" and ("max-size" in values or not is_json)
    if name == ("compress" if "compress" in values else "max-file") and not rotates:
        compresses = values.get("compress", str(not is_json)) in TRUE
        return "compressed logs need max-size, and a max-file above 1" if compresses else None
    return None
