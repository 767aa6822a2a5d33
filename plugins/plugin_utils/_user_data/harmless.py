"""Commands and cloud-config keys that cannot affect a link. What a command redirects into a file is judged apart."""

from __future__ import annotations

import posixpath
import re
from typing import Any

from .._components.base.provisioner import known_daemons
from .call import Call
from .parts import LATER

_COMMANDS = frozenset(
    """: [ [[ true false test set export unset umask local readonly shift exit return wait sleep date read break
    continue grep egrep ls id pwd which type uname hostname hostnamectl logger chmod chown chgrp sync journalctl
    basename dirname readlink realpath stat cmp diff cut head tail tr wc seq jq base64 sha256sum md5sum nproc df
    lsblk getent dhclient""".split()
)
# Harmless unless an argument matches, which makes them write or run something.
_UNLESS = {
    "find": r"-(?:exec|ok|delete|fprint|fls).*",
    "sort": r"-[a-zA-Z]*o.*|--(?:output|compress).*",
    "awk": r"-[fiE].*|.*(?:[>|]|system).*",
}
_CURL_WRITES = re.compile(r"-[a-zA-Z]*[oOKDc].*|--(?:output|remote-name|config|dump-header|cookie-jar).*")
_KEYS = re.compile(
    r"users?|groups|password|chpasswd|ssh\w*|disable_root\w*|no_ssh_fingerprints|(?:preserve_)?hostname|fqdn"
    r"|prefer_fqdn_over_hostname|create_hostname_file|manage_etc_hosts|ntp|timezone|locale\w*|keyboard|final_message"
    r"|output|reporting|growpart|resize_rootfs|ca[-_]certs|random_seed|phone_home|merge_how|merge_type|package_update"
    r"|apt|yum_repos|rsyslog|disk_setup|fs_setup|device_aliases|version"
)
# A filesystem on or above one of these hides what the image has there.
_LOOKED_AT = """/etc /usr /opt /run /boot /bin /sbin /lib /lib64 /var/run /var/lib/kubelet /var/lib/containerd
/var/lib/containers /var/lib/docker /var/lib/etcd""".split()
_LOOKED_AT += [posixpath.dirname(path) for known in known_daemons().values() for path in known.kubeconfigs]


def is_harmless(call: Call) -> bool:
    if call.name in _UNLESS:
        return not any(re.fullmatch(_UNLESS[call.name], word, re.DOTALL) for word in call.arguments)
    return call.name in _COMMANDS


def only_prints(call: Call) -> bool:
    """Whether a download goes to a pipe or the log."""
    if call.command.outputs:
        return False
    if call.name == "curl":
        return not any(map(_CURL_WRITES.fullmatch, call.options))
    return bool(re.search(r"(?:^| )-[a-zA-Z]*O ?-(?: |$)", " ".join(call.arguments)))


def is_harmless_key(key: str, value: Any) -> bool:
    if key == "mounts":
        return isinstance(value, list) and all(map(_is_data_mount, value))
    return bool(_KEYS.fullmatch(key))


def _is_data_mount(entry: Any) -> bool:
    """Swap has no folder, and is not harmless."""
    target = entry[1] if isinstance(entry, list) and entry[1:] else ""
    if not isinstance(target, str) or not target.startswith("/") or LATER in target:
        return target is None  # This removes one of cloud-init's own mounts.
    folder = posixpath.normpath("/" + target.lstrip("/")).rstrip("/") + "/"
    return not any(folder.startswith(f"{each}/") or f"{each}/".startswith(folder) for each in _LOOKED_AT)
