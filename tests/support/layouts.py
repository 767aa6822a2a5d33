"""A plain node's files, laid out as ostree and Flatcar keep them on a disk."""

import os
import shutil

from .trees import write_tree


def _move(origin, place):
    place.parent.mkdir(parents=True, exist_ok=True)
    origin.rename(place)


def as_ostree(plain, root):
    """With an older deployment that is empty, and whose entry comes last by name."""
    state = root / "ostree/deploy/coreos"
    shutil.copytree(plain, state / "deploy/new.0", symlinks=True)
    _move(state / "deploy/new.0/var", state / "var")
    files = {"/boot/loader": {"link": "loader.1"}, "/ostree/boot.1": {"link": "boot.1.1"}}
    for name, version in (("new", 10), ("old", 9)):
        options = f"options rw ostree=/ostree/boot.1/coreos/{name}/0"
        files[f"/boot/loader.1/entries/ostree-{version}.conf"] = f"version {version}\n{options}\n"
        files[f"/ostree/boot.1.1/coreos/{name}/0"] = {"link": f"../../../deploy/coreos/deploy/{name}.0"}
    return write_tree(root, files | {"/ostree/deploy/coreos/deploy/old.0/etc/os-release": "ID=old\n"})


def as_flatcar(plain, root, pack=None):
    """containerd becomes a system extension. `pack(folder, path)` makes its image; without that it is a folder."""
    shutil.copytree(plain, root, symlinks=True)
    _move(root / "etc", root / "usr/share/flatcar/etc")
    _move(root / "usr/share/flatcar/etc/containerd", root / "etc/containerd")
    folder = root / "usr/share/flatcar/sysext/containerd"
    for path in [*root.glob("usr/bin/containerd*"), root / "usr/lib/systemd/system/containerd.service"]:
        _move(path, folder / path.relative_to(root))
    write_tree(folder, {"/usr/lib/extension-release.d/extension-release.containerd": "ID=_any\n"})
    image = pack(folder, folder.with_suffix(".raw")) if pack else folder
    if pack:
        shutil.rmtree(folder)
    enabled = f"/usr/share/flatcar/etc/extensions/{image.name}"
    return write_tree(root, {enabled: {"link": "/" + os.path.relpath(image, root)}})
