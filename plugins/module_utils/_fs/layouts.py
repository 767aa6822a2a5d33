"""The root that a boot puts together: ostree's deployment, Flatcar's /etc, and system extensions."""

from __future__ import annotations

import posixpath
import re
import shutil
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from typing import Callable, Iterator

from .._core.errors import NodereadyError, Unreadable
from .._core.process import run
from .disk import DiskFiles
from .source import Source
from .views import Mounted, Overlay, Subtree

# Gives the files in the extension image at this path.
OpenImage = Callable[[Source, str], Source]

_FLATCAR_ETC = "/usr/share/flatcar/etc"
# Strongest first; systemd-sysext(8).
_EXTENSION_FOLDERS = ("/etc/extensions", "/var/lib/extensions", "/usr/local/lib/extensions", "/usr/lib/extensions")
_MERGES_AT_BOOT = "systemd/system/sysinit.target.wants/systemd-sysext.service"
_UNPACK_SECONDS = 120


@contextmanager
def as_booted(disk: Source) -> Iterator[Source]:
    """For a folder on a node, where only unsquashfs can open an extension's image."""
    with ExitStack() as stack:

        def unpack(files: Source, path: str) -> Source:
            if not shutil.which("unsquashfs"):
                raise NodereadyError(
                    f"the system extension {path} cannot be read without unsquashfs. Install squashfs-tools on this "
                    "host, or give the disk image as `source` (nodeready_source)."
                )
            folder = posixpath.join(stack.enter_context(tempfile.TemporaryDirectory()), "files")
            with files.local_name(path) as image:
                done = run("unsquashfs", "-no-xattrs", "-quiet", "-dest", folder, image, timeout=_UNPACK_SECONDS)
            if done.status:
                raise NodereadyError(f"the system extension {path} is damaged, or is not a squashfs image")
            return DiskFiles(folder)

        with suppress(Unreadable):  # Without root, the checks say what they could not read.
            disk = with_extensions(deployed(disk), unpack)
        yield disk


def has_os_release(files: Source) -> bool:
    return files.is_file("/etc/os-release") or files.is_file("/usr/lib/os-release")


def is_sysroot(files: Source) -> bool:
    """Whether this is the partition in which ostree keeps its deployments."""
    return files.is_dir("/ostree/deploy") and not has_os_release(files)


def deployed(files: Source) -> Source:
    """ostree's default deployment with its /var, or else `files`."""
    if not is_sysroot(files):
        return files
    folder = _default_deployment(files)
    mounts = {"/var": f"{folder}/../../var", "/boot": "/boot", "/sysroot": "/"}
    present = {point: Subtree(files, path) for point, path in mounts.items() if files.is_dir(path)}
    return Mounted(Subtree(files, folder), present)


def _default_deployment(files: Source) -> str:
    """The boot loader starts the entry with the highest version."""
    entries = []
    for path in files.glob("/boot/loader/entries/*.conf"):
        text = files.read_text(path) or ""
        version = re.search(r"(?m)^version\s+(\d{1,9})", text)
        if link := re.search(r"(?m)^options\s(?:.*\s)?ostree=(\S+)", text):
            entries.append((int(version[1]) if version else 0, link[1]))
    found = [max(entries)[1]] if entries else list(filter(files.is_dir, files.glob("/ostree/deploy/*/deploy/*")))
    if len(found) > 1:
        raise NodereadyError(
            f"ostree has {len(found)} deployments here, and no entry in /boot/loader/entries says which one boots. "
            "Mount the boot partition at /boot under this root."
        )
    if not found or not files.is_dir(found[0]):
        raise NodereadyError(f"ostree has no deployment at {found[0] if found else '/ostree/deploy'}")
    return files.resolve(found[0])


def with_extensions(files: Source, open_image: OpenImage) -> Source:
    if files.is_dir(_FLATCAR_ETC):
        layers = [Subtree(files, folder) for folder in ("/etc", _FLATCAR_ETC) if files.is_dir(folder)]
        files = Mounted(files, {"/etc": Overlay(layers)})
    elif not any(files.stat(f"{top}/{_MERGES_AT_BOOT}", follow=False) for top in ("/etc", "/usr/lib")):
        return files
    extensions = list(_extensions(files, open_image))
    merged = {}
    for top in ("/usr", "/opt"):
        if any(each.is_dir(top) for each in extensions):
            holders = (each for each in (*extensions, files) if each.is_dir(top))
            merged[files.resolve(top)] = Overlay([Subtree(each, top) for each in holders])
    return Mounted(files, merged) if merged else files


def _extensions(files: Source, open_image: OpenImage) -> Iterator[Source]:
    """Those that systemd merges, the top one first."""
    paths: dict[str, str] = {}
    for path in (path for folder in _EXTENSION_FOLDERS for path in files.glob(f"{folder}/[!.]*")):
        if path.endswith(".raw") or files.is_dir(path):
            paths.setdefault(re.sub(r"(?:\.sysext)?\.raw$", "", posixpath.basename(path)), path)
    system = _fields(files, "/etc/os-release") or _fields(files, "/usr/lib/os-release")
    for name, path in sorted(paths.items(), key=lambda each: _in_version_order(each[0]), reverse=True):
        entry = files.stat(path)
        # An empty file or folder, or a link to /dev/null, turns an extension off.
        if entry and (entry.kind == "dir" or (entry.kind == "file" and entry.size)):
            extension = Subtree(files, path) if entry.kind == "dir" else open_image(files, path)
            if _suits(_fields(extension, f"/usr/lib/extension-release.d/extension-release.{name}"), system):
                yield extension


def _in_version_order(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)


def _fields(files: Source, path: str) -> dict[str, str]:
    return {name: value.strip("\"' \r") for name, value in re.findall(r"(?m)^(\w+)=(.*)", files.read_text(path) or "")}


def _suits(extension: dict[str, str], system: dict[str, str]) -> bool:
    """As extension_release_validate in systemd's src/shared/extension-util.c."""
    if "system" not in extension.get("SYSEXT_SCOPE", "system").split():
        return False
    if extension.get("ID") == "_any":
        return True
    if extension.get("ID") not in (system.get("ID", ""), *system.get("ID_LIKE", "").split()):
        return False
    key = "SYSEXT_LEVEL" if extension.get("SYSEXT_LEVEL") and system.get("SYSEXT_LEVEL") else "VERSION_ID"
    return not system.get(key) or extension.get(key) == system[key]
