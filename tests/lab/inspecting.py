"""The playbook `inspect` on a real disk, run as a user who has no rights of their own."""

import json
import os
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lab.shell import run
from tests.support.ansible import CHECKOUT

from .vm import make_disk

NOBODY = 65534


@contextmanager
def public_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as name:
        os.chmod(name, 0o755)
        yield Path(name)


def compressed_qcow2(root: Path, path: Path, size: str = "3G") -> Path:
    raw = make_disk(root, path.with_suffix(".raw"), size)
    run("qemu-img", "convert", "-c", "-f", "raw", "-O", "qcow2", raw, path, timeout=1800)
    raw.unlink()
    path.chmod(0o444)
    return path


def _public_python() -> str:
    """Ours may lie in root's home, as pyenv's does. The system's of the same release can use our packages."""
    is_public = all(folder.stat().st_mode & 1 for folder in Path(sys.executable).resolve().parents)
    return sys.executable if is_public else f"/usr/bin/python{sysconfig.get_python_version()}"


def start_inspecting(image: Path) -> subprocess.Popen:
    home = image.with_suffix(".home")
    home.mkdir(exist_ok=True)
    os.chown(home, NOBODY, NOBODY)
    return subprocess.Popen(
        [_public_python(), "-m", "ansible", "playbook", "nodeready.k8s.inspect", "-e", f"nodeready_source={image}"],
        cwd=home,
        env={
            "HOME": str(home),
            "PYTHONPATH": sysconfig.get_path("purelib"),
            "LC_ALL": "C.UTF-8",
            "ANSIBLE_COLLECTIONS_PATH": str(CHECKOUT / ".collections"),
        },
        user=NOBODY,
        group=NOBODY,
        extra_groups=[],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
    )


def report_on(image: Path) -> dict:
    (host,) = json.loads((image.with_suffix(".home") / "nodeready-report/report.json").read_text())["hosts"]
    assert host["status"] != "failed", host["reason"]
    return host
