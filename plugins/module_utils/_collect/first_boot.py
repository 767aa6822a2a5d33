"""What cloud-init and Ignition hold about a first boot. Their files hold keys, so they stay on the node."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Any, Mapping, TypedDict

from .._core.errors import NodereadyError, Unreadable
from .._fs.files import MAX_FILE_BYTES, Files, to_text
from .._fs.source import Source, reading
from .._systemd.graph import BootGraph
from .._systemd.names import is_unit_name
from .._systemd.presets import install_links
from .._systemd.units import Units
from .prefetch import fetch

FINAL_STAGE = "cloud-final.service"
INSTANCE = "/var/lib/cloud/instance"
KEPT = f"{INSTANCE}/user-data.txt"
STATUS = "/var/lib/cloud/data/status.json"
MAX_NAMES = 500
_JOINED = ("/etc/kubernetes/kubelet.conf", "/var/lib/kubelet/pki/kubelet-client-current.pem")
_LIST = r"[ \t]*(\[[^\]]{0,2000}\]|(?:[ \t]*(?:#.*)?\r?\n|[ \t]*-.*\n?){1,200})"
_SETTINGS = {
    "datasource_list": rf"^datasource_list:{_LIST}",
    "cloud_init_modules": rf"^cloud_init_modules:{_LIST}",
    "manual_cache_clean": r"^manual_cache_clean:[ \t]*(\w+)",
    "default_user": r"^[ \t]+default_user:.*\n(?:[ \t#].*\n){0,20}?[ \t]+name:[ \t]*[\"']?([\w.-]+)",
}


class Stated(TypedDict):
    words: list[str]
    path: str
    line: int


class Kept(TypedDict):
    path: str
    data: str  # its bytes as Latin-1, without keys and password hashes
    finished: bool  # whether the last boot got through cloud-init's final stage
    ran: float | None  # when the first boot came to its scripts; later boots rewrite the other files
    failed: list[str]  # the modules that cloud-init says have failed in that boot


def cloud_init_settings(disk: Source, units: Units) -> dict[str, Stated]:
    """A few keys of the image's own configuration, each from the file that wins."""
    found: dict[str, Stated] = {}
    if not units.exists(FINAL_STAGE):
        return found
    for path in filter(disk.is_file, ("/etc/cloud/cloud.cfg", *disk.glob("/etc/cloud/cloud.cfg.d/*.cfg"))):
        # Through sh, opening it gives only the lines that matter here.
        with disk.open(path) as stream, reading(path):
            text = to_text(stream.read(MAX_FILE_BYTES))
        for key, pattern in _SETTINGS.items():
            if match := re.search(pattern, text, re.MULTILINE):
                words = re.findall(r"\w[\w.-]{0,40}", re.sub("#.*", "", match.group(1)))
                found[key] = {"words": words, "path": path, "line": text.count("\n", 0, match.start()) + 1}
    return found


def ignition_of(disk: Source, options: Mapping[str, Any]) -> dict[str, Any] | None:
    if not options.get("has_user_data"):
        return None
    from .._ignition.image import from_root  # Few audits need it, and the node would compile it for each.

    image = from_root(disk)
    return image.to_wire() if image else None


def kept_user_data(disk: Source, files: Files, units: Units, options: Mapping[str, Any]) -> Kept | None:
    """None when nobody asks, and when it has long since done its job. What it names is fetched with it."""
    if not options.get("evidence") or options.get("has_user_data") or options.get("purpose") == "image":
        return None
    if not units.exists(FINAL_STAGE):
        return None
    finished = disk.exists(f"{INSTANCE}/boot-finished")
    if not disk.is_file(KEPT) or (finished and any(map(disk.exists, _JOINED))):
        return None
    if not disk.is_here:
        raise Unreadable(KEPT, "it may hold keys, and only Python on the node can take them out")
    from .._secrets.user_data import Scrubber  # A node that has joined has no use for it.

    scrubber = Scrubber(KEPT)
    data = scrubber.scrub(disk.read_bytes(KEPT) or b"")
    # The second file has what an include stood for. Cluster API on AWS keeps the real user data behind one.
    if any(re.match(rb"\s*(?:#include|\w+://)", text) for text in scrubber.texts) and disk.is_file(f"{KEPT}.i"):
        scrubber = Scrubber(f"{KEPT}.i")
        data = scrubber.scrub(disk.read_bytes(scrubber.path) or b"")
    _fetch_named(b"\n".join(scrubber.texts).decode("latin-1"), files, units)
    failed = re.findall(r"\"\('([a-z_-]{1,40})', ", disk.read_text(STATUS) or "")
    mark = disk.stat(f"{INSTANCE}/sem/config_scripts_user")
    ran = mark.mtime if mark else None
    return {"path": scrubber.path, "ran": ran, "data": data.decode("latin-1"), "finished": finished, "failed": failed}


def _fetch_named(text: str, files: Files, units: Units) -> None:
    for path in list(dict.fromkeys(re.findall(r"(?<![\w/:.+])(?:/[\w.@+-]+)+", text)))[:MAX_NAMES]:
        fetch(files, "stat" if re.match(r"/(?:dev|proc|sys|var/lib/cloud)/|.*/s?bin/", path) else "read", path)
    commands = re.findall(r"\b(?:systemctl|service)[ \t,\"'].*", text)
    words = list(dict.fromkeys(word for command in commands for word in re.findall(r"\w[\w.@:-]*", command)))
    names = [word if is_unit_name(word) else f"{word}.service" for word in words[:MAX_NAMES]]
    with suppress(NodereadyError):
        for name in BootGraph(units, also=tuple(filter(is_unit_name, names))).edges:
            for _, link in install_links(units.get(name)) if name in names else ():
                fetch(files, "stat", link)
