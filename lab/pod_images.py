"""Images for pods, made from packages because no registry is in reach. ctr and docker both load them."""

import hashlib
import io
import json
import platform
import tarfile
from collections.abc import Mapping
from pathlib import Path

from . import cache, programs
from .shell import LabError

WORKLOAD = "registry.lab.example/workload:1"
ETCD_TAG = "3.5.16-0"
# Every name that a containerd, kubelet or kubeadm in the lab uses by default.
PAUSE = (
    *(f"k8s.gcr.io/pause:{tag}" for tag in ("3.1", "3.2", "3.4.1", "3.5", "3.6")),
    *(f"registry.k8s.io/pause:{tag}" for tag in ("3.6", "3.7", "3.8", "3.9", "3.10", "3.10.1")),
)
APPLETS = ("sh", "sleep", "cat", "echo", "httpd", "wget", "nslookup", "true", "false")
LIBRARIES = ("libc.so.6", "libdl.so.2", "libm.so.6", "libpthread.so.0", "libresolv.so.2")


def archives(name: str, kubernetes: str | None) -> list[Path]:
    """The archives behind `pause`, `workload` or `control-plane`."""
    bookworm = programs.debian("bookworm")
    if name == "pause":
        return [_archive("pause", PAUSE, {"pause": bookworm / "usr/bin/catatonit"}, {"Entrypoint": ["/pause", "-P"]})]
    if name == "workload":
        files = {f"bin/{applet}": bookworm / "bin/busybox" for applet in APPLETS}
        return [_archive("workload", (WORKLOAD,), files, {"Cmd": ["httpd", "-f", "-p", "8080", "-h", "/etc"]})]
    if name == "control-plane" and kubernetes:
        server, tag = programs.kubernetes(kubernetes, "server") / "bin", f"v{programs.KUBERNETES[kubernetes]}"
        tags = {server / f"kube-{part}": tag for part in ("apiserver", "controller-manager", "scheduler")}
        tags[programs.debian("trixie") / "usr/bin/etcd"] = ETCD_TAG
        return [
            _archive(path.name, (f"registry.k8s.io/{path.name}:{tag}",), {f"bin/{path.name}": path, **_libc()}, {})
            for path, tag in tags.items()
        ]
    raise LabError(f"unknown image {name!r}: there are pause, workload and, with `kubernetes`, control-plane")


def _libc() -> dict[str, Path]:
    folder = programs.debian("bookworm") / f"lib/{platform.machine()}-linux-gnu"
    loader = next(folder.glob("ld-linux*"))
    return {f"lib64/{loader.name}": loader, **{f"lib/{name}": folder / name for name in (loader.name, *LIBRARIES)}}


def _archive(name: str, tags: tuple[str, ...], files: Mapping[str, Path], config: Mapping[str, list[str]]) -> Path:
    def build(folder: Path) -> None:
        layer = _layer(files)
        image = {
            "architecture": {"x86_64": "amd64", "aarch64": "arm64"}[platform.machine()],
            "os": "linux",
            "config": {"Env": ["PATH=/bin"], **config},
            "rootfs": {"type": "layers", "diff_ids": [f"sha256:{hashlib.sha256(layer).hexdigest()}"]},
        }
        manifest = [{"Config": "config.json", "RepoTags": tags, "Layers": ["layer.tar"]}]
        members = {"layer.tar": layer, "config.json": _json(image), "manifest.json": _json(manifest)}
        with tarfile.open(folder / f"{name}.tar", "w") as archive:
            for member, content in members.items():
                info = tarfile.TarInfo(member)
                info.size = len(content)
                archive.addfile(info, io.BytesIO(content))

    # Relative, so that a cache still serves when it is moved.
    sources = {inside: str(path.relative_to(cache.home())) for inside, path in files.items()}
    return cache.entry(f"image-{name}", (tags, sources, config), build) / f"{name}.tar"


def _layer(files: Mapping[str, Path]) -> bytes:
    buffer = io.BytesIO()
    first_name: dict[Path, str] = {}
    with tarfile.open(fileobj=buffer, mode="w") as layer:
        for name, source in files.items():
            info = tarfile.TarInfo(name)
            info.mode = 0o755
            if first_name.setdefault(source, name) == name:
                info.size = source.stat().st_size
            else:
                info.type, info.linkname = tarfile.SYMTYPE, f"/{first_name[source]}"
            with source.open("rb") as content:
                layer.addfile(info, content)
    return buffer.getvalue()


def _json(value: object) -> bytes:
    return json.dumps(value).encode()
