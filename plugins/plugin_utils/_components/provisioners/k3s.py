"""k3s."""

from __future__ import annotations

from ._rancher.provisioner import Rancher


class K3s(Rancher):
    name = title = "k3s"
