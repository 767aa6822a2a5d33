"""Whether user data may install a kubelet or a runtime that the image lacks."""

from __future__ import annotations

from ...module_utils._host.daemons import DAEMONS
from .._components.base.provisioner import known_daemons
from .first_boot import FirstBoot

# Programs that carry a kubelet and a runtime of their own.
_CARRIERS = "|".join(
    name for key, known in known_daemons().items() if key not in DAEMONS for name in (key, *known.programs)
)
# Package managers and installers are not followed, so the name of what they would install is all that there is.
_NAMES = {
    "kubelet.not_installed": rf"kubelet|kubeadm|{_CARRIERS}",
    "host.no_runtime": rf"containerd|cri-?o|docker|moby|{_CARRIERS}",
}
_INSTALLS = r"\b(?:packages|snap|install|curl|wget|tar|rpm|dpkg|sysext)\b"


def may_install(boot: FirstBoot, finding: str) -> bool:
    """`finding` is the id of what is wrong with the image."""
    if finding not in _NAMES or not boot.unknown:
        return False
    return boot.mentions(_INSTALLS) and boot.mentions(rf"\b(?:{_NAMES[finding]})\b")
