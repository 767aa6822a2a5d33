"""A unix socket on which every step shares one deadline."""

from __future__ import annotations

import socket
import time

from .._core.errors import NodereadyError

MAX_ANSWER_BYTES = 32 * 1024 * 1024


class NoAnswer(NodereadyError):
    """The peer did not give a whole, well-formed answer in time."""


class NoSocket(NoAnswer):
    """Nothing is at the path."""


class NotAsked(NoAnswer):
    """The node has nothing to ask with, which says nothing about the peer."""


class Deadline:
    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds

    @property
    def left(self) -> float:
        return max(0.0, self._end - time.monotonic())


class Connection:
    def __init__(self, path: str, deadline: Deadline) -> None:
        self._path = path
        self._deadline = deadline
        self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM)
        self._buffer = bytearray()
        self._received = 0

    def __enter__(self) -> Connection:
        try:
            self._arm()
            self._socket.connect(self._path)
        except (OSError, ValueError) as error:
            self._socket.close()
            raise explain(error) from None
        return self

    def __exit__(self, *_exception: object) -> None:
        self._socket.close()

    def send(self, data: bytes) -> None:
        try:
            self._arm()
            self._socket.sendall(data)
        except OSError as error:
            raise explain(error) from None

    def read(self, size: int) -> bytes:
        while len(self._buffer) < size:
            if not self._fill():
                raise NoAnswer("it closed the connection without an answer")
        data = bytes(self._buffer[:size])
        del self._buffer[:size]
        return data

    def read_to_end(self) -> bytes:
        while self._fill():
            pass
        return self.read(len(self._buffer))

    def _fill(self) -> bool:
        try:
            self._arm()
            data = self._socket.recv(1 << 16)
        except OSError as error:
            raise explain(error) from None
        self._received += len(data)
        if self._received > MAX_ANSWER_BYTES:
            raise NoAnswer(f"its answer is larger than the limit of {MAX_ANSWER_BYTES} bytes")
        self._buffer += data
        return bool(data)

    def _arm(self) -> None:
        left = self._deadline.left
        if not left:
            raise socket.timeout
        self._socket.settimeout(left)


def explain(error: Exception) -> NoAnswer:
    if isinstance(error, (FileNotFoundError, NotADirectoryError)):
        return NoSocket("the socket does not exist")
    if isinstance(error, PermissionError):
        return NoAnswer("permission denied; run with become")
    if isinstance(error, ConnectionRefusedError):
        return NoAnswer("the path exists, but nothing listens on it")
    if isinstance(error, (socket.timeout, BlockingIOError)):
        return NoAnswer("something listens on the socket, but did not answer in time")
    return NoAnswer((getattr(error, "strerror", None) or str(error)).lower())
