"""k3s."""

from __future__ import annotations

from ._rancher.provisioner import Rancher


class K3s(Rancher):
    name = title = "k3s"
    pki = "/var/lib/rancher/k3s/server/tls"
    control_plane_units = ("k3s.service",)
