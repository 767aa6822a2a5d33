"""Running work in a process that outlives the module, so that a dropped SSH connection lifts no deadline."""

from __future__ import annotations

import json
import os
import select
import signal
from contextlib import suppress
from typing import Any, Callable, Dict

from .._core.errors import NodereadyError
from .._cri.transport import Deadline

Report = Callable[[Dict[str, Any]], None]
_PR_SET_CHILD_SUBREAPER = 36


class Interrupted(BaseException):
    """The supervisor itself was told to stop."""


def supervised(work: Callable[[Report], None], seconds: float) -> dict[str, Any]:
    """Returns what `work` first reports. It may go on afterwards, and must not import anything by then."""
    reader, writer = os.pipe()
    middle = os.fork()
    if middle == 0:
        try:
            os.close(reader)
            _detach()
            _serve(work, writer)
        finally:
            os._exit(0)
    os.close(writer)
    os.waitpid(middle, 0)
    with os.fdopen(reader, "rb") as stream:
        ready = select.select([stream], [], [], Deadline(seconds).left)[0]
        line = stream.readline() if ready else b""
    if not line:
        raise NodereadyError("the process that supervises kubeadm " + ("was killed" if ready else "does not respond"))
    result: dict[str, Any] = json.loads(line)
    if "error" in result:
        raise NodereadyError(result["error"])
    return result


def _detach() -> None:
    os.setsid()
    if os.fork():
        os._exit(0)
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(null, descriptor)
    # A handler, unlike SIG_IGN, is not handed down to kubeadm.
    signal.signal(signal.SIGHUP, lambda *_: None)
    signal.signal(signal.SIGTERM, _interrupt)
    # Without ctypes, as in some minimal Pythons, only a child that has lost its parent gets away.
    with suppress(ImportError, OSError, AttributeError):
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def _interrupt(*_arguments: object) -> None:
    signal.signal(signal.SIGTERM, lambda *_: None)
    raise Interrupted


def _serve(work: Callable[[Report], None], writer: int) -> None:
    def report(result: dict[str, Any]) -> None:
        with suppress(OSError), open(writer, "wb", closefd=False) as stream:  # The module may be gone.
            stream.write(json.dumps(result).encode() + b"\n")

    try:
        work(report)
    except NodereadyError as error:
        report({"error": str(error)})
    except OSError as error:
        report({"error": f"{error.filename or 'kubeadm'}: {error.strerror}"})
    except Exception as error:
        report({"error": f"the process that supervises kubeadm failed with {type(error).__name__}"})
