"""User data and an image to give it to."""

import yaml

from .nodes import containerd_node

TOKEN = "abcdef.CANARY0123456789".lower()
JOIN_FILE = "/run/kubeadm/join.yaml"


def image(root, files=None, *, joined=False, cloud_init="22.4.2", kubelet="1.34.3"):
    versions = {"kubelet": kubelet, **({"cloud-init": cloud_init} if cloud_init else {})}
    return containerd_node(root, files, joined=joined, layers=["cloud-init"], **versions)


def cloud_config(**keys):
    return "#cloud-config\n" + yaml.safe_dump(keys, sort_keys=False)


def join_config(api="v1beta4", **keys):
    token = {"apiServerEndpoint": "192.0.2.1:6443", "token": TOKEN, "unsafeSkipCAVerification": True}
    head = {"apiVersion": f"kubeadm.k8s.io/{api}", "kind": "JoinConfiguration"}
    return yaml.safe_dump({**head, "discovery": {"bootstrapToken": token}, **keys}, sort_keys=False)


def joining(*entries, config=None, before=(), **keys):
    """As Cluster API does, it writes kubeadm's file after the `entries` of write_files."""
    files = [*entries, {"path": JOIN_FILE, "content": config or join_config()}]
    return cloud_config(write_files=files, runcmd=[*before, f"kubeadm join --config {JOIN_FILE}"], **keys)
