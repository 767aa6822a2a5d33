"""Changing a kubelet setting in the place that wins."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ....module_utils._core.errors import Refusal
from ..._formats import yaml_file
from ..._formats.document import MISSING, same
from ..base import flag_edits
from ..base.flags import Flag
from .embedded import EmbeddedKubelet, ImpliedFile
from .flag_table import FLAG_OF_KEYS, flag_owner
from .flag_values import read_flag_value, write_flag_value
from .keys import HEADER
from .model import CONFIG_DIR_FROM, ConfigFile, Kubelet

OWN_CONFIG_DIR = "/etc/kubernetes/kubelet.conf.d"
OWN_DROPIN = "90-nodeready.conf"
_EXTRA_ARGUMENTS = "KUBELET_EXTRA_ARGS"
_WRITTEN_BY_KUBEADM = ("/var/lib/kubelet/kubeadm-flags.env",)
# DefaultEvictionHard in kubernetes/kubernetes, each threshold with its first release.
_DEFAULT_THRESHOLDS = {
    "memory.available": ("100Mi", (1, 0)),
    "nodefs.available": ("10%", (1, 0)),
    "nodefs.inodesFree": ("5%", (1, 0)),
    "imagefs.available": ("15%", (1, 0)),
    "imagefs.inodesFree": ("5%", (1, 30)),
}


def displaced_defaults(kubelet: Kubelet, wishes: Mapping[tuple[str, ...], Any]) -> dict[tuple[str, ...], Any]:
    """The kubelet drops every built-in eviction threshold as soon as one is given."""
    if not any(keys[0] == "evictionHard" and value is not None for keys, value in wishes.items()):
        return {}
    merging = kubelet.setting("mergeDefaultEvictionSettings")
    if kubelet.setting("evictionHard") or wishes.get(("mergeDefaultEvictionSettings",), merging and merging.value):
        return {}
    version = kubelet.require_version()
    return {("evictionHard", name): value for name, (value, since) in _DEFAULT_THRESHOLDS.items() if version >= since}


def _fresh(kubelet: Kubelet) -> Kubelet:
    return kubelet.on(kubelet.files)


def set_setting(kubelet: Kubelet, keys: tuple[str, ...], value: Any, *, prefer_flag: bool = False) -> None:
    """Edits `kubelet.files`. While the kubelet is `pending`, the setting goes where kubeadm will not overwrite it."""
    current = kubelet.setting(*keys)
    if current and same(current.value, value):
        return
    if isinstance(kubelet, EmbeddedKubelet):
        prefer_flag = kubelet.prefers_flags
    owner = flag_owner(keys)
    in_flag = owner and kubelet.flags.last(FLAG_OF_KEYS[owner])
    if owner and in_flag and (owner != ("featureGates",) or _gate_in_flag(kubelet, keys[-1])):
        _edit_flag(kubelet, owner, keys, value)
    elif path := _winning_file(kubelet, keys):
        _edit_file(kubelet, path, keys, value)
    elif not (prefer_flag and owner) and (kubelet.config_dir or kubelet.require_version() >= CONFIG_DIR_FROM):
        _edit_own_dropin(kubelet, keys, value)
    elif owner:
        whole = value if owner == keys else {keys[-1]: value}
        _add_flag(kubelet, FLAG_OF_KEYS[owner], write_flag_value(owner, whole))
    else:
        raise Refusal(
            f"{'.'.join(keys)} has no flag, and this kubelet has neither a configuration file yet nor --config-dir; "
            "put it in kubeadm's KubeletConfiguration"
        )


def remove_setting(kubelet: Kubelet, keys: tuple[str, ...]) -> None:
    """From every file and flag, so that the built-in default applies."""
    for file in _own_files(kubelet):
        if file.document.get(keys, MISSING) is not MISSING:
            _edit_file(kubelet, file.path, keys, None)
    owner = flag_owner(keys)
    if owner and owner != keys:
        _edit_flag(_fresh(kubelet), owner, keys, None)
    for name in (name for path, name in FLAG_OF_KEYS.items() if path[: len(keys)] == keys):
        while flag := (current := _fresh(kubelet)).flags.last(name):
            _remove_flag(current, flag)


def _gate_in_flag(kubelet: Kubelet, gate: str) -> bool:
    return gate in read_flag_value(("featureGates",), [f.value or "" for f in kubelet.flags.every("feature-gates")])


def _add_flag(kubelet: Kubelet, name: str, text: str) -> None:
    if isinstance(kubelet, EmbeddedKubelet):
        kubelet.add_flag(name, text)
    else:
        flag_edits.add_flag(kubelet, name, text, _EXTRA_ARGUMENTS, keep_out_of=_WRITTEN_BY_KUBEADM)


def _set_flag(kubelet: Kubelet, flag: Flag, text: str) -> None:
    if isinstance(kubelet, EmbeddedKubelet):
        kubelet.set_flag(flag, text)
    else:
        flag_edits.set_flag_value(kubelet, flag, text)


def _remove_flag(kubelet: Kubelet, flag: Flag) -> None:
    if isinstance(kubelet, EmbeddedKubelet):
        kubelet.remove_flag(flag)
    else:
        flag_edits.remove_flag(kubelet, flag)


def _own_files(kubelet: Kubelet) -> list[ConfigFile]:
    """Without those that hold the defaults of a provisioner which carries the kubelet; a later file beats them."""
    if not kubelet.embedded:
        return kubelet.config_files
    files = (file for file in kubelet.config_files if not isinstance(file, ImpliedFile))
    return [file for file in files if not kubelet.machine.provisioner.regenerates(file.path)]


def _edit_flag(kubelet: Kubelet, owner: tuple[str, ...], keys: tuple[str, ...], value: Any) -> None:
    name = FLAG_OF_KEYS[owner]
    if owner == keys:
        # The uses of a list flag add up.
        while isinstance(value, list) and len(kubelet.flags.every(name)) > 1:
            _remove_flag(kubelet, kubelet.flags.every(name)[0])
            kubelet = _fresh(kubelet)
        _set_flag(kubelet, kubelet.flags.every(name)[-1], write_flag_value(owner, value))
        return
    uses = [read_flag_value(owner, [flag.value or ""]) for flag in kubelet.flags.every(name)]
    holders = [at for at, items in enumerate(uses) if keys[-1] in items]
    for at in reversed(holders if value is None else holders[-1:] or [len(uses) - 1]):
        items = {key: each for key, each in {**uses[at], keys[-1]: value}.items() if each is not None}
        kubelet = _fresh(kubelet)
        if items:
            _set_flag(kubelet, kubelet.flags.every(name)[at], write_flag_value(owner, items))
        else:
            _remove_flag(kubelet, kubelet.flags.every(name)[at])


def _winning_file(kubelet: Kubelet, keys: tuple[str, ...]) -> str | None:
    for file in reversed(_own_files(kubelet)):
        deleted = any(file.document.get(keys[: depth + 1], MISSING) is None for depth in range(len(keys)))
        if deleted or file.document.get(keys, MISSING) is not MISSING or file.path == kubelet.config_path:
            return None if kubelet.files.is_vendor(file.path) else file.path
    return None


def _edit_file(kubelet: Kubelet, path: str, keys: tuple[str, ...], value: Any) -> None:
    if kubelet.files.is_vendor(path):
        raise Refusal(f"{path} belongs to a package")
    text = kubelet.files.read_text(path) or "".join(f"{key}: {each}\n" for key, each in HEADER.items())
    edited = yaml_file.remove(text, path, keys) if value is None else yaml_file.set_value(text, path, keys, value)
    kubelet.files.write(path, edited)


def _edit_own_dropin(kubelet: Kubelet, keys: tuple[str, ...], value: Any) -> None:
    _edit_file(kubelet, f"{kubelet.config_dir or OWN_CONFIG_DIR}/{OWN_DROPIN}", keys, value)
    if not kubelet.config_dir:
        _add_flag(_fresh(kubelet), "config-dir", OWN_CONFIG_DIR)
