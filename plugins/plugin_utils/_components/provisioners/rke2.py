"""RKE2."""

from __future__ import annotations

from ._rancher.provisioner import Rancher


class Rke2(Rancher):
    name, title = "rke2", "RKE2"
    pki = "/var/lib/rancher/rke2/server/tls"
    control_plane_units = ("rke2-server.service",)
