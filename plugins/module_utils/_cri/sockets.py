"""The way to a daemon's socket. On a node without Python, a subclass gives the answers that curl got."""

from __future__ import annotations

from typing import Any

from . import grpc, rest
from .protobuf import Message
from .transport import Deadline


class Sockets:
    def exchange(self, path: str, target: str, request: bytes, deadline: Deadline) -> tuple[dict[str, str], bytes]:
        return grpc.exchange(path, target, request, deadline)

    def get(self, path: str, target: str, deadline: Deadline) -> bytes:
        return rest.get(path, target, deadline)

    def call(
        self, path: str, method: str, deadline: Deadline, request: bytes = b"", service: str = "RuntimeService"
    ) -> Message:
        return grpc.call(path, method, deadline, request, service, via=self.exchange)

    def get_json(self, path: str, target: str, deadline: Deadline) -> Any:
        return rest.as_json(self.get(path, target, deadline))


DIRECT = Sockets()
