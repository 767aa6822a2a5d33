"""Text that the daemons hand to the same Go libraries."""

from __future__ import annotations

import re

_UNITS = {"ns": 1e-9, "us": 1e-6, "\u00b5s": 1e-6, "\u03bcs": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600}
_SPAN = rf"(\d++\.?\d*+|\.\d++)({'|'.join(_UNITS)})"
# time.ParseDuration, which has no days.
DURATION = re.compile(rf"[-+]?(?:0|(?:{_SPAN})++)")
# logrus.ParseLevel, which takes any case.
LOG_LEVELS = ("trace", "debug", "info", "warn", "warning", "error", "fatal", "panic")
TRUE, FALSE = ("1", "t", "T", "true", "TRUE", "True"), ("0", "f", "F", "false", "FALSE", "False")
# resource.ParseQuantity, which takes a suffix alone as zero.
_QUANTITY = re.compile(r"(?=.)([-+]?)(\d*+\.?\d*+)(?:([KMGTPE])i|([numkMGTPE])|[eE]([-+]?\d{1,2}))?")
_INTEGER = re.compile(r"([-+]?)(0[xX](?:_?[0-9a-fA-F])+|0[bB](?:_?[01])+|0[oO]?(?:_?[0-7])+|[1-9](?:_?[0-9])*|0)")
_MOST_CPUS = 65536
# cli/flag/ciphersuites_flag.go in kubernetes/component-base, over crypto/tls.
TLS_VERSIONS = ("VersionTLS10", "VersionTLS11", "VersionTLS12", "VersionTLS13")
_ON_CURVES = "AES_128_CBC_SHA AES_256_CBC_SHA AES_128_CBC_SHA256 AES_128_GCM_SHA256 AES_256_GCM_SHA384 RC4_128_SHA"
CIPHER_SUITES = frozenset(
    (
        *(f"TLS_{key}_WITH_{rest}" for key in ("RSA", "ECDHE_RSA", "ECDHE_ECDSA") for rest in _ON_CURVES.split()),
        *(f"TLS_ECDHE_{key}_WITH_CHACHA20_POLY1305{end}" for key in ("RSA", "ECDSA") for end in ("", "_SHA256")),
        *("TLS_RSA_WITH_3DES_EDE_CBC_SHA", "TLS_ECDHE_RSA_WITH_3DES_EDE_CBC_SHA"),
        *("TLS_AES_128_GCM_SHA256", "TLS_AES_256_GCM_SHA384", "TLS_CHACHA20_POLY1305_SHA256"),
    )
)


def seconds(text: str) -> float | None:
    if not DURATION.fullmatch(text):
        return None
    total = sum(float(number) * _UNITS[unit] for number, unit in re.findall(_SPAN, text))
    return round(-total if text.startswith("-") else total, 9)


def quantity(text: str) -> float | None:
    match = _QUANTITY.fullmatch(text)
    if match is None:
        return None
    sign, number, binary, decimal, exponent = match.groups()
    power = 3 * "num kMGTPE".index(decimal) - 9 if decimal else int(exponent or 0)
    scale = 1024.0 ** (1 + "KMGTPE".index(binary)) if binary else 10.0**power
    return float(sign + (number if number.strip(".") else "0")) * scale


def integer(text: str) -> int | None:
    """strconv.ParseInt, which chooses the base by the prefix."""
    match = _INTEGER.fullmatch(text) if len(text) < 100 else None
    return int(text, 8 if re.match("0[0-7_]", match[2]) else 0) if match else None


def cpu_set(text: str) -> set[int] | None:
    """cpuset.Parse, of a list such as 0-3,8."""
    spans = [re.fullmatch(r"\+?(\d{1,9})(?:-\+?(\d{1,9}))?", each) for each in text.split(",", _MOST_CPUS) if text]
    ends = [(int(span[1]), int(span[2] or span[1])) for span in spans if span]
    if len(ends) < len(spans) or any(first > last for first, last in ends):
        return None
    found: set[int] = set()
    reached = 0
    for first, last in sorted(ends):
        found.update(range(max(first, reached), min(last + 1, _MOST_CPUS)))
        reached = max(reached, last)
    return found
