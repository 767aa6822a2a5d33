"""User data split into parts as cloud-init does it (cloudinit/user_data.py and handlers/)."""

from __future__ import annotations

import base64
import binascii
import email
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import jinja2

from ...module_utils._core.errors import FileProblem, Invalid, Unreadable
from ...module_utils._fs.files import to_text
from ...module_utils._ignition.limits import Budget, TooLarge, is_gzip

NAME = "user_data"
# Stands for text that only the first boot knows, such as a Jinja expression or a shell variable.
LATER = "known0at0boot"
MAX_BYTES = 1024 * 1024
MAX_PARTS = 100

CLOUD_CONFIG, SCRIPT, BOOTHOOK = "text/cloud-config", "text/x-shellscript", "text/cloud-boothook"
JINJA, UNMARKED = "text/jinja2", "text/plain"
# The longer of two that start alike comes first.
_MARKS = {
    "#cloud-config-archive": "text/cloud-config-archive",
    "#cloud-config-jsonp": "text/cloud-config-jsonp",
    "#cloud-config": CLOUD_CONFIG,
    "#cloud-boothook": BOOTHOOK,
    "## template: jinja": JINJA,
    "#include": "text/x-include-url",
    "#part-handler": "text/part-handler",
    "#!": SCRIPT,
}
# As in cloudinit/templater.py.
_JINJA = jinja2.Environment(trim_blocks=True, keep_trailing_newline=True, extensions=["jinja2.ext.do"])


@dataclass(frozen=True)
class Part:
    kind: str
    text: str
    # For findings, whose lines count from the start of the part.
    name: str = NAME
    # Scripts run in the order of these.
    filename: str = "part-001"
    merge_type: str = ""


def unwrap(data: bytes, name: str = NAME) -> bytes:
    """Without the base64 in which clouds and Kubernetes secrets hold it, and without gzip."""
    if re.fullmatch(rb"[A-Za-z0-9+/=\s]+", data):
        try:
            data = base64.b64decode(data)
        except binascii.Error:
            return data
    return gunzip(data, name) if is_gzip(data) else data


def gunzip(data: bytes, name: str, budget: Budget | None = None) -> bytes:
    try:
        return (budget or Budget()).gunzip(data)
    except Invalid:
        raise FileProblem(name, "its gzip data is damaged or cut short") from None
    except TooLarge as error:
        raise Unreadable(name, str(error)) from None


def is_ignition(data: bytes) -> bool:
    return data.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{") and b'"ignition' in data


def split(data: bytes, whole: str = NAME) -> list[Part]:
    if len(data) > MAX_BYTES:
        raise Unreadable(whole, f"it has {len(data)} bytes, and the limit is {MAX_BYTES}")
    if b"mime-version:" not in data[:4096].lower():
        return [Part(_kind_of(to_text(data)) or UNMARKED, to_text(data), whole)]
    if data.lower().count(b"content-type:") > MAX_PARTS:
        raise Unreadable(whole, f"it has more than {MAX_PARTS} parts")
    return list(_mime_parts(data, whole))


def _mime_parts(data: bytes, whole: str) -> Iterator[Part]:
    messages = [each for each in email.message_from_bytes(data).walk() if each.get_content_maintype() != "multipart"]
    if not messages:
        raise FileProblem(whole, "it is a multipart message in which no part follows the boundary")
    room = MAX_BYTES
    for number, message in enumerate(messages, 1):
        name, kind = f"{whole} part {number}" if messages[1:] else whole, message.get_content_type()
        payload = message.get_payload(decode=True)
        payload = payload if isinstance(payload, bytes) else b""
        if re.fullmatch(r"application/.*(?:g(?:un)?zip|compress).*", kind):
            payload, kind = gunzip(payload, name), UNMARKED
        if (room := room - len(payload)) < 0:
            raise Unreadable(whole, f"its parts have more than {MAX_BYTES} bytes")
        text = to_text(payload)
        kind = _kind_of(text) or kind if kind in (UNMARKED, SCRIPT, "text/x-not-multipart") else kind
        merge_type = str(message.get("Merge-Type") or message.get("X-Merge-Type") or "")
        yield Part(kind, text, name, message.get_filename() or f"part-{number:03}", merge_type)


def _kind_of(text: str) -> str | None:
    start = text.lstrip()[:40].lower()
    return next((kind for mark, kind in _MARKS.items() if start.startswith(mark)), None)


def is_open(text: str) -> bool:
    """Whether LATER stands where it could matter. Nearly every node has its name or address put into some flag."""
    return LATER in re.sub(r"--(?!cgroup|config|container-runtime|exec-opt)[\w-]{1,60}=\S*", "", text)


def without_jinja(part: Part) -> Part:
    """Each expression becomes LATER. Nothing is rendered: a template is code."""
    if part.kind != JINJA:
        return part
    # The header's line stays, empty, so that the others keep their numbers.
    template, pieces = "\n" + part.text.partition("\n")[2], []
    _check_syntax(template, part.name)
    for line, kind, value in _JINJA.lex(template):
        if kind == "block_begin":
            raise Unreadable(part.name, "what a Jinja statement gives is known only at boot; pass it rendered", line)
        pieces.append({"data": value, "variable_begin": LATER}.get(kind, ""))
    text = "".join(pieces)
    return replace(part, kind=_kind_of(text) or UNMARKED, text=text)


def _check_syntax(template: str, name: str) -> None:
    """Jinja's own message may quote the text."""
    try:
        _JINJA.parse(template)
    except jinja2.TemplateSyntaxError as error:
        cause = "it is not a valid Jinja template; braces that are meant for another program need a raw block"
        raise FileProblem(name, cause, error.lineno) from None
    except (RecursionError, ValueError):
        raise Unreadable(name, "a Jinja expression is too large") from None
