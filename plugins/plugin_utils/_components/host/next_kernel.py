"""The kernel that a disk will boot, and the modules that it has."""

from __future__ import annotations

import re

from ....module_utils._collect.paths import Paths
from ....module_utils._core.origin import Origin, Setting
from ....module_utils._fs.files import Files
from ....module_utils._fs.summary import MODULE_LIST
from ....module_utils._host.kernel import next_kernel_image

FOLDER, _LINK = "/lib/modules", "/boot/vmlinuz"
_LISTS = ("modules.dep", "modules.builtin")
PREFETCH = Paths(stat=(_LINK,), named=[(MODULE_LIST, f"{FOLDER}/*/{name}") for name in _LISTS])


def next_kernel(files: Files) -> Setting | None:
    """Its release. None on a system without kernels, as in a container."""
    installed = [name for name in files.listdir(FOLDER) if name[:1].isdigit()]
    if not installed:
        return None
    image = next_kernel_image(files)
    named = [(image.words[0], image.origin)] if image and image.words else []
    for path, origin in (*named, (files.readlink(_LINK) or "", Origin(_LINK))):
        if release := re.search(r"/?vmlinu[xz]-(\d+\.\d+\.\d[^/]*)$", path):
            return Setting(release[1], origin)
    indexed = [name for name in installed if files.exists(f"{FOLDER}/{name}/{_LISTS[0]}")] or installed
    newest = max(indexed, key=lambda name: [int(number) for number in re.findall(r"\d{1,9}", name)])
    return Setting(newest, Origin(f"{FOLDER}/{newest}", note="the newest kernel"))


def available_modules(files: Files, release: str) -> set[str] | None:
    """Among the KNOWN_MODULES, built in or not. None when the kernel's folder has no index."""
    if not files.is_dir(f"{FOLDER}/{release}"):
        return set()
    loadable, built_in = (files.summary(MODULE_LIST, f"{FOLDER}/{release}/{name}") for name in _LISTS)
    return None if loadable is None else {*loadable.split(), *(built_in or "").split()}
