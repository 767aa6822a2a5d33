"""One cache for every project. An entry is named by its recipe, built once under a lock, and never changed."""

import fcntl
import hashlib
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from . import host, progress


def home() -> Path:
    default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "nodeready-lab"
    return Path(os.environ.get("NODEREADY_LAB_CACHE") or default).resolve()


def digest(recipe: object) -> str:
    return hashlib.sha256(repr(recipe).encode()).hexdigest()[:10]


@contextmanager
def locked(name: str) -> Iterator[None]:
    folder = home() / "locks"
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / name, "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def entry(name: str, recipe: object, build: Callable[[Path], None]) -> Path:
    """The folder that `build` fills for this recipe. It appears whole or not at all."""
    final = home() / f"{name}-{digest(recipe)}"
    if final.is_dir():
        return final
    host.require(to_build=True)
    with progress.doing(f"building {name}, which is kept for later runs"), locked(final.name):
        if not final.is_dir():
            partial = final.with_name(final.name + ".partial")
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            build(partial)
            partial.rename(final)
    return final
