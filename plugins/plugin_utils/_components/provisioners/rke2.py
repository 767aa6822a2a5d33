"""RKE2. Its profiles are judged as in pkg/cli/cmds/profile_linux.go of rancher/rke2."""

from __future__ import annotations

from collections.abc import Iterator

from ..base.steps import Fault
from ..host.accounts import Sysusers
from ._rancher.command import FALSE
from ._rancher.provisioner import Rancher

# The first release that takes each profile, and the first minor release of which no patch does.
_PROFILES = {
    "cis-1.5": ((1, 0), (1, 25)),
    "cis-1.6": ((1, 0), (1, 25)),
    "cis-1.23": ((1, 25), (1, 34)),
    "cis": ((1, 25, 15), (1, 9999)),
    "etcd": ((1, 30), (1, 9999)),
}


class Rke2(Rancher):
    name, title = "rke2", "RKE2"

    def faults(self) -> Iterator[Fault]:
        yield from super().faults()
        command = self.command
        if command.unit.state != "loaded":
            return
        yield from self._profile()
        address = command.option("node-external-ip")
        if address and (command.option("cloud-provider-name") or command.option("cloud-provider-config")):
            message = "RKE2 does not start with both `node-external-ip` and a cloud provider."
            yield Fault("refused_setting", message, address.origin, "node-external-ip")

    def _profile(self) -> Iterator[Fault]:
        """The kernel parameters of a CIS profile are those of `protectKernelDefaults`, which it turns on."""
        command = self.command
        profile, version = command.option("profile"), command.version
        if profile is None:
            return
        taken = [name for name, (since, gone) in _PROFILES.items() if version is None or since <= version < gone]
        if profile.value not in taken:
            message = f"RKE2 does not start with this `profile`; its release takes {' or '.join(taken)}."
            yield Fault("refused_setting", message, profile.origin, "profile")
            return
        protection = command.option("protect-kernel-defaults")
        if command.cis_profile and protection and protection.value in FALSE:
            message = "RKE2 does not start: a CIS `profile` needs `protect-kernel-defaults` to be true."
            yield Fault("refused_setting", message, protection.origin, "protect-kernel-defaults")
        # The packages bring both units, so on an image the role is open until one is enabled.
        if command.role == "server" and (command.enabled or not self.machine.units.exists("rke2-agent.service")):
            accounts = Sysusers(self.machine)
            if not (accounts.has_user("etcd") and accounts.has_group("etcd")):
                message = "The RKE2 server does not start: its `profile` needs a user and a group named etcd."
                remedy = "Run `useradd --system --user-group --no-create-home --shell /sbin/nologin etcd`."
                yield Fault("missing_prerequisite", message, profile.origin, "etcd", remedy, "control_plane")
