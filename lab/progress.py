"""Telling the user that slow work is going on."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

QUIET_SECONDS, REPEAT_SECONDS = 2, 20
# Under Ansible, which keeps a task's own output back, this is replaced.
say: Callable[[str], None] = partial(print, file=sys.stderr, flush=True)


@contextmanager
def doing(what: str) -> Iterator[None]:
    """Says nothing of work that is quick."""
    started, done = time.monotonic(), threading.Event()

    def remind() -> None:
        pause = QUIET_SECONDS
        while not done.wait(pause):
            say(f"lab: {what} ({time.monotonic() - started:.0f} s so far)")
            pause = REPEAT_SECONDS

    threading.Thread(target=remind, daemon=True).start()
    try:
        yield
    finally:
        done.set()
