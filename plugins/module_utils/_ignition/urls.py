"""URLs as Ignition reads them: Go's net/url, and the dataurl package, which is stricter than browsers."""

from __future__ import annotations

import base64
import binascii
import re
from urllib.parse import parse_qs, unquote

from .._core.errors import Invalid
from .._secrets.words import looks_made_up, sounds_secret
from .report import shown
from .specs import Spec

# The first and last spec of each scheme. Source: coreos/ignition config/v*/types/url.go.
_SCHEMES = {
    "http": ((2, 0), None),
    "https": ((2, 0), None),
    "data": ((2, 0), None),
    "oem": ((2, 0), (2, 4)),
    "tftp": ((2, 1), None),
    "s3": ((2, 1), None),
    "gs": ((3, 2), None),
    "arn": ((3, 4), None),
}
_SCHEME = re.compile(r"([A-Za-z][A-Za-z0-9+.-]{0,30}):")
_PARTS = re.compile(r"[^:]*:(?://([^/?#]*))?([^?#]*)(?:\?([^#]*))?(?:#(.*))?", re.DOTALL)
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
_BAD_ESCAPE = re.compile(r"%(?![0-9A-Fa-f]{2})")
_USERINFO = re.compile(r"[A-Za-z0-9._:~!$&'()*+,;=%@-]*")
_BAD_HOST = re.compile(r"[ \\^`{|}]|%(?!25|[89A-Fa-f][0-9A-Fa-f])")
_HOST_AND_PORT = re.compile(r"\[.*\](:[0-9]*)?|(?!\[)([^:]*|.*:[0-9]*)")
_TOKEN = r"[!#$%&'*+.^_`{|}~0-9A-Za-z-]"
_MEDIA_TYPE = rf"(?:[xX]-|text|image|audio|video|application|message|multipart){_TOKEN}*/{_TOKEN}*"
_DATA_HEAD = re.compile(rf'data:(?:{_MEDIA_TYPE})?(?:;{_TOKEN}+=(?:{_TOKEN}+|"[ !#-\[\]-~]*"))*(;base64)?,')
_NOT_DATA = re.compile(r"[^!$-;=?-Z_a-z~]")
_BASE64 = re.compile(r"[A-Za-z0-9+/]*={0,2}")


def scheme_of(url: str) -> str:
    match = _SCHEME.match(url)
    return match.group(1).lower() if match else ""


def check_syntax(url: str) -> None:
    """Raises Invalid where Go's url.Parse fails, or finds no scheme."""
    parts = _PARTS.match(url) if scheme_of(url) else None
    if parts is None:
        raise Invalid("it has no scheme, such as https:")
    if _CONTROL.search(url.partition("#")[0]):
        raise Invalid("it holds a line break or another control character")
    authority, path, _, fragment = (part or "" for part in parts.groups())
    userinfo, _, host = authority.rpartition("@")
    if any(_BAD_ESCAPE.search(part) for part in (userinfo, fragment, path if path.startswith("/") else "")):
        raise Invalid("a % is not followed by two hex digits")
    if not _USERINFO.fullmatch(userinfo):
        raise Invalid("its user name or password has a character that must be percent-encoded")
    if _BAD_HOST.search(host) or not _HOST_AND_PORT.fullmatch(host):
        raise Invalid("its host or port is malformed")


def check_source(url: str, spec: Spec, has_oem: bool = False) -> None:
    """`has_oem` is for Flatcar, which kept oem: URLs in spec 3."""
    scheme = scheme_of(url)
    if scheme == "data":
        _data_start(url)
        return
    check_syntax(url)
    if scheme not in _SCHEMES:
        raise Invalid("Ignition does not know its scheme")
    first, last = _SCHEMES[scheme]
    if not first <= spec <= (last or spec) and not (has_oem and scheme == "oem"):
        raise Invalid(f"spec {spec} has no {scheme}: URLs")
    if scheme == "arn" and not re.match(r"arn:[^:]*:s3:[^:]*:[^:]*:(accesspoint/[^/]*/|(?!accesspoint/)[^/]*/)", url):
        raise Invalid("it is not the ARN of an S3 object")
    query = url.partition("#")[0].partition("?")[2]
    if scheme in ("s3", "arn") and parse_qs(query, keep_blank_values=True).get("versionId", ["any"])[0] == "":
        raise Invalid("its versionId is empty")


def _data_start(url: str) -> tuple[int, bool]:
    """Where the data begins, and whether it is base64."""
    head = _DATA_HEAD.match(url)
    if head is None:
        raise Invalid("a data URL must start with `data:,` or `data:;base64,`, with an optional media type")
    start = head.end()
    if head.group(1):
        if not _BASE64.fullmatch(url, start) or (len(url) - start) % 4:
            raise Invalid("its data is not padded standard base64 on one line")
    elif bad := _NOT_DATA.search(url, start):
        raise Invalid(f"character {bad.start() + 1} of the data URL must be percent-encoded")
    if _BAD_ESCAPE.search(url):
        raise Invalid("a % is not followed by two hex digits")
    return start, bool(head.group(1))


def path_of(url: str) -> str:
    parts = _PARTS.match(url)
    return unquote(parts.group(2)) if parts else ""


def decode_data(url: str) -> bytes:
    start, is_base64 = _data_start(url)
    if is_base64:
        return base64.b64decode(url[start:])
    # Quoted-printable differs only in its escape character, and is decoded in C.
    return binascii.a2b_qp(url[start:].replace("=", "=3D").replace("%", "="))


def encode_data(data: bytes) -> str:
    return "data:;base64," + base64.b64encode(data).decode()


def shown_url(url: str) -> str:
    """Without data, credentials, query, fragment, or a part of the path that may be a token."""
    scheme = scheme_of(url)
    parts = _PARTS.match(url) if scheme in _SCHEMES else None
    if parts is None:
        return "<hidden>"
    authority, path, query, _ = parts.groups()
    # An @ further on may end a password that holds an unescaped / or ?.
    if authority is None or scheme == "data" or url.count("@") > authority.count("@"):
        return scheme + ":<hidden>"
    steps = path.split("/")
    for at, step in enumerate(steps):
        if looks_made_up(step) or (at and sounds_secret(steps[at - 1]) and "." not in step):
            steps[at] = "<hidden>"
    path = "/".join(steps)
    return shown(f"{scheme}://{authority.rpartition('@')[2]}{path}") + ("?<hidden>" if query else "")
