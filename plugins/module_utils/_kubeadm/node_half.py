"""What the kubeadm action asks of the node."""

from __future__ import annotations

from typing import Any

from .._core.errors import NodereadyError
from .._fs.disk import DiskFiles
from .job import run_job
from .request import Request


def serve(message: dict[str, Any]) -> dict[str, Any]:
    if "read" in message:
        return {"text": DiskFiles(message["root"]).read_text(message["read"])}
    try:
        return run_job(Request(**message["request"]), message["check_mode"], message["root"])
    except OSError as error:
        raise NodereadyError(f"{error.filename or 'kubeadm'}: {error.strerror}") from None
