"""Who a kubelet says it is, and to which API server."""

from __future__ import annotations

import posixpath
from functools import cached_property

from ....module_utils._collect.paths import Paths
from ....module_utils._core.origin import Origin, Setting
from ....module_utils._fs.summary import PEM
from ..base.line_edits import numbered_lines
from ..base.references import certificates_in
from ..kubelet.model import Kubelet
from .kubeconfig import Certificates, Kubeconfig, read_kubeconfig

NODE_PREFIX = "system:node:"
HOSTNAME_FILE, RUNNING_HOSTNAME = "/etc/hostname", "/proc/sys/kernel/hostname"
_RENEWED = "kubelet-client-current.pem"
PREFETCH = Paths(read=(HOSTNAME_FILE, RUNNING_HOSTNAME), named=((PEM, f"/var/lib/kubelet/pki/{_RENEWED}"),))


class Identity:
    def __init__(self, kubelet: Kubelet) -> None:
        self.kubelet, self.files = kubelet, kubelet.files

    @property
    def applies(self) -> bool:
        renewed = self.kubelet.machine.provisioner.renews_credentials
        return not renewed and self.kubelet.unit.state == "loaded" and self.kubelet.joined

    @property
    def can_bootstrap(self) -> bool:
        """With that file, a kubelet replaces a kubeconfig or a certificate that it cannot use."""
        path = self.kubelet.flags.value("bootstrap-kubeconfig")
        return bool(path and self.files.exists(path))

    @cached_property
    def kubeconfig(self) -> Kubeconfig | None:
        """None too for one that the next boot writes again. Raises FileProblem for one that the kubelet refuses."""
        path = self.kubelet.kubeconfig if self.applies else None
        machine = self.kubelet.machine
        written = machine.provisioner.regenerates(path) if path else None
        comes_at_boot = written and not written.editable and not machine.booted
        return read_kubeconfig(self.files, path) if path and not comes_at_boot else None

    @cached_property
    def certificate(self) -> Certificates | None:
        """A kubelet that renews its certificate prefers the renewed one to the kubeconfig's."""
        if self.kubeconfig is None:
            return None
        rotates, renewed = self.kubelet.setting("rotateCertificates"), posixpath.join(self.kubelet.cert_dir, _RENEWED)
        if rotates and rotates.value is True and (found := certificates_in(self.files, renewed)):
            return Certificates(tuple(found), Origin(renewed), renewed)
        given = self.kubeconfig.client
        return given if given and given.found else None

    def name(self, *, running: bool) -> Setting | None:
        """The node's, now or after the next boot. None where a cloud or DHCP decides it."""
        flags = self.kubelet.flags
        if flags.value("cloud-provider") not in (None, "", "external"):
            return None
        if (given := flags.setting("hostname-override")) and given.value:
            return Setting(given.value.strip().lower(), given.origin)
        path = RUNNING_HOSTNAME if running else HOSTNAME_FILE
        for origin, line in numbered_lines(self.files, path) if self.files.is_file(path) else ():
            name = line.strip().lower()
            if name and not name.startswith("#"):
                is_placeholder = not running and name.partition(".")[0] == "localhost"
                return None if is_placeholder else Setting(name, Origin(note="the host name") if running else origin)
        return None
