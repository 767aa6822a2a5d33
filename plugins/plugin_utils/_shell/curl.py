"""The daemons' answers as curl got them, and its failures in the words that our own client has for them."""

from __future__ import annotations

import base64
import errno
import os
import re

from ...module_utils._cri import grpc
from ...module_utils._cri.sockets import Sockets
from ...module_utils._cri.transport import Deadline, NoAnswer, NotAsked, explain
from .answers import Answer, Answers

CANNOT_CONNECT, TIMED_OUT = 7, 28
# No curl at all; a protocol, an option or a feature that this build lacks.
UNABLE = (127, 1, 2, 4)
NO_CURL = "the node has neither Python nor a curl that can ask"


def complaint(text: str) -> str:
    found = re.search(r"^curl: \(\d+\) (.*)", text, re.MULTILINE)
    return found[1].strip() if found else "curl failed"


def os_error(status: int, text: str) -> OSError:
    if status == TIMED_OUT:
        return TimeoutError()
    if status != CANNOT_CONNECT:
        return OSError(complaint(text))
    codes = (errno.ENOENT, errno.EACCES, errno.ENETUNREACH, errno.EHOSTUNREACH)
    code = next((code for code in codes if os.strerror(code) in text), errno.ECONNREFUSED)
    return OSError(code, os.strerror(code))


def http_reply(answer: Answer | None) -> tuple[int, bytes]:
    """From ask_http. Raises NotAsked or OSError."""
    if answer is None or answer.status in UNABLE:
        raise NotAsked(NO_CURL)
    if answer.status:
        raise os_error(answer.status, answer.error)
    body, _, status = answer.body.rpartition(b"\n")
    return int(status), body


class CurlSockets(Sockets):
    def __init__(self, answers: Answers) -> None:
        self._answers = answers

    def exchange(self, path: str, target: str, request: bytes, deadline: Deadline) -> tuple[dict[str, str], bytes]:
        question = ("grpc", path, target, base64.b64encode(grpc.framed(request)).decode())
        answer = self._answers.told.get(question)
        if answer is None:
            self._answers.wish(*(("want_cri", path) if target.endswith("/Version") else question))
            raise NotAsked(NO_CURL)
        head, _, body = answer.body.decode("utf-8", "replace").rpartition("\n")
        headers = dict(re.findall(r"^([\w-]+): (.*?)\r?$", head, re.MULTILINE))
        status = int(headers.get("curl-status") or 0)
        if "grpc-status" not in headers and status:
            raise NotAsked(NO_CURL) if status in UNABLE else explain(os_error(status, head))
        return headers, base64.b64decode(body)

    def get(self, path: str, target: str, deadline: Deadline) -> bytes:
        if target == "/_ping" and ("rest", path, target) not in self._answers.told:
            self._answers.wish("want_docker", path)
        try:
            status, body = http_reply(self._answers.to("rest", path, target))
        except OSError as error:
            raise explain(error) from None
        if status != 200:
            raise NoAnswer(f"it answered HTTP status {status}")
        return body
