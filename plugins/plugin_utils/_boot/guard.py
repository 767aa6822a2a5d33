"""Where the first-boot guard goes, and whether the units that run kubeadm would find it."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from ...module_utils._core.errors import Refusal
from ...module_utils._core.findings import Finding, Rule
from ...module_utils._core.origin import Origin
from ...module_utils._fs.files import Files
from ...module_utils._fs.snapshot import Snapshot
from ...module_utils._systemd.service import resolve_service
from ...module_utils._systemd.units import Units
from .._components.base.references import SYSTEMD_PATH
from .guard_script import GUARDED_UNITS, guard_script

SCRIPT_PATH = "/etc/nodeready/kubeadm-guard.sh"
DEFAULT_FOLDER = "/usr/local/sbin"
MAX_TIMEOUT = 86400

GUARD_BYPASSED = Rule(
    "kubeadm.guard_bypassed",
    "warning",
    "The first-boot guard is installed, but a unit that runs kubeadm would not go through it.",
    "Put the guard in a folder that comes before kubeadm's on that unit's PATH, and call kubeadm by name.",
)


def install(files: Snapshot, folder: str, timeout: int) -> None:
    if not 1 <= timeout <= MAX_TIMEOUT:
        raise Refusal(f"timeout must be from 1 to {MAX_TIMEOUT} seconds, not {timeout}")
    link = _link_in(folder)
    if files.stat(link, follow=False) and not _is_guard(files, link):
        raise Refusal(f"{link} exists, and the guard never replaces it; choose a folder that is earlier on PATH")
    files.write(SCRIPT_PATH, guard_script(timeout), mode=0o755)
    files.symlink(link, SCRIPT_PATH)


def uninstall(files: Snapshot, folder: str) -> None:
    if not files.exists(SCRIPT_PATH):
        return
    for link in {_link_in(each) for each in (folder, *SYSTEMD_PATH)}:
        if _is_guard(files, link):
            files.remove(link)
    files.remove(SCRIPT_PATH)


def bypasses(files: Files, units: Units) -> Iterator[Finding]:
    """What user data does to PATH, or a full path in it, cannot be seen from here."""
    if not files.is_file(SCRIPT_PATH):
        return
    names = [name for name in GUARDED_UNITS if units.exists(name)]
    if "cloud-init-main.service" in names and "cloud-final.service" in names:
        names.remove("cloud-final.service")
    # Ignition delivers kubeadm.service after the build, so without any of the units the default PATH is judged.
    for name in names or ["kubeadm.service"]:
        service = resolve_service(units.get(name), files)
        path = service.variables.get("PATH")
        first = _first_kubeadm(files, path.value.text if path else ":".join(SYSTEMD_PATH))
        direct = [each for each in service.commands if each.words[0].text.endswith("/kubeadm")]
        if direct and not _is_guard(files, direct[0].words[0].text):
            message = f"{name} runs {direct[0].words[0].text} by its full path, so the guard does not bound it."
            yield GUARD_BYPASSED.found(message, direct[0].directive.origin, subject=name)
        elif first is None or not _is_guard(files, first):
            outcome = f"finds {first} and not the guard" if first else "does not find the guard"
            origin = path.origin if path else Origin(SCRIPT_PATH)
            yield GUARD_BYPASSED.found(f"The PATH of {name} {outcome}.", origin, subject=name)


def _link_in(folder: str) -> str:
    if not folder.startswith("/"):
        raise Refusal(f"folder must be an absolute path, not {folder!r}")
    return posixpath.join(folder, "kubeadm")


def _is_guard(files: Files, path: str) -> bool:
    return files.resolve(path) == files.resolve(SCRIPT_PATH)


def _first_kubeadm(files: Files, search_path: str) -> str | None:
    for path in (posixpath.join(folder, "kubeadm") for folder in search_path.split(":")):
        entry = files.stat(path)
        if entry and entry.kind == "file" and entry.mode & 0o111:
            return path
    return None
