"""A running node's kernel and daemons, as sh found them."""

from __future__ import annotations

from collections.abc import Mapping

from ...module_utils._fs.files import to_text
from ...module_utils._live.api_server import Request
from ...module_utils._live.system import System
from .answers import Answers
from .api_request import CurlRequest
from .curl import CurlSockets, http_reply
from .files import ShellFiles


class ShellSystem(System):
    files: ShellFiles

    def __init__(self, answers: Answers) -> None:
        super().__init__(ShellFiles(answers), CurlSockets(answers))
        self._answers = answers

    def _text(self, *question: str) -> str:
        answer = self._answers.to(*question)
        return to_text(answer.body) if answer else ""

    def _clock(self) -> list[float]:
        """The time, the seconds since the boot, ticks in a second, the load, and the number of processors."""
        return [float(line.split()[0]) for line in self._text("clock").splitlines()]

    def read(self, path: str) -> str:
        return self._text("kernel", path)

    def now(self) -> float:
        return self._clock()[0]

    def time_of(self, ticks: int) -> float:
        now, uptime, rate, _, _ = self._clock()
        return now - uptime + ticks / rate

    def load(self) -> float:
        *_, load, processors = self._clock()
        return load / processors

    def descriptors(self, pid: int) -> list[str]:
        return self._text("descriptors", str(pid)).split()[1::2]

    def pod_cgroups(self) -> set[str]:
        return set(self._text("cgroups").splitlines())

    def usage(self, point: str) -> tuple[int, ...]:
        numbers = self._text("usage", point).split()
        if not numbers:
            raise OSError
        unit, size, free, inodes, free_inodes = map(int, numbers)
        return size * unit, free * unit, inodes, free_inodes

    def get(self, address: str, port: int, target: str, seconds: float) -> tuple[int, bytes]:
        host = f"[{address}]" if ":" in address else address
        return http_reply(self._answers.to("http", f"http://{host}:{port}{target}"))

    def api_request(self, kubeconfig: str, environment: Mapping[str, str], name: str, seconds: float) -> Request:
        return CurlRequest(self._answers, kubeconfig, environment, name, seconds)
