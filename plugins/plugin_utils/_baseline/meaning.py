"""Whether two values of a setting mean the same to its program, however each is spelt."""

from __future__ import annotations

import re
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from ...module_utils._secrets.words import HIDDEN
from .._components.base.flags import as_text
from .._formats.go_values import DURATION
from .values import squeezed

_NUMBER = r"(?:\d{1,20}(?:\.\d{0,20})?|\.\d{1,20})"
_NANOSECONDS = {"ns": 1, "us": 10**3, "\u00b5s": 10**3, "\u03bcs": 10**3, "ms": 10**6, "s": 10**9}
_NANOSECONDS |= {"m": 60 * 10**9, "h": 3600 * 10**9}
# resource.Quantity in k8s.io/apimachinery.
_SUFFIXES = {
    **{f"{letter}i": Fraction(1024**power) for power, letter in enumerate("KMGTPE", 1)},
    **{letter: Fraction(1000) ** power for power, letter in enumerate(["n", "u", "m", "", *"kMGTPE"], -3)},
}


def _duration(text: str) -> object:
    if not DURATION.fullmatch(text) or text.startswith("-"):
        return None
    return sum(Fraction(number) * _NANOSECONDS[unit] for number, unit in re.findall(rf"({_NUMBER})([^\d.]+)", text))


def _quantity(text: str) -> object:
    match = re.fullmatch(rf"({_NUMBER}(?:[eE][-+]?\d\d?)?)(\w{{0,2}}|%)", text)
    if match and match[2] == "%":
        return Fraction(match[1]), "%"
    return Fraction(match[1]) * _SUFFIXES[match[2]] if match and match[2] in _SUFFIXES else None


def _size(base: int) -> Callable[[str], object]:
    """As docker/go-units reads it, in any case and with or without a B."""

    def read(text: str) -> object:
        match = re.fullmatch(rf"({_NUMBER}) ?([kmgtp]?)i?b?", text.lower())
        return match and Fraction(match[1]) * base ** " kmgtp".index(match[2] or " ")

    return read


def _cpus(text: str) -> object:
    parts = [re.fullmatch(r"(\d{1,4})(?:-(\d{1,4}))?", part.strip()) for part in text.split(",")]
    ranges = [range(int(part[1]), int(part[2] or part[1]) + 1) for part in parts if part]
    return frozenset().union(*ranges) if all(parts) else None


def _limit(text: str) -> object:
    """systemd takes one number for both the soft and the hard limit."""
    soft, _, hard = text.partition(":")
    return tuple(_size(1024)(each) or each for each in (soft, hard or soft))


# By the setting's name in lower case, without dashes, underscores and quotes. `500m` is a time only elsewhere.
_READERS: dict[str, Callable[[str], object]] = {
    r"(?:kube|system|qos)reserved\..*|eviction(?:hard|soft|minimumreclaim)\..*|containerlogmaxsize": _quantity,
    r"reservedmemory": _quantity,
    r"reservedsystemcpus|.*cpuset": _cpus,
    r"logopts\.maxsize": _size(1000),
    r"defaultshmsize|logopts\.maxbuffersize": _size(1024),
    r"unit\.limit\w+": _limit,
    r".*noproxy": lambda text: frozenset(re.findall(r"[^\s,]+", text)),
    r".*": _duration,
}
_IN_ANY_ORDER = re.compile(
    r"tlsciphersuites|enforcenodeallocatable|allowedunsafesysctls|(?:disabled|required)plugins|execopts|hosts"
    r"|.*(?:insecureregistries|capabilities|annotations|pinnedimages)"
)


def _place(text: str) -> str:
    """A folder or a URL with or without its last slash, and /var/run, which is a link to /run."""
    is_place = text.startswith("/") or "://" in text
    return re.sub(r"^(unix://|)/var/run/", r"\1/run/", re.sub(r"(?<=[^/])/$", "", text)) if is_place else text


def _meaning(name: str, value: Any) -> object:
    if isinstance(value, dict):
        return frozenset((key, _meaning(name, item)) for key, item in value.items())
    if isinstance(value, list):
        items = tuple(_meaning(name, item) for item in value)
        return frozenset(items) if _IN_ANY_ORDER.fullmatch(name) else items
    # A flag gives text where a file gives a number or a boolean.
    text = as_text(int(value) if isinstance(value, float) and value.is_integer() else value)
    read = next(reader for pattern, reader in _READERS.items() if re.fullmatch(pattern, name, re.DOTALL))(text)
    return _place(text) if read is None else (read,)


def same_meaning(name: str, old: Any, new: Any) -> bool:
    return _meaning(squeezed(name), old) == _meaning(squeezed(name), new)


def _hosts_only(value: Any) -> Any:
    if isinstance(value, list):
        return [_hosts_only(item) for item in value]
    if not isinstance(value, str):
        return value
    return re.sub(r"(https?://[^/?]*)[/?].*|\?.*", lambda url: url[1] or "", value.replace(f"{HIDDEN}@", ""))


def same_as_in_format_1(name: str, old: Any, new: Any) -> bool:
    """That format hid other values, and kept no trace of a URL's credentials. What either side hides cannot differ."""
    old, new = _hosts_only(old), _hosts_only(new)
    return HIDDEN in f"{old}{new}" or same_meaning(name, old, new)
