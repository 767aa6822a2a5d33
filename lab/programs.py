"""Runtimes and Kubernetes binaries, each version in a cached folder that nodes mount read-only."""

import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

from . import cache
from .host import has_cgroup_v1
from .shell import LabError, run
from .spec import NodeSpec

# The Debian suite that carries each version.
CONTAINERD = {"1.4": "bullseye", "1.6": "bookworm", "1.7": "trixie", "2.1": "forky"}
DOCKER = {"20.10": "bookworm", "26": "trixie", "28": "forky"}
# The release that conda-forge has of each minor version.
KUBERNETES = {
    release.rpartition(".")[0]: release
    for release in (
        *("1.17.5", "1.18.8", "1.20.3", "1.21.2", "1.22.4", "1.23.6", "1.24.3", "1.25.3"),
        *("1.29.4", "1.30.3", "1.31.4", "1.32.3", "1.33.4", "1.34.3"),
    )
}
SUITE_PACKAGES = {
    "bullseye": "containerd",
    "bookworm": "containerd,docker.io,busybox-static,catatonit",
    "trixie": "containerd,docker.io,docker-cli,etcd-server",
    "forky": "containerd,docker.io,docker-cli",
}


def check(spec: NodeSpec) -> None:
    """Refuses a node that cannot be had, before any long build."""
    for program, known in {"containerd": CONTAINERD, "docker": DOCKER, "kubernetes": KUBERNETES}.items():
        if (version := getattr(spec, program)) is not None:
            _choose(program, version, known)
    if spec.kubernetes and minor(spec.kubernetes) < 19 and not has_cgroup_v1():
        raise LabError(f"{spec.name}: kubelet {spec.kubernetes} needs cgroup v1, and this machine has v2")


def minor(version: str) -> int:
    return int(version.partition(".")[2])


def containerd(version: str) -> Path:
    suite = _choose("containerd", version, CONTAINERD)
    return _from_debian(f"containerd-{version}", suite, ("containerd*", "ctr"), "containerd.service")


def docker(version: str) -> Path:
    suite = _choose("docker", version, DOCKER)
    return _from_debian(f"docker-{version}", suite, ("docker", "dockerd", "docker-proxy"), "docker.s*")


def kubernetes(version: str, part: str = "node") -> Path:
    """The part is `node` (kubelet, kubeadm), `client` (kubectl) or `server`."""
    package = f"kubernetes-{part}={_choose('kubernetes', version, KUBERNETES)}"

    def build(folder: Path) -> None:
        with cache.locked("conda"), tempfile.TemporaryDirectory(dir=cache.home()) as scratch:
            prefix = Path(scratch, "prefix")
            run(
                *("micromamba", "create", "--yes", "--quiet", "--no-deps", "--override-channels"),
                *("--channel", "conda-forge", "--root-prefix", cache.home() / "conda", "--prefix", prefix, package),
                timeout=900,
            )
            (prefix / "bin").rename(folder / "bin")

    return cache.entry(f"kubernetes-{part}-{version}", package, build)


def ignition() -> Path:
    """Bookworm's `ignition` and `ignition-validate`, which are release 2.14."""

    def build(folder: Path) -> None:
        with tempfile.TemporaryDirectory(dir=cache.home()) as root:
            run("mmdebstrap", "--variant=extract", "--include=ignition", "bookworm", root, timeout=900)
            _gather(Path(root), ("usr/bin", "usr/lib/dracut/modules.d/30ignition"), binaries, folder / "bin")

    binaries = ("ignition", "ignition-validate")
    return cache.entry("ignition-2.14", binaries, build)


def by_name(name: str) -> Path:
    """A program named like `containerd-1.7`, `docker-28` or `kubernetes-1.34`."""
    program, _, version = name.partition("-")
    if name == "ignition-2.14":
        return ignition()
    if program == "kubernetes":
        return kubernetes(version)
    if program not in ("containerd", "docker"):
        raise LabError(f"unknown program {name!r}: name one like containerd-1.7, docker-28 or kubernetes-1.34")
    return containerd(version) if program == "containerd" else docker(version)


def debian(suite: str) -> Path:
    """The suite's packages, unpacked and not installed."""

    def build(folder: Path) -> None:
        # Testing's index expires within days, and a mirror may hold a snapshot. Signatures are still checked.
        options = ['--aptopt=Acquire::Check-Valid-Until "false"'] if suite == "forky" else []
        run("mmdebstrap", "--variant=extract", *options, f"--include={packages}", suite, folder, timeout=900)

    packages = SUITE_PACKAGES[suite]
    return cache.entry(f"debian-{suite}", packages, build)


def _from_debian(name: str, suite: str, binaries: tuple[str, ...], units: str) -> Path:
    def build(folder: Path) -> None:
        root = debian(suite)
        _gather(root, ("usr/sbin", "usr/bin"), binaries, folder / "bin")
        _gather(root, ("lib/systemd/system", "usr/lib/systemd/system"), (units,), folder / "units")

    return cache.entry(name, (suite, binaries, units), build)


def _gather(root: Path, folders: tuple[str, ...], patterns: tuple[str, ...], target: Path) -> None:
    target.mkdir()
    for path in (path for folder in folders for pattern in patterns for path in (root / folder).glob(pattern)):
        if not path.is_symlink():
            shutil.copy(path, target)


def _choose(program: str, version: str, known: Mapping[str, str]) -> str:
    if version not in known:
        raise LabError(f"the lab has no {program} {version!r}; it has {', '.join(known)} (quote versions in YAML)")
    return known[version]
