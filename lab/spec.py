"""What a node is made of. In a scenario's inventory this is the host variable `lab_node`."""

import difflib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, get_type_hints

from .shell import LabError

CONTROL_PLANE, WORKER = "control_plane", "worker"
_KINDS = {
    str: (str, "text in quotes"),
    str | None: (str | None, "text in quotes"),
    bool: (bool, "true or false"),
    int: (int, "a number"),
    int | None: (int | None, "a number"),
    Sequence[str]: (list | tuple, "a list"),
    Mapping[str, str]: (dict, "a mapping"),
}


@dataclass(frozen=True)
class NodeSpec:
    name: str
    # Versions, from the tables in programs.py. Docker needs a containerd too.
    containerd: str | None = None
    docker: str | None = None
    kubernetes: str | None = None
    kubectl: bool = False
    # control_plane or worker: the node's part in the lab's cluster.
    cluster: str | None = None
    # An image that Podman has, to start from in place of the lab's Debian.
    base_image: str | None = None
    # More versions, such as docker-28, each under /opt/lab/NAME/bin.
    programs: Sequence[str] = ()
    # pause, workload, control-plane: loaded into the runtime after the boot.
    images: Sequence[str] = ()
    # A bridge CNI configuration, without which a node is never Ready.
    pod_network: bool = False
    # Laid down before the first boot, last: folders copied over /, then texts by path ("#!" makes one executable).
    overlays: Sequence[str] = ()
    files: Mapping[str, str] = field(default_factory=dict)
    # Without user data, cloud-init is disabled.
    user_data: str | None = None
    # The last number of the node's address in 192.0.2.0/24; by default the first free one from 10.
    address: int | None = None
    # False leaves eth0 without address or route, for a DHCP client.
    static_network: bool = True
    # False returns as soon as systemd runs, for boots that are meant to stall.
    wait: bool = True
    # From Lab.commit: the node boots it for the first time, with the same programs mounted.
    image: str | None = None
    memory: str = "3g"
    lifetime: int = 1800

    @classmethod
    def parse(cls, name: str, values: Mapping[str, Any]) -> "NodeSpec":
        if not re.fullmatch(r"[a-z0-9]([a-z0-9.-]{0,61}[a-z0-9])?", name):
            raise LabError(f"{name}: a node's name is its host name, so use a-z, 0-9, dots and hyphens only")
        if not isinstance(values, Mapping):
            raise LabError(f'{name}: lab_node must be a mapping, such as {{containerd: "2.1", kubernetes: "1.34"}}')
        hints = get_type_hints(cls)
        for option, value in values.items():
            if option not in hints:
                near = difflib.get_close_matches(option, [each.name for each in fields(cls)], 1)
                advice = f"did you mean {near[0]}?" if near else "see docs/lab.md"
                raise LabError(f"{name}: lab_node has no option {option}; {advice}")
            kind, wanted = _KINDS[hints[option]]
            if not isinstance(value, kind):
                raise LabError(f"{name}: {option} must be {wanted}, not {value!r}")
        spec = cls(**{**values, "name": name})
        if spec.cluster not in (None, CONTROL_PLANE, WORKER):
            raise LabError(f"{name}: cluster must be {CONTROL_PLANE} or {WORKER}, not {spec.cluster!r}")
        if spec.cluster == CONTROL_PLANE and not (spec.kubernetes and spec.containerd):
            raise LabError(f"{name}: a control plane needs both `kubernetes` and `containerd`")
        return spec.for_pods() if spec.cluster else spec

    def for_pods(self) -> "NodeSpec":
        """With what a member of the cluster needs, since no registry and no network add-on is in reach."""
        images = ("pause", "workload", *(["control-plane"] if self.cluster == CONTROL_PLANE else []))
        return replace(self, images=tuple(dict.fromkeys((*self.images, *images))), pod_network=True)
