"""Printing text from an action, which `debug` would print as JSON."""

from __future__ import annotations

from collections.abc import Iterable

from ansible.utils.color import stringc
from ansible.utils.display import Display

from .._report.terminal import Line

_COLOURS = {"error": "red", "warning": "yellow", "unknown": "purple", "info": "cyan", "ok": "green"}


def show(lines: Iterable[Line]) -> None:
    # One call, so that several hosts' lines do not interleave.
    Display().display("\n".join(stringc(text, _COLOURS[tone]) if tone else text for tone, text in lines) + "\n")
